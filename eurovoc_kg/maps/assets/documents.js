// The document map: a dot for each document, and a colour and a name for each cluster.
const points = data.points.map(([id, language, title, x, y, cluster]) => (
  { id, language, title, x, y, cluster, words: folded(`${id} ${title}`) }
));
const colour = (number) => `hsl(${(number * 137.5) % 360} 62% ${number % 2 ? 42 : 56}%)`;
const namesOf = (cluster) => Object.values(cluster.descriptors);
const nameOf = (cluster) => namesOf(cluster).join(", ") || `Cluster ${cluster.number}`;
const entryOf = (point) => [point.id, point.language, point.title];
const chooseCluster = (cluster) => controls.select({ cluster: cluster?.number, document: "", language: "" });
let [shown, chosen, picked] = [points, null, null];

function draw() {
  const radius = Math.min(5, Math.max(1.1, view.scale / Math.sqrt(points.length) / 5));
  const [left, top] = toScreen({ x: 0, y: 0 });
  const dot = (point, size) => disc(left + point.x * view.scale, top + point.y * view.scale, size);
  Object.assign(pen, { fillStyle: "#dfe3e8", globalAlpha: 1 });
  if (shown !== points) for (const point of points) dot(point, radius);
  pen.globalAlpha = 0.7;
  for (const point of shown) {
    pen.fillStyle = colour(point.cluster);
    dot(point, shown.length < 300 ? Math.max(radius, 4) : radius);
  }
  if (picked) {
    Object.assign(pen, { fillStyle: "#1c2430", globalAlpha: 1 });
    dot(picked, 8);
    pen.fillStyle = colour(picked.cluster);
    dot(picked, 5);
  }
  if (chosen) label(namesOf(chosen).join(" · ") || nameOf(chosen), ...toScreen(chosen), "700 15px");
  const lines = view.scale > 1500 && !chosen ? 3 : 1;
  for (const cluster of data.clusters.filter((x) => x !== chosen)) {
    label(namesOf(cluster).slice(0, lines).join(" · "), ...toScreen(cluster), chosen ? "12px" : "600 13px");
  }
}

function update() {
  const words = folded(address.get("find")).split(/\s+/).filter(Boolean);
  const found = words.length ? points.filter((point) => words.every((word) => point.words.includes(word))) : points;
  chosen = data.clusters[address.get("cluster") - 1];
  const [id, language] = ["document", "language"].map(address.get);
  picked = points.find((point) => point.id === id && point.language === language);
  // The most typical documents lie in a cluster's middle, and are listed first.
  const distance = (point) => Math.hypot(point.x - chosen.x, point.y - chosen.y);
  shown = chosen ? found.filter((point) => point.cluster === chosen.number).sort((a, b) => distance(a) - distance(b)) : found;
  const sizes = data.clusters.map(() => 0);
  for (const point of found) sizes[point.cluster - 1]++;
  showLegend(data.clusters.flatMap((cluster, at) => sizes[at] || cluster === chosen
    ? legendEntry(colour(cluster.number), [nameOf(cluster)], sizes[at], cluster === chosen, () => chooseCluster(cluster === chosen ? null : cluster))
    : []));
  if (picked) {
    const own = data.clusters[picked.cluster - 1];
    const toCluster = element("button", { onclick: () => chooseCluster(own) }, "Show its cluster");
    showDetails(nameOf(own), [toCluster], [entryOf(picked)], () => controls.select({ document: "", language: "" }, true));
  } else {
    const count = counted(shown.length, "document") + (words.length ? ` with “${address.get("find")}”` : "");
    const search = chosen && linkTo("/search", { cluster: chosen.number }, "Search in this cluster", "");
    const close = () => controls.select(chosen ? { cluster: "" } : { find: "" });
    showDetails(chosen ? nameOf(chosen) : words.length && count, [chosen && count, search], shown.map(entryOf), close);
  }
  return chosen ? [chosen, ...shown] : [];
}

const controls = start({
  everything: points,
  leastExtent: 0.3,
  draw,
  update,
  at: (x, y) => nearest(shown, x, y, 12),
  describe: (point) => `${point.id} (${point.language})\n${point.title}`,
  choose: (point) => (point || picked) && controls.select({ document: point?.id, language: point?.language }, true),
});

byId("about").textContent = `${counted(points.length, "document")} in ${counted(data.clusters.length, "cluster")}. Documents on one subject lie together, whatever their language.`;
byId("filter").placeholder = "Find in titles and ids";
controls.follow();
