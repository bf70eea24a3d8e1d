// The whole figure. It draws the scene that it is shown and reports gestures; it works nothing out.

import { chartFrame, chartMarks } from "./chart.js";
import { createTooltip, fill, html, refill, svg } from "./draw.js";
import { watchPointer } from "./gestures.js";
import { createBreakdown, rankingRows } from "./scores.js";

function button(text, label, click) {
  return html("button", { type: "button", title: label, "aria-label": label, click }, text);
}

/** The title, and buttons that outlive a redraw, so that they keep the keyboard's focus. */
function createHeading(can, report) {
  let wanted = "tests";
  const turn = (by) => () => report({ kind: "series", by });
  const arrows = [button("‹", "Previous series", turn(-1)), button("›", "Next series", turn(1))];
  const zoom = button("", "", () => report({ kind: "zoom", steps: wanted }));
  const [title, caption] = [html("strong"), html("div", { class: "tsnb-caption" })];
  function draw({ series, plan }) {
    const whole = series.view[0] === 0 && series.view[1] === series.length - 1;
    const label = whole ? "Zoom in on the tests; or drag across the series" : "Show the whole series";
    wanted = whole ? "tests" : [0, series.length - 1];
    refill(Object.assign(zoom, { title: label, ariaLabel: label }), whole ? "Zoom in" : "Show all");
    refill(Object.assign(title, { title: series.title }), series.title);
    for (const arrow of arrows) arrow.hidden = series.count < 2;
    refill(
      caption,
      [plan?.note, ...series.notes].filter(Boolean).map((note) => html("small", {}, note)),
    );
  }
  return { node: html("div", { class: "tsnb-head" }, can.series && arrows, title, caption, can.zoom && zoom), draw };
}

function legend({ plan, forecasts }, can) {
  const roles = new Set(plan?.folds.flatMap((fold) => fold.parts.map((part) => part.role)));
  const key = (kind, name = kind) => html("small", {}, html("i", { class: `tsnb-${kind}` }), name);
  const drag =
    can.move && plan?.movable && plan.folds.length > 1 ? "Drag the handle or a fold" : can.shift && "Drag the handle";
  const hint = [drag, plan?.folds.length > 1 && "Click a fold to focus"].filter(Boolean).join(" · ");
  return [
    key("observed", "actual"),
    forecasts?.some((model) => model.dashed) && key("stepwise", "one step"),
    ["train", "validation", "unfitted", "gap", "test"].filter((role) => roles.has(role)).map((role) => key(role)),
    plan && forecasts?.some((model) => model.low) && key("interval", plan.interval),
    plan && html("small", { class: "tsnb-hint" }, hint),
  ];
}

function message({ forecasts, status, plan }) {
  const [first, ...rest] = status.notes.map((note) => html("span", { class: "tsnb-note" }, note));
  const more = `${rest.length} more warning${rest.length > 1 ? "s" : ""}`;
  const notes = [first, rest.length > 0 && html("details", {}, html("summary", {}, more), rest)];
  if (status.error) return html("div", { class: "tsnb-error", role: "alert" }, status.error);
  return html("div", {}, html("span", { class: "tsnb-verdict" }, forecasts ? status.verdict : plan?.summary), notes);
}

function createCode() {
  const code = html("code", { tabindex: 0 });
  const copy = button("Copy", "Copy the code", async () => {
    // The clipboard API exists only on secure pages, and a class's server often isn't one.
    getSelection().selectAllChildren(code);
    if (!document.execCommand("copy")) return;
    getSelection().removeAllRanges();
    copy.textContent = "Copied";
    setTimeout(() => fill(copy, "Copy"), 1500);
  });
  return { code, node: html("div", { class: "tsnb-code" }, code, copy) };
}

/** Light up one model everywhere while the pointer is on its row. */
function spotlight(root, name) {
  for (const mark of root.querySelectorAll("svg [data-model]")) {
    mark.classList.toggle("tsnb-aside", name != null && mark.dataset.label !== name);
  }
}

/** `can` says which gestures have an answer. Returns `show`, which takes the parts of the scene that have changed. */
export function createFigure(parent, can, report) {
  const root = html("div", { class: "tsnb-figure tex2jax_ignore mathjax_ignore" });
  const tooltip = createTooltip(root);
  const [marks, overlay] = [svg("g"), svg("g", { class: "tsnb-overlay" })];
  const canvas = svg("svg", { class: `tsnb-chart${can.shift ? " tsnb-shifts" : ""}`, role: "img" }, marks, overlay);
  const head = createHeading(can, report);
  const keys = html("div", { class: "tsnb-legend" });
  const ranking = html("div", { class: "tsnb-ranking", role: "table", "aria-label": "Models, best first" });
  const breakdowns = ["fold", "step"].map((key) => createBreakdown(key, tooltip, report));
  const words = html("div", { class: "tsnb-message", tabindex: 0 });
  const { code, node: codeBox } = createCode();
  const side = html(
    "div",
    { class: "tsnb-scores" },
    ranking,
    breakdowns.map(({ node }) => node),
  );
  root.prepend(
    html("div", { class: "tsnb-main" }, head.node, html("div", { class: "tsnb-canvas" }, canvas), keys),
    side,
    words,
    codeBox,
  );
  parent.append(root);

  const scene = {};
  let frame = null;
  const sizes = new Map(); // as last observed, since measuring during a redraw would lay the page out twice

  function drawCharts() {
    const size = sizes.get(canvas.parentNode);
    if (!size?.width || !scene.series) return; // not on the page yet
    frame = chartFrame(scene, size.width, size.height);
    refill(marks, chartMarks(frame, scene, can));
    for (const { canvas, draw } of breakdowns) draw(scene, sizes.get(canvas.parentNode) ?? { height: 0 });
  }

  function show(parts) {
    Object.assign(scene, parts);
    root.classList.toggle("tsnb-alone", !scene.forecasts);
    root.classList.toggle("tsnb-one-fold", scene.plan?.folds.length === 1);
    root.classList.toggle("tsnb-stale", scene.status.stale);
    root.classList.toggle("tsnb-judging", scene.status.judging);
    root.setAttribute("aria-busy", scene.status.pending.length > 0);
    canvas.setAttribute("aria-label", `${scene.series.title}. ${scene.plan?.summary ?? ""}`);
    head.draw(scene);
    refill(keys, legend(scene, can));
    refill(ranking, rankingRows(scene));
    side.classList.toggle("tsnb-crowded", ranking.children.length > 5);
    refill(words, message(scene));
    refill(code, scene.code);
    if (Object.keys(parts).some((part) => part !== "status")) drawCharts();
  }

  watchPointer({ canvas, overlay, tooltip, can, report, current: () => ({ frame, scene }) });
  ranking.addEventListener("pointerover", (event) => spotlight(root, event.target.closest(".tsnb-row")?.dataset.label));
  ranking.addEventListener("pointerleave", () => spotlight(root, null));
  const resizing = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) sizes.set(target, contentRect);
    drawCharts();
  });
  for (const { parentNode } of root.querySelectorAll("svg")) resizing.observe(parentNode);
  return { show, close: () => resizing.disconnect() };
}
