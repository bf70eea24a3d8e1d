// The pointer on the chart: it shows values, and reports drags, clicks and zooms in steps of the time grid.

import { clamp, fill, inked, nearest, number, svg } from "./draw.js";

/** The values at the drawn time nearest the pointer. Where folds overlap, the chosen fold speaks, or else the latest. */
function readValues(frame, { series, forecasts, fold }, position) {
  const i = nearest(series.x, position);
  const at = series.x[i];
  const dot = (value, attributes) =>
    value != null && svg("circle", { cx: frame.x(at), cy: frame.y(value), r: 3.5, ...attributes });
  const marks = [
    svg("line", { class: "tsnb-cursor", x1: frame.x(at), x2: frame.x(at), y1: frame.top, y2: frame.bottom }),
    dot(series.y[i], { class: "tsnb-point" }),
  ];
  const rows = [{ label: "actual", value: series.y[i] == null ? "missing" : number(series.y[i]) }];
  let title = series.labels[i];
  for (const model of forecasts ?? []) {
    const j = model.x.findLastIndex((time, k) => time === at && (fold == null || model.fold[k] === fold));
    if (j < 0) continue;
    title = `${series.labels[i]} · fold ${model.fold[j]}`;
    rows.push({
      model,
      value: number(model.y[j]),
      note: model.low && `${number(model.low[j])} to ${number(model.high[j])}`,
    });
    if (model.y[j] >= frame.values[0] && model.y[j] <= frame.values[1])
      marks.push(dot(model.y[j], inked(model, "tsnb-point")));
  }
  return { marks, title, rows };
}

/** The stretch in view after a pinch, which arrives with ctrlKey, or a sideways scroll. Others scroll the notebook. */
function afterWheel({ ctrlKey, metaKey, shiftKey, deltaX, deltaY }, { view, length }, centre, pixelsPerStep) {
  const factor = deltaY > 0 ? 1.25 : 0.8;
  if (ctrlKey || metaKey) return view.map((edge) => Math.round(centre + (edge - centre) * factor));
  const sideways = Math.abs(deltaX) > Math.abs(deltaY) ? deltaX : shiftKey ? deltaY : 0;
  if (!sideways || view[1] - view[0] === length - 1) return null;
  const by = clamp(Math.sign(sideways) * Math.ceil(Math.abs(sideways) / pixelsPerStep), -view[0], length - 1 - view[1]);
  return view.map((edge) => edge + by);
}

function foldUnder(event) {
  const row = event.target.closest("[data-fold]");
  return row && Number(row.dataset.fold);
}

/** `current()` gives the frame and the scene as drawn now; `overlay` is a group above the chart's marks. */
export function watchPointer({ canvas, overlay, tooltip, current, can, report }) {
  let drag = null;
  const pixel = (event) => event.clientX - canvas.getBoundingClientRect().left;
  const inPlot = (event, { left, right, top, bottom }) => {
    const down = event.clientY - canvas.getBoundingClientRect().top;
    return pixel(event) >= left && pixel(event) <= right && down >= top && down <= bottom;
  };
  const clear = () => {
    fill(overlay);
    tooltip.hide();
  };

  function hover(event) {
    const { frame, scene } = current();
    const fold = scene.plan?.folds.find((other) => other.number === foldUnder(event));
    if (fold) {
      fill(overlay);
      const rows = fold.facts.map(([label, value, note]) => ({ label, value, note }));
      tooltip.show(event, `Fold ${fold.number}`, rows, canvas.getBoundingClientRect().top + frame.bottom);
    } else if (inPlot(event, frame) && scene.series.x.length) {
      const { marks, title, rows } = readValues(frame, scene, frame.x.invert(pixel(event)));
      fill(overlay, marks);
      tooltip.show(event, title, rows);
    } else clear();
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const { frame, scene } = current();
    const fold = foldUnder(event);
    const position = frame.x.invert(pixel(event));
    const onTests = scene.plan && position > scene.plan.split + 0.5 && position < scene.plan.end + 0.5;
    const onPlot = inPlot(event, frame) && (onTests && !event.shiftKey ? "shift" : "zoom");
    const kind = event.target.closest("[data-drag]")?.dataset.drag ?? (fold == null ? onPlot : "move");
    const { split, end, folds } = scene.plan ?? {};
    const edge = { shift: split, stretch: end, move: folds?.find((other) => other.number === fold)?.origin }[kind];
    drag = { kind, fold, edge, x: frame.x, from: pixel(event), by: 0, id: event.timeStamp };
    canvas.setPointerCapture(event.pointerId);
    hover(event); // a finger has no hover of its own
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!drag) return hover(event);
    const { left, right, top, bottom } = current().frame;
    const to = clamp(pixel(event), left, right + 14);
    drag.moved ||= Math.abs(to - drag.from) > 3;
    if (!drag.moved || !can[drag.kind] || (drag.kind !== "zoom" && drag.edge == null)) return;
    tooltip.hide();
    canvas.dataset.dragging = drag.kind;
    const by = Math.round((to - drag.from) / drag.x.slope);
    if (drag.kind === "zoom") {
      const [x, width] = [Math.min(drag.from, to), Math.abs(to - drag.from)];
      fill(overlay, svg("rect", { class: "tsnb-brush", x, y: top, width, height: bottom - top }));
    } else {
      // This line follows the pointer at once, however long the answer takes.
      const at = clamp(drag.x(drag.edge + by + 0.5), left, right);
      fill(overlay, svg("line", { class: "tsnb-cursor", x1: at, x2: at, y1: top, y2: bottom }));
      if (by !== drag.by) report({ kind: drag.kind, by, fold: drag.fold, drag: drag.id, edge: drag.edge });
    }
    drag.by = by;
  });

  function release(event) {
    const done = drag;
    drag = null;
    delete canvas.dataset.dragging;
    if (!done || done.moved || event.type === "pointercancel") clear();
    if (!done || event.type === "pointercancel") return;
    if (!done.moved) {
      const { fold } = current().scene;
      if (done.fold != null || fold != null) report({ kind: "focus", fold: done.fold === fold ? null : done.fold });
    } else if (done.kind === "zoom" && can.zoom) {
      const from = Math.round(done.x.invert(done.from));
      report({ kind: "zoom", steps: [from, from + done.by].sort((a, b) => a - b) });
    }
  }
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || clear());
  if (!can.zoom) return;

  canvas.addEventListener("dblclick", (event) => {
    if (foldUnder(event) == null) report({ kind: "zoom", steps: [0, current().scene.series.length - 1] });
  });
  canvas.addEventListener("wheel", (event) => {
    const { frame, scene } = current();
    const steps = afterWheel(event, scene.series, frame.x.invert(pixel(event)), frame.x.slope);
    if (!steps) return;
    event.preventDefault();
    clear();
    report({ kind: "zoom", steps });
  });
}
