// The whole figure. It draws the scene that it is shown and reports gestures; it works nothing out.

import { chartFrame, chartMarks } from "./chart.js";
import { createTooltip, fill, html, svg } from "./draw.js";
import { watchPointer } from "./gestures.js";
import { createBreakdown, rankingRows } from "./scores.js";

function button(text, label, click, disabled = false) {
  return html("button", { type: "button", title: label, "aria-label": label, click, disabled }, text);
}

function heading({ series, plan }, can, report) {
  const roles = new Set(plan?.folds.flatMap((fold) => fold.parts.map((part) => part.role)));
  const turn = (by) => () => report({ kind: "series", by });
  const zoom = (steps) => () => report({ kind: "zoom", steps });
  const whole = series.view[0] === 0 && series.view[1] === series.length - 1;
  return [
    can.series && series.count > 1 && [button("‹", "Previous series", turn(-1)), button("›", "Next series", turn(1))],
    html("strong", { title: series.title }, series.title),
    html("small", { class: "tsnb-caption" }, [series.note, plan?.note].filter(Boolean).join(" · ")),
    ["train", "validation", "unfitted", "gap", "test"]
      .filter((role) => roles.has(role))
      .map((role) => html("small", { class: "tsnb-key" }, html("i", { class: `tsnb-${role}` }), role)),
    can.zoom &&
      (whole
        ? button("Zoom in", "Zoom in on the tests; or drag across the series", zoom("tests"))
        : button("Show all", "Show the whole series", zoom([0, series.length - 1]))),
  ];
}

function message({ forecasts, status, plan }) {
  const notes = status.notes.map((note) => html("span", { class: "tsnb-note" }, note));
  if (status.error) return html("span", { class: "tsnb-error", role: "alert" }, status.error);
  return [html("span", { class: "tsnb-verdict" }, forecasts ? status.verdict : plan?.summary), notes];
}

function createCode() {
  const code = html("code");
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
    mark.classList.toggle("tsnb-aside", name != null && mark.dataset.model !== name);
  }
}

/** `can` says which gestures have an answer. Returns `show`, which takes the parts of the scene that have changed. */
export function createFigure(parent, can, report) {
  const root = html("div", { class: "tsnb-figure tex2jax_ignore mathjax_ignore" });
  const tooltip = createTooltip(root);
  const [marks, overlay] = [svg("g"), svg("g", { class: "tsnb-overlay" })];
  const canvas = svg("svg", { class: "tsnb-chart", role: "img" }, marks, overlay);
  const head = html("div", { class: "tsnb-head" });
  const ranking = html("div", { class: "tsnb-ranking", role: "table", "aria-label": "Models, best first" });
  const breakdowns = [
    createBreakdown("fold", "by fold", tooltip, report),
    createBreakdown("step", "by steps ahead", tooltip, report),
  ];
  const words = html("div", { class: "tsnb-message", tabindex: 0 });
  const { code, node: codeBox } = createCode();
  const side = html(
    "div",
    { class: "tsnb-scores" },
    ranking,
    breakdowns.map(({ node }) => node),
  );
  root.prepend(html("div", { class: "tsnb-main" }, head, html("div", {}, canvas)), side, words, codeBox);
  parent.append(root);

  const scene = {};
  let frame = null;
  let headed = "";

  function drawCharts() {
    const [size, ...sizes] = [canvas, ...breakdowns.map((b) => b.canvas)].map((node) => node.getBoundingClientRect());
    if (!size.width) return; // not on the page yet
    frame = chartFrame(scene, size.width, size.height);
    fill(marks, chartMarks(frame, scene, can));
    for (const [i, breakdown] of breakdowns.entries()) breakdown.draw(scene, sizes[i]);
  }

  function show(parts) {
    Object.assign(scene, parts);
    root.classList.toggle("tsnb-alone", !scene.forecasts);
    root.classList.toggle("tsnb-one-fold", scene.plan?.folds.length === 1);
    root.classList.toggle("tsnb-stale", scene.status.stale);
    root.classList.toggle("tsnb-judging", scene.status.judging);
    root.setAttribute("aria-busy", scene.status.pending.length > 0);
    canvas.setAttribute("aria-label", `${scene.series.title}. ${scene.plan?.summary ?? ""}`);
    const fresh = html("div", {}, heading(scene, can, report));
    if (fresh.innerHTML !== headed) {
      headed = fresh.innerHTML; // left alone otherwise, so that a button survives being pressed during a redraw
      fill(head, [...fresh.children]);
    }
    fill(ranking, rankingRows(scene));
    fill(words, message(scene));
    if (code.textContent !== scene.code) fill(code, scene.code);
    if (Object.keys(parts).some((part) => part !== "status")) drawCharts();
  }

  watchPointer({ canvas, overlay, tooltip, can, report, current: () => ({ frame, scene }) });
  ranking.addEventListener("pointerover", (event) => spotlight(root, event.target.closest(".tsnb-row")?.dataset.model));
  ranking.addEventListener("pointerleave", () => spotlight(root, null));
  const resizing = new ResizeObserver(() => scene.series && drawCharts());
  resizing.observe(root);
  return { show, close: () => resizing.disconnect() };
}
