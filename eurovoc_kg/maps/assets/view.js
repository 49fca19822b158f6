// What both maps share: a canvas to pan and zoom, the legend, the list of documents, and the address.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
// The point of the map that is in the middle, and how many pixels the whole map is wide.
const view = { x: 0, y: 0, scale: 1 };
const toScreen = (item) => [(item.x - view.x) * view.scale + canvas.clientWidth / 2, (item.y - view.y) * view.scale + canvas.clientHeight / 2];
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const DOCUMENTS_AT_ONCE = 100;
let labelBoxes = [];

// Strings become text nodes, so nothing from a document is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Only the workbench has pages to link to. A file shows `otherwise`.
function linkTo(path, parameters, text, otherwise = text) {
  return data.is_served ? element("a", { href: `${path}?${new URLSearchParams(parameters)}` }, text) : otherwise;
}

// The address holds the selection, so that Back, a reload and a link all bring it back.
const address = {
  get: (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "",
  with(changes) {
    const all = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...changes });
    return `#${new URLSearchParams(all.filter(([, value]) => value))}`;
  },
  note(changes) {
    history.replaceState(history.state, "", this.with(changes));
  },
};

function legendEntry(colour, name, count, isChosen, onclick) {
  const dot = element("i");
  dot.style.background = colour;
  const parts = [dot, element("span", {}, ...name), element("small", {}, count.toLocaleString("en"))];
  return element("li", {}, element("button", { onclick, ariaPressed: String(isChosen) }, ...parts));
}

function showLegend(entries) {
  const legend = byId("legend");
  const hadFocus = legend.contains(document.activeElement);
  legend.replaceChildren(...(entries.length ? entries : [element("li", {}, element("small", {}, "Nothing fits."))]));
  const chosen = legend.querySelector("[aria-pressed=true]");
  if (hadFocus) chosen?.focus({ preventScroll: true });
  else if (chosen) legend.scrollTop = chosen.offsetTop - legend.clientHeight / 2;
}

// `documents` are lists of id, language and title. More are added as the reader scrolls.
function showDetails(heading, remarks, documents, close) {
  const details = byId("details");
  details.hidden = !heading;
  if (!heading) return details.replaceChildren();
  const list = element("ol", { tabIndex: 0, ariaLabel: "Documents" });
  const entry = ([id, language, title]) =>
    element("li", {}, element("span", { lang: language }, linkTo("/document", { id, language }, title || id)), element("small", {}, `${id} · ${language}`));
  const extend = (count) => list.append(...documents.slice(list.children.length, count).map(entry));
  const head = [element("h2", {}, heading), element("button", { onclick: close, ariaLabel: "Close" }, "×")];
  const lines = remarks.filter(Boolean).map((remark) => element("p", {}, remark));
  details.replaceChildren(element("div", { role: "status" }, ...head, ...lines), list);
  const { listed = DOCUMENTS_AT_ONCE, top = 0 } = history.state ?? {};
  extend(listed);
  list.scrollTop = top;
  list.onscroll = () => list.scrollHeight - list.scrollTop < 3 * list.clientHeight && extend(list.children.length + DOCUMENTS_AT_ONCE);
  list.onclick = list.onscrollend = () => history.replaceState({ listed: list.children.length, top: list.scrollTop }, "");
}

function disc(x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

// A label is left out if it would cover an earlier one, or if its point is out of view.
function label(text, x, y, font) {
  pen.font = `${font} system-ui, sans-serif`;
  const half = Math.min(pen.measureText(text).width + 6, canvas.clientWidth) / 2;
  if (x < 0 || x > canvas.clientWidth || y < 0 || y > canvas.clientHeight) return;
  x = Math.min(Math.max(x, half), canvas.clientWidth - half);
  if (labelBoxes.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 16)) return;
  labelBoxes.push({ x, y, half, text });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4, globalAlpha: 1 });
  Object.assign(pen, { strokeStyle: "#ffffffdd", fillStyle: "#1c2430" });
  pen.strokeText(text, x, y, 2 * half);
  pen.fillText(text, x, y, 2 * half);
}

function nearest(items, x, y, reach) {
  const [middleX, middleY] = toScreen(view);
  let best = null;
  for (const item of items) {
    const distance = Math.hypot((item.x - view.x) * view.scale + middleX - x, (item.y - view.y) * view.scale + middleY - y);
    if (distance < reach) [best, reach] = [item, distance];
  }
  return best;
}

