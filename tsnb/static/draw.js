// What every panel draws with. Text only ever enters the page as text nodes, so a name in the data stays a name.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") node.style.cssText = value;
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  if (children.length) fill(node, children);
  return node;
}

/** Replace a node's children, leaving out those that are null or false. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
}

/** Change only what differs, so that the browser lays out and paints less, and a reader's selection stays. */
function match(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeName !== fresh.nodeName || !node.attributes) return node.replaceWith(fresh);
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  matchAll(node, [...fresh.childNodes]);
}

function matchAll(node, fresh) {
  const old = [...node.childNodes];
  for (const spare of old.splice(fresh.length)) spare.remove();
  for (const [i, child] of old.entries()) match(child, fresh[i]);
  node.append(...fresh.slice(old.length));
}

/** As `fill`, but reusing the nodes that are there. It suits only children without listeners. */
export function refill(node, ...children) {
  matchAll(node, [...html("div", {}, children).childNodes]);
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** A straight-line map from data to pixels, with its inverse. */
export function scale([low, high], [from, to]) {
  const slope = (to - from) / (high - low || 1);
  const map = (value) => Math.round(10 * clamp(from + (value - low) * slope, -1e6, 1e6)) / 10;
  return Object.assign(map, { invert: (pixel) => low + (pixel - from) / slope, slope });
}

export function extent(...lists) {
  let [low, high] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (value != null) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  if (low > high) return [0, 1];
  const room = low === high ? Math.abs(low) / 10 || 1 : 0;
  return [low - room, high + room];
}

/** About `count` round numbers between two values. */
export function roundTicks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * 0.75);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

export const LETTER = 6.6; // the width of a character in a label, near enough to keep labels apart

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 5 });
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 5 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const EXACT = new Intl.NumberFormat("en", { maximumSignificantDigits: 14 });

export function number(value, compactFrom = 1e12) {
  if (value == null) return "–";
  const size = Math.abs(value);
  const format = size >= compactFrom ? COMPACT : size >= 1e4 ? WHOLE : ROUNDED;
  return (
    size && (size < 1e-4 || size >= 1e15) ? Number(value.toPrecision(4)).toExponential() : format.format(value)
  ).replaceAll("-", "−");
}

/** Round values along an axis, each with its label; and the room that the labels need. */
export function valueTicks(range, count) {
  const values = roundTicks(range, count);
  const brief = values.every((value) => +value.toPrecision(5) === +value.toPrecision(14));
  const ticks = values.map((value) => [value, brief ? number(value, 1e4) : EXACT.format(value).replace("-", "−")]);
  return { ticks, room: Math.ceil(LETTER * Math.max(0, ...ticks.map(([, label]) => label.length))) };
}

/** A path through points, broken where one is missing. A point by itself becomes a dot, through its round cap. */
export function linePath(xs, ys, x, y) {
  let [path, broken] = ["", true];
  xs.forEach((position, i) => {
    if (ys[i] != null) path += `${broken ? "M" : "L"}${x(position)},${y(ys[i])}${broken ? "h0" : ""}`;
    broken = ys[i] == null;
  });
  return path;
}

/** The place in a sorted list whose value is nearest. */
export function nearest(sorted, value) {
  const after = sorted.findIndex((other) => other >= value);
  if (after < 0) return sorted.length - 1;
  return after > 0 && value - sorted[after - 1] < sorted[after] - value ? after - 1 : after;
}

/** The attributes that give an element its model's colour and dash. */
export function inked(model, kind) {
  return {
    class: `${kind} tsnb-model${model.dashed ? " tsnb-dashed" : ""}`,
    style: `--ink: var(--tsnb-model-${model.colour})`,
    "data-model": model.name,
    "data-label": model.label, // the same in both modes
  };
}

export function swatch(model) {
  return html("i", inked(model, "tsnb-swatch"));
}

/** A box of values that follows the pointer and stays inside `frame`. */
export function createTooltip(frame) {
  const node = html("div", { class: "tsnb-tooltip", hidden: "" });
  frame.append(node);
  const row = ({ model, label, value, note }) => [
    model ? swatch(model) : html("i"),
    html("span", {}, model?.name ?? label),
    html("b", {}, value),
    html("small", {}, note),
  ];
  return {
    /** With `above`, a height on the page, the box stays clear of whatever is below it. */
    show(event, title, rows, above) {
      fill(node, html("strong", {}, title), rows.slice(0, 17).map(row));
      node.hidden = false;
      const box = frame.getBoundingClientRect();
      const [left, top] = [event.clientX - box.left, event.clientY - box.top];
      const [width, height] = [node.offsetWidth, node.offsetHeight];
      const side = left - width - 16 > 0 ? left - width - 16 : left + 16;
      const down = above ? above - box.top - height : top - height / 2;
      node.style.left = `${clamp(side, 0, box.width - width - 2)}px`;
      node.style.top = `${clamp(down, 2, box.height - height - 2)}px`;
    },
    hide() {
      node.hidden = true;
    },
  };
}
