// The series, its forecasts and the fold diagram, on one time axis.

import { clamp, extent, inked, LETTER, linePath, number, scale, svg, valueTicks } from "./draw.js";

/** The values that the chart spans. A forecast that explodes leaves the chart instead of flattening the series. */
function valueRange(series, forecasts) {
  const [low, high] = extent(series.y);
  const [least, most] = extent([low, high], ...forecasts.flatMap((m) => [m.y, m.low ?? [], m.high ?? []]));
  const [margin, notch] = [(high - low) / 20, (high - low) / 9];
  // It grows in notches, so that the axis doesn't tremble while a drag changes the forecasts.
  const room = (over) => margin + notch * clamp(Math.ceil((over - margin) / notch), 0, 3);
  return [low - room(low - least), high + room(most - high)];
}

/** Where things go, in pixels, and the maps from positions and values to them. */
export function chartFrame({ series, plan, forecasts }, width, height) {
  const rows = plan?.folds.length ?? 3;
  // With no forecasts to show, the diagram is the point, and gets more room.
  const diagram = Math.min(Math.round(height * (forecasts ? 0.27 : 0.45)), 22 * rows + 2);
  const [right, top, bottom] = [Math.floor(width) - 14, 24, height - diagram - 24];
  const values = valueRange(series, forecasts ?? []);
  const { ticks, room } = valueTicks(values, Math.max((bottom - top) / 36, 3));
  const left = Math.max(room + 12, rows > 10 ? 56 : 50);
  const x = scale([series.view[0] - 0.5, series.view[1] + 0.5], [left, right]);
  const y = scale(values, [bottom, top]);
  const rowHeight = (diagram - 2) / rows;
  return { left, right, top, bottom, height, rowsTop: bottom + 24, rowHeight, values, ticks, x, y };
}

/** A rectangle over whole steps, cut to the frame. */
function stretch(frame, [first, last], y, height, attributes) {
  const [from, to] = [frame.x(first - 0.5), frame.x(last + 0.5)];
  if (last < first || to < frame.left || from > frame.right) return null;
  const x = clamp(from, frame.left, frame.right - 1.5);
  const width = Math.max(Math.min(to, frame.right) - x, 1.5);
  return svg("rect", { x, y, width, height, "data-steps": `${first} ${last}`, ...attributes });
}