// `map` has: everything, the items that "Show all" shows; update(), which follows the address and
// returns the items to bring into view; draw(); at(x, y); describe(item); and choose(item).
function start(map) {
  const pointers = new Map();
  let [isWaiting, moved, noting] = [false, 0, 0];

  function redraw() {
    if (isWaiting) return;
    isWaiting = true;
    requestAnimationFrame(() => {
      isWaiting = false;
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
      pen.scale(devicePixelRatio, devicePixelRatio);
      labelBoxes = [];
      map.draw();
    });
  }

  function fit(items) {
    const range = (axis) => items.reduce(([low, high], item) => [Math.min(low, item[axis]), Math.max(high, item[axis])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [range("x"), range("y")];
    const scale = 0.9 * Math.min(canvas.clientWidth / Math.max(right - left, map.leastExtent), canvas.clientHeight / Math.max(bottom - top, map.leastExtent));
    Object.assign(view, { x: (left + right) / 2, y: (top + bottom) / 2, scale });
  }

  const viewInWords = () => [view.x.toFixed(4), view.y.toFixed(4), Math.round(view.scale)].join("_");

  // Browsers limit how often the address may change, so it follows when the movement pauses.
  function viewChanged() {
    clearTimeout(noting);
    noting = setTimeout(() => address.note({ view: viewInWords() }), 200);
    redraw();
  }

  function follow() {
    clearTimeout(noting);
    if (document.activeElement !== byId("filter") || byId("filter").value.trim() !== address.get("find")) byId("filter").value = address.get("find");
    const wanted = map.update();
    const [x, y, scale] = address.get("view").split("_").map(Number);
    if (scale > 0 && Number.isFinite(x + y + scale)) Object.assign(view, { x, y, scale });
    else fit(wanted.length ? wanted : map.everything);
    redraw();
  }

  // With `stays`, the map does not move to what was chosen.
  function select(changes, stays = false) {
    history.pushState(null, "", address.with({ ...changes, view: stays && viewInWords() }));
    follow();
    // On a narrow screen, the documents are listed below the map.
    if (byId("details").offsetTop > byId("map").offsetTop + canvas.clientHeight) canvas.scrollIntoView();
  }

  function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    const shift = (1 - 1 / factor) / view.scale;
    view.x += (x - canvas.clientWidth / 2) * shift;
    view.y += (y - canvas.clientHeight / 2) * shift;
    view.scale *= factor;
    viewChanged();
  }

  function showTip(x, y) {
    const [item, tip] = [map.at(x, y), byId("tip")];
    tip.hidden = !item;
    if (!item) return;
    tip.textContent = map.describe(item);
    tip.style.left = `${Math.max(0, Math.min(x + 14, canvas.clientWidth - 330))}px`;
    tip.style.top = `${y + 14 + tip.offsetHeight > canvas.clientHeight ? y - 14 - tip.offsetHeight : y + 14}px`;
  }

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  }, { passive: false });
  canvas.onpointerdown = ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pointers.size) moved = 0;
    pointers.set(pointerId, { x, y });
    canvas.setPointerCapture(pointerId);
  };
  canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pointers.get(pointerId);
    if (!last) return showTip(x, y);
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    pointers.set(pointerId, { x, y });
    moved += Math.hypot(x - last.x, y - last.y);
    byId("tip").hidden = true;
    if (other) return zoom(Math.hypot(x - other.x, y - other.y) / Math.hypot(last.x - other.x, last.y - other.y) || 1, other.x, other.y);
    view.x -= (x - last.x) / view.scale;
    view.y -= (y - last.y) / view.scale;
    viewChanged();
  };
  canvas.onpointerup = ({ pointerId, offsetX: x, offsetY: y }) => {
    if (pointers.delete(pointerId) && moved < 4) map.choose(map.at(x, y));
  };
  canvas.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  canvas.onpointerleave = () => (byId("tip").hidden = true);
  byId("zoom-in").onclick = () => zoom(1.6);
  byId("zoom-out").onclick = () => zoom(1 / 1.6);
  byId("reset").onclick = () => {
    fit(map.everything);
    viewChanged();
  };
  byId("filter").oninput = ({ target }) => {
    history.replaceState(null, "", address.with({ find: target.value.trim(), document: "", language: "" }));
    follow();
  };
  addEventListener("popstate", follow);
  new ResizeObserver(redraw).observe(canvas);
  return { follow, select };
}
