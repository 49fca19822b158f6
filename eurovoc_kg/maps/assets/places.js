// The map of places: countries shaded, and cities sized, by how many documents mention them.
function projected(longitude, latitude) {
  const miller = 1.25 * Math.log(Math.tan(Math.PI / 4 + (0.4 * latitude * Math.PI) / 180));
  return { x: longitude / 360, y: -miller / (2 * Math.PI) };
}

const places = data.places.map((place) => ({ ...place, ...projected(place.longitude, place.latitude) }));
const countries = new Map(places.filter((place) => place.is_country).map((place) => [place.country, place]));
const outlines = data.outlines.map(([code, ring]) => {
  const path = new Path2D();
  for (const { x, y } of ring.map((corner) => projected(...corner))) path.lineTo(x * 1000, y * 1000);
  return { code, path };
});
const outlined = new Set(outlines.map((outline) => outline.code));
const dots = places.filter((place) => !place.is_country || !outlined.has(place.country));
const most = places[0]?.documents ?? 1;
const shade = (place) => (place ? `hsl(212 62% ${88 - 56 * (Math.log1p(place.documents) / Math.log1p(most)) ** 2}%)` : "#e7e9ec");
const colour = (place) => (place.is_country ? shade(place) : "#d9620f");
const idOf = (place) => (place.is_country ? place.country : place.uri.match(/Q?\d+/)[0]);
const figures = (place) => `${counted(place.documents, "document")}, ${counted(place.mentions, "mention")}`;
let chosen = null;

function countryAt(x, y) {
  const [left, top] = toScreen({ x: 0, y: 0 });
  const [mapX, mapY] = [x - left, y - top].map((offset) => (1000 * devicePixelRatio * offset) / view.scale);
  return countries.get(outlines.findLast((outline) => pen.isPointInPath(outline.path, mapX, mapY))?.code);
}

// A place is also found by the start of a name that it has in another language.
function legendEntries() {
  const wanted = folded(address.get("find"));
  const entry = (place, other) => {
    const remark = [other, !place.is_country && countries.get(place.country)?.label].filter(Boolean).join(", ");
    const name = [place.label, remark && element("small", {}, ` ${remark}`)];
    return legendEntry(colour(place), name, place.documents, place === chosen, () => controls.select({ place: place !== chosen && idOf(place) }));
  };
  if (!wanted) return places.filter((place) => place.is_country || place === chosen).map((place) => entry(place));
  const closeness = (name) => [name === wanted, name.startsWith(wanted), name.includes(` ${wanted}`), true].indexOf(true);
  const matches = places.flatMap((place) => {
    place.keys ??= [place.label, ...place.names].map(folded);
    const ranks = place.keys.map(closeness);
    const rank = Math.min(...ranks);
    if (rank === 3 && !place.keys[0].includes(wanted)) return [];
    return { place, rank, other: ranks[0] > rank && place.names[ranks.indexOf(rank) - 1] };
  });
  return matches.sort((a, b) => a.rank - b.rank).map(({ place, other }) => entry(place, other));
}

function update() {
  chosen = places.find((place) => idOf(place) === address.get("place"));
  showLegend(legendEntries());
  const search = chosen && linkTo("/search", { place: chosen.is_country ? chosen.country : chosen.uri }, "Search in these documents", "");
  const documents = chosen?.rows.map((row) => data.entries[row]);
  showDetails(chosen?.label, [chosen && figures(chosen), search], documents, () => controls.select({ place: "" }, true));
  return chosen ? [chosen] : [];
}

const controls = start({
  everything: places.length > 1 ? places : [projected(-170, 75), projected(180, -55)],
  leastExtent: 0.1,
  update,
  draw() {
    pen.save();
    pen.translate(...toScreen({ x: 0, y: 0 }));
    pen.scale(view.scale / 1000, view.scale / 1000);
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 600 / view.scale });
    for (const { code, path } of outlines) {
      pen.fillStyle = shade(countries.get(code));
      pen.fill(path);
      pen.stroke(path);
    }
    Object.assign(pen, { strokeStyle: "#1c2430", lineWidth: 1500 / view.scale });
    for (const { code, path } of outlines) if (chosen?.is_country && code === chosen.country) pen.stroke(path);
    pen.restore();
    const growth = Math.min(2.5, Math.sqrt(view.scale / 1000));
    for (const place of dots) {
      Object.assign(pen, { fillStyle: colour(place), globalAlpha: place.is_country ? 1 : 0.6 });
      disc(...toScreen(place), growth * (place.is_country ? 2.5 : 1 + 6 * Math.sqrt(place.documents / most)));
    }
    const named = places.filter((place) => place.is_country || view.scale > 2500).slice(0, view.scale / 25);
    for (const place of new Set(chosen ? [chosen, ...named] : named)) {
      const [x, y] = toScreen(place);
      label(place.label, x, place.is_country ? y : y - 11, place === chosen ? "700 15px" : place.is_country ? "600 12px" : "11px");
    }
  },
  at: (x, y) => nearest(dots, x, y, 6) ?? countryAt(x, y),
  describe: (place) => `${place.label}\n${figures(place)}`,
  choose: (place) => (place || chosen) && controls.select({ place: place && idOf(place) }, true),
});

byId("about").textContent = `The places mentioned in ${counted(data.documents, "document")}. Darker countries and larger orange dots are in more documents. Places and demonyms count toward their country.`;
byId("credit").textContent = "Places: GeoNames (CC BY 4.0). Outlines: Natural Earth; they imply no position on any border.";
byId("filter").placeholder = "Find a place";
controls.follow();