function axes(frame, series) {
  const { left, right, bottom, x, y } = frame;
  const values = frame.ticks.map(([value, label]) => [
    svg("line", { class: "tsnb-grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 7, y: y(value) + 3.5, "text-anchor": "end" }, label),
  ]);
  const room = LETTER * Math.max(...series.ticks.map(([, label]) => label.length)) + 12;
  const apart = Math.min(...series.ticks.slice(1).map(([at], i) => x(at) - x(series.ticks[i][0])));
  const every = Math.max(Math.ceil(room / apart), 1);
  const times = series.ticks
    .filter(([at, label], i) => i % every === 0 && Math.min(x(at), right + 14 - x(at)) > (label.length * LETTER) / 2)
    .map(([at, label]) => [
      svg("line", { class: "tsnb-axis", x1: x(at), x2: x(at), y1: bottom, y2: bottom + 4 }),
      svg("text", { x: x(at), y: bottom + 16, "text-anchor": "middle" }, label),
    ]);
  return [values, svg("line", { class: "tsnb-axis", x1: left, x2: right, y1: bottom, y2: bottom }), times];
}

/** The parts of one fold; or, with none chosen, what precedes the first test and then every test. */
function shading(frame, { folds, tested }, chosen) {
  const shade = ({ role, steps }) =>
    stretch(frame, steps, frame.top, frame.bottom - frame.top, { class: `tsnb-${role}` });
  const later = chosen ? [] : tested.map((steps) => ({ role: "test", steps }));
  const edges = (chosen ? [chosen] : folds)
    .map((fold) => frame.x(fold.origin + 0.5))
    .filter((at) => at > frame.left && at < frame.right && folds.length < 25)
    .map((at) => svg("line", { class: "tsnb-origin", x1: at, x2: at, y1: frame.top, y2: frame.bottom }));
  return [svg("g", { class: "tsnb-shading" }, [...(chosen ?? folds[0]).parts, ...later].map(shade)), edges];
}

function bandPath(xs, low, high, { x, y }) {
  const kept = xs.map((_, i) => i).filter((i) => low[i] != null && high[i] != null);
  const edge = (values, nudge) => kept.map((i) => `${x(xs[i]) + nudge},${y(values[i])}`);
  if (kept.length === 1) return `M${edge(low, -2)}L${edge(high, -2)}L${edge(high, 2)}L${edge(low, 2)}Z`;
  return kept.length ? `M${[...edge(high, 0), ...edge(low, 0).reverse()].join("L")}Z` : "";
}

function forecastMarks(frame, forecasts, chosen) {
  const [bands, lines] = [[], []];
  for (const model of forecasts) {
    const paths = { band: ["", ""], line: ["", ""], dots: ["", ""] }; // each in focus, then faded
    for (let from = 0; from < model.x.length; ) {
      const fold = model.fold[from];
      let to = from;
      while (model.fold[to] === fold) to++;
      const [xs, ys, low, high] = [model.x, model.y, model.low, model.high].map((list) => list?.slice(from, to));
      const faded = Number(chosen != null && chosen.number !== fold);
      paths[xs.length > 1 ? "line" : "dots"][faded] += linePath(xs, ys, frame.x, frame.y);
      if (low) paths.band[faded] += bandPath(xs, low, high, frame);
      from = to;
    }
    for (const [kind, pair] of Object.entries(paths)) {
      const marks = pair.map((d, faded) =>
        svg("path", { d, ...inked(model, `tsnb-${kind}${faded ? " tsnb-faded" : ""}`) }),
      );
      (kind === "band" ? bands : lines).push(marks.filter((_, faded) => pair[faded]));
    }
  }
  return [bands, lines];
}

function foldRows(frame, folds, chosen) {
  const { left, right, rowHeight } = frame;
  const bar = rowHeight > 5 ? Math.min(rowHeight * 0.68, 14) : rowHeight * 0.8;
  const labelEvery = Math.ceil(10.5 / rowHeight);
  const rowOfChosen = Math.max(folds.indexOf(chosen), 0);
  return folds.map((fold, row) => {
    const top = frame.rowsTop + row * rowHeight;
    const middle = top + rowHeight / 2;
    const cut = frame.x(fold.parts[0].steps[0]) < left && frame.x(fold.parts[0].steps[1]) > left + 14 && bar > 7;
    return svg(
      "g",
      { class: `tsnb-fold${chosen && chosen !== fold ? " tsnb-faded" : ""}`, "data-fold": fold.number },
      svg("rect", { class: "tsnb-lane", x: 0, y: top, width: right, height: rowHeight }),
      (row - rowOfChosen) % labelEvery === 0 &&
        svg("text", { x: left - 7, y: middle + 3.5, "text-anchor": "end" }, foldLabel(fold)),
      fold.parts.map(({ role, steps }) =>
        stretch(frame, steps, middle - bar / 2, bar, { class: `tsnb-${role}`, rx: Math.min(2, bar / 4) }),
      ),
      cut && svg("path", { class: "tsnb-cut", d: `M${left + 8},${middle - 3}l-3,3l3,3` }),
    );
  });
}

function foldLabel(fold) {
  return fold.number < 100 ? `fold ${fold.number}` : number(fold.number);
}

function handles(frame, plan, can) {
  const { left, right, top, bottom, x } = frame;
  const [split, end] = [x(plan.split + 0.5), x(plan.end + 0.5)];
  const label = can.shift ? `‹  ${plan.label}  ›` : plan.label;
  const width = plan.label.length * LETTER + (can.shift ? 46 : 22);
  const stretches = can.stretch && end >= left && end <= right + 1;
  const middle = clamp(split, left + width / 2, right + 12 - width / 2);
  const grip = (at) => svg("rect", { class: "tsnb-reach", x: at - 7, y: top, width: 14, height: bottom - top });
  return [
    stretches &&
      svg(
        "g",
        { class: "tsnb-handle tsnb-end", "data-drag": "stretch" },
        svg("title", {}, "Drag to change the horizon"),
        grip(end),
        svg("line", { x1: end, x2: end, y1: top, y2: bottom }),
        svg("rect", { class: "tsnb-knob", x: end - 4, y: bottom - 34, width: 8, height: 24, rx: 4 }),
      ),
    split >= left &&
      split <= right &&
      svg(
        "g",
        { class: "tsnb-handle tsnb-split", "data-drag": can.shift && "shift" },
        can.shift && svg("title", {}, "Drag to move the split"),
        grip(split),
        svg("line", { x1: split, x2: split, y1: top - 4, y2: bottom }),
        svg("rect", { class: "tsnb-knob", x: middle - width / 2, y: 2, width, height: 19, rx: 9.5 }),
        svg("text", { x: middle, y: 15.3, "text-anchor": "middle" }, label),
      ),
  ];
}

/** Everything in the chart, back to front. */
export function chartMarks(frame, { series, plan, forecasts, fold }, can) {
  const { left, right, top, bottom, x, y } = frame;
  const chosen = plan?.folds.find((other) => other.number === fold);
  const [bands, lines] = forecastMarks(frame, forecasts ?? [], chosen);
  const box = { x: left, y: top, width: right - left, height: bottom - top };
  const wash = 0.2 / Math.sqrt(forecasts?.length || 1); // many bands together are no darker than a few
  const density = x.slope < 1.5 ? " tsnb-dense" : "";
  return [
    svg("rect", { class: "tsnb-plot", ...box }),
    plan && shading(frame, plan, chosen),
    axes(frame, series),
    svg(
      "svg", // an inner svg clips what it holds
      { class: `tsnb-data${density}`, ...box, viewBox: Object.values(box).join(" ") },
      svg("g", { class: "tsnb-answer" }, svg("g", { "fill-opacity": wash }, bands), lines),
      svg("path", { class: "tsnb-actual", d: linePath(series.x, series.y, x, y) }),
    ),
    plan && [foldRows(frame, plan.folds, chosen), handles(frame, plan, can)],
  ];
}
