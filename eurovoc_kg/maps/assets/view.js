// What both maps share: a canvas to pan and zoom, labels that do not collide, and the side panel.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const view = { scale: 1, x: 0, y: 0 };
const toScreen = (item) => [item.x * view.scale + view.x, item.y * view.scale + view.y];
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
let labelBoxes = [];

// Strings become text nodes, so nothing from a document is ever read as markup.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function legendEntry(colour, name, count, isChosen, choose) {
  const dot = element("i");
  dot.style.background = colour;
  const button = element("button", dot, element("span", name), element("small", count.toLocaleString("en")));
  button.setAttribute("aria-pressed", isChosen);
  button.onclick = choose;
  return element("li", button);
}

function showDetails(heading, documents) {
  const entries = documents.map(([id, language, title]) => element("p", element("small", `${id} (${language})`), title));
  byId("details").replaceChildren(...(heading ? [element("h2", heading), ...entries] : []));
}

function disc(x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function label(text, x, y, font) {
  pen.font = `${font} system-ui, sans-serif`;
  const half = pen.measureText(text).width / 2 + 3;
  if (x < 0 || x > canvas.clientWidth) return;
  x = Math.min(Math.max(x, half), canvas.clientWidth - half);
  if (labelBoxes.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 16)) return;
  labelBoxes.push({ x, y, half });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4, globalAlpha: 1 });
  Object.assign(pen, { strokeStyle: "#ffffffdd", fillStyle: "#1c2430" });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function nearest(items, x, y, reach) {
  let best = null;
  for (const item of items) {
    const [itemX, itemY] = toScreen(item);
    const distance = Math.hypot(itemX - x, itemY - y);
    if (distance < reach) [best, reach] = [item, distance];
  }
  return best;
}

// `map` has: everything, the items to show at first; draw(); at(x, y); describe(item); choose(item).
function start(map) {
  let waiting = false;
  let drag = null;

  function redraw() {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
      pen.scale(devicePixelRatio, devicePixelRatio);
      labelBoxes = [];
      map.draw();
    });
  }

  function fit(items, leastExtent = 0.1) {
    const range = (axis) => items.reduce(([low, high], item) => [Math.min(low, item[axis]), Math.max(high, item[axis])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [range("x"), range("y")];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    view.scale = 0.9 * Math.min(width / Math.max(right - left, leastExtent), height / Math.max(bottom - top, leastExtent));
    view.x = (width - (left + right) * view.scale) / 2;
    view.y = (height - (top + bottom) * view.scale) / 2;
    redraw();
  }

  function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    Object.assign(view, { scale: view.scale * factor, x: x - (x - view.x) * factor, y: y - (y - view.y) * factor });
    redraw();
  }

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  }, { passive: false });
  canvas.onpointerdown = (event) => {
    drag = { x: event.offsetX, y: event.offsetY, distance: 0 };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
    const item = drag ? null : map.at(x, y);
    const tip = byId("tip");
    tip.hidden = !item;
    if (item) {
      tip.textContent = map.describe(item);
      tip.style.left = `${Math.max(0, Math.min(x + 14, canvas.clientWidth - 330))}px`;
      tip.style.top = `${y + 14 + tip.offsetHeight > canvas.clientHeight ? y - 14 - tip.offsetHeight : y + 14}px`;
    }
    if (drag) {
      view.x += x - drag.x;
      view.y += y - drag.y;
      drag = { x, y, distance: drag.distance + Math.hypot(x - drag.x, y - drag.y) };
      redraw();
    }
  };
  canvas.onpointerup = (event) => {
    if (drag?.distance < 4) map.choose(map.at(event.offsetX, event.offsetY));
    drag = null;
  };
  canvas.onpointerleave = () => (byId("tip").hidden = true);
  byId("zoom-in").onclick = () => zoom(1.6);
  byId("zoom-out").onclick = () => zoom(1 / 1.6);
  byId("reset").onclick = window.onresize = () => fit(map.everything);
  fit(map.everything);
  return { redraw, fit };
}
