// The document map: a dot for each document, and a colour and a name for each cluster.
const points = data.points.map(([id, language, title, x, y, cluster]) => (
  { id, language, title, x, y, cluster, words: folded(`${id} ${title}`) }
));
const colour = (number) => `hsl(${(number * 137.5) % 360} 62% ${number % 2 ? 42 : 56}%)`;
const namesOf = (cluster) => Object.values(cluster.descriptors);
const nameOf = (cluster) => namesOf(cluster).join(", ") || `Cluster ${cluster.number}`;
const listed = (found) => found.slice(0, 30).map((point) => [point.id, point.language, point.title]);
let shown = points;
let chosen = null;

const controls = start({
  everything: points,
  draw() {
    const radius = Math.min(5, Math.max(1.1, view.scale / Math.sqrt(points.length) / 5));
    Object.assign(pen, { fillStyle: "#dfe3e8", globalAlpha: 1 });
    if (shown !== points) for (const point of points) disc(...toScreen(point), radius);
    pen.globalAlpha = 0.7;
    for (const point of shown) {
      pen.fillStyle = colour(point.cluster);
      disc(...toScreen(point), shown.length < 300 ? Math.max(radius, 4) : radius);
    }
    const lines = view.scale > 1500 ? 3 : 1;
    for (const cluster of data.clusters) label(namesOf(cluster).slice(0, lines).join(" · "), ...toScreen(cluster), "600 13px");
  },
  at: (x, y) => nearest(shown, x, y, 12),
  describe: (point) => `${point.id} (${point.language})\n${point.title}`,
  choose: (point) => showDetails(point && nameOf(data.clusters[point.cluster - 1]), listed(point ? [point] : [])),
});

function update() {
  const words = folded(byId("filter").value).split(/\s+/).filter(Boolean);
  const fits = (point) => (!chosen || point.cluster === chosen.number) && words.every((word) => point.words.includes(word));
  shown = chosen || words.length ? points.filter(fits) : points;
  showDetails(shown !== points && counted(shown.length, "document"), listed(shown));
  byId("legend").replaceChildren(...data.clusters.map((cluster) =>
    legendEntry(colour(cluster.number), nameOf(cluster), cluster.size, cluster === chosen, () => {
      chosen = cluster === chosen ? null : cluster;
      update();
      controls.fit(shown.length ? shown : points, 0.3);
    })));
  controls.redraw();
}

byId("about").textContent = `${counted(points.length, "document")} in ${counted(data.clusters.length, "cluster")}. Documents on one subject lie together, whatever their language.`;
byId("filter").placeholder = "Find in titles and ids";
byId("filter").oninput = update;
update();
