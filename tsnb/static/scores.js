// The scores: models ranked, which is also the legend, then a small chart by fold and another by step.

import {
  extent,
  fill,
  html,
  inked,
  linePath,
  nearest,
  number,
  refill,
  roundTicks,
  scale,
  svg,
  swatch,
  valueTicks,
} from "./draw.js";

function modelRow(model, kind, ...cells) {
  const name = [swatch(model), html("span", {}, model.label), model.dashed && html("small", {}, "one step")];
  const attributes = { role: "row", title: model.name, ...inked(model, `tsnb-row ${kind}`) };
  return html("div", attributes, html("span", { role: "rowheader" }, name), cells);
}

function pendingRow({ progress, ...model }) {
  const bar = html("progress", { "aria-label": `Fitting ${model.name}`, value: progress || null });
  const share = html("small", { role: "cell" }, progress ? `${Math.round(100 * progress)}%` : "fitting");
  return modelRow(model, "tsnb-pending", bar, share);
}

/** What stands beside the scores in place of bars: those of the fold in focus, one-step ones, or the series' own. */
function detail({ scores, series, fold }) {
  const at = scores?.fold.x.indexOf(fold) ?? -1;
  if (at >= 0) return { headings: [`fold ${fold}`, "all folds"], of: (row) => row.fold[at] };
  if (scores?.rows.some((row) => row.dashed)) {
    const of = ({ label }) => scores.rows.find((row) => row.dashed && row.label === label)?.score;
    return { headings: ["one step", "dynamic"], of, paired: true };
  }
  if (!scores?.rows[0].series) return null;
  return { headings: ["this series", `all ${number(series.count)}`], of: (row) => row.series[0] };
}

export function rankingRows(scene) {
  const { scores, status } = scene;
  const beside = detail(scene);
  const ready = (scores?.rows ?? []).filter((row) => !status.pending.some(({ name }) => name === row.name));
  const rows = beside?.paired ? ready.filter((row) => !row.dashed) : ready;
  const longest = Math.max(...rows.map((row) => Math.abs(row.score ?? 0))) || 1;
  const digits = { minimumFractionDigits: scores?.decimals, maximumFractionDigits: scores?.decimals };
  const text = (score) =>
    Math.abs(score) > 1e-4 && Math.abs(score) < 1e9
      ? score.toLocaleString("en", digits).replace("-", "−")
      : number(score);
  const middle = (row) =>
    beside
      ? html("span", { role: "cell", class: "tsnb-detail" }, text(beside.of(row)))
      : html("span", { class: "tsnb-bar" }, html("u", { style: `width: ${(100 * Math.abs(row.score)) / longest}%` }));
  const title = [html("strong", {}, scores?.metric ?? "Scores"), !beside && html("small", {}, scores?.hint)];
  return [
    html(
      "div",
      { role: "row", class: "tsnb-row tsnb-heading" },
      html("span", { role: "columnheader", title: scores?.hint }, title),
      beside?.headings.map((heading) => html("small", { role: "columnheader" }, heading)),
    ),
    rows.map((row) => modelRow(row, row.best ? "tsnb-best" : "", middle(row), html("b", { role: "cell" }, row.text))),
    status.pending.map(pendingRow),
  ];
}

/** The scores that a small chart spans. A model ten times worse than the best leaves it, so the others can be read. */
function scoreRange(rows, key) {
  const close = rows.filter(({ score }) => !(rows[0].score > 1e-9 && score > 10 * rows[0].score));
  return extent([0], ...(close.length > 1 ? close : rows).map((row) => row[key]));
}

/** A small chart of each model's score against `key`, which is "fold" or "step". */
export function createBreakdown(key, tooltip, report) {
  const canvas = svg("svg", { role: "img", "data-by": key });
  const heading = html("small");
  const node = html("div", { class: "tsnb-breakdown" }, heading, html("div", {}, canvas));
  let drawn = null;

  function under(event) {
    const { x, scores } = drawn;
    return nearest(scores[key].x, x.invert(event.clientX - canvas.getBoundingClientRect().left));
  }
  canvas.addEventListener("pointerleave", tooltip.hide);
  canvas.addEventListener("pointermove", (event) => {
    if (!drawn) return;
    const i = under(event);
    const rows = drawn.scores.rows.map((model) => ({ model, value: number(model[key][i]) }));
    tooltip.show(event, `${drawn.scores.metric} · ${key} ${drawn.scores[key].x[i]}`, rows);
  });
  canvas.addEventListener("click", (event) => {
    if (key !== "fold" || !drawn) return;
    const fold = drawn.scores.fold.x[under(event)];
    report({ kind: "focus", fold: fold === drawn.fold ? null : fold });
  });

  function draw({ scores, series, fold }, { width, height }) {
    drawn = null;
    if (!scores) fill(heading);
    if (!scores?.[key].x.length || height < 30) return fill(canvas);
    const { x: xs, title } = scores[key];
    const range = scoreRange(scores.rows, key);
    const above = scores.rows.filter((row) => row[key].some((score) => score > range[1])).length;
    canvas.setAttribute("aria-label", title);
    refill(heading, title, series.count > 1 && ", all series", above > 0 && ` · ${above} off the scale`);
    const values = valueTicks(range, height > 90 ? 3 : 2);
    if (height < 60) values.ticks.splice(1, values.ticks.length - 2); // only the two ends have room
    const [left, right, bottom] = [Math.max(values.room + 6, 28), width - 4, height - 17];
    const x = scale(xs.length > 1 ? [xs[0], xs.at(-1)] : [xs[0] - 1, xs[0] + 1], [left + 8, right - 10]);
    const y = scale(range, [bottom, 9]);
    const few = xs.length * (number(xs.at(-1), 1e4).length + 2) < 25;
    const ticks = few ? xs : roundTicks([xs[0], xs.at(-1)], width > 170 ? 4 : 2).filter(Number.isInteger);
    const dots = (row) => xs.map((at, i) => linePath([at], [row[key][i]], x, y)).join("");
    const dotted = (row) => row[key].filter((value) => value != null).length < 14;
    // One-step forecasts have one score, which is ruled across the others for comparison.
    const line = (row) => (key === "step" && row.dashed ? xs.map(() => row.step[0]) : row[key]);
    drawn = { x, scores, fold };
    refill(
      canvas,
      key === "fold" &&
        fold != null &&
        svg("rect", { class: "tsnb-chosen", x: x(fold) - 7, width: 14, height: bottom }),
      values.ticks.map(([value, label]) => [
        svg("line", { class: value ? "tsnb-grid" : "tsnb-axis", x1: left, x2: right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 5, y: y(value) + 3.5, "text-anchor": "end" }, label),
      ]),
      ticks.map((at) => svg("text", { x: x(at), y: height - 4, "text-anchor": "middle" }, number(at, 1e4))),
      scores.rows
        .toReversed()
        .map((row) => [
          svg("path", { d: linePath(xs, line(row), x, y), ...inked(row, "tsnb-line") }),
          dotted(row) && svg("path", { d: dots(row), ...inked(row, "tsnb-dots") }),
        ]),
    );
  }
  return { node, canvas, draw };
}
