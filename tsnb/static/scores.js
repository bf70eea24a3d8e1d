// The scores: models ranked, which is also the legend, then a small chart by fold and another by step.

import { extent, fill, html, inked, linePath, nearest, number, roundTicks, scale, svg, swatch } from "./draw.js";

function rankingRow(row, longest, cells) {
  const bar = html("u", { style: `width: ${(100 * Math.abs(row.score ?? 0)) / longest}%` });
  return html(
    "div",
    { role: "row", title: row.name, ...inked(row, `tsnb-row${row.best ? " tsnb-best" : ""}`) },
    html(
      "span",
      { role: "rowheader" },
      swatch(row),
      html("span", {}, row.label),
      row.tag && html("small", {}, row.tag),
    ),
    cells ?? html("span", { class: "tsnb-bar" }, bar),
    html("b", { role: "cell" }, row.text),
  );
}

function pendingRow({ progress, ...model }) {
  return html(
    "div",
    { role: "row", title: model.name, ...inked(model, "tsnb-row tsnb-pending") },
    html(
      "span",
      { role: "rowheader" },
      swatch(model),
      html("span", {}, model.label),
      model.tag && html("small", {}, model.tag),
    ),
    html("progress", { "aria-label": `Fitting ${model.name}`, value: progress || null }),
    html("small", { role: "cell" }, progress ? `${Math.round(100 * progress)}%` : "fitting"),
  );
}

export function rankingRows({ scores, status, fold }) {
  const pending = status.pending.map(pendingRow);
  const rows = (scores?.rows ?? []).filter((row) => !status.pending.some(({ name }) => name === row.name));
  const longest = Math.max(...rows.map((row) => Math.abs(row.score ?? 0))) || 1;
  const at = scores?.fold.x.indexOf(fold) ?? -1;
  const digits = { minimumFractionDigits: scores?.decimals, maximumFractionDigits: scores?.decimals };
  const inFold = (row) =>
    at < 0
      ? null
      : html(
          "span",
          { role: "cell", class: "tsnb-in-fold" },
          row.fold[at]?.toLocaleString("en", digits).replace("-", "−") ?? "–",
        );
  const heading = html(
    "div",
    { role: "row", class: "tsnb-row tsnb-heading" },
    html(
      "span",
      { role: "columnheader" },
      html("strong", {}, scores?.metric ?? "Scores"),
      at < 0 && html("small", {}, scores?.hint),
    ),
    at >= 0 && [
      html("small", { role: "columnheader" }, `fold ${fold}`),
      html("small", { role: "columnheader" }, "all"),
    ],
  );
  return [heading, rows.map((row) => rankingRow(row, longest, inFold(row))), pending];
}

/** A small chart of each model's score against `key`, which is "fold" or "step". */
export function createBreakdown(key, title, tooltip, report) {
  const canvas = svg("svg", { role: "img", "aria-label": title, "data-by": key });
  const node = html("div", { class: "tsnb-breakdown" }, html("small", {}, title), html("div", {}, canvas));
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

  function draw({ scores, fold }, { width, height }) {
    drawn = null;
    if (!scores?.[key].x.length || height < 30) return fill(canvas);
    const xs = scores[key].x;
    const [low, high] = extent([0], ...scores.rows.map((row) => row[key]));
    const [left, right, bottom] = [36, width - 4, height - 17];
    const x = scale(xs.length > 1 ? [xs[0], xs.at(-1)] : [xs[0] - 1, xs[0] + 1], [left + 8, right - 10]);
    const y = scale([low, high], [bottom, 9]);
    const ticks = xs.length < 8 ? xs : roundTicks([xs[0], xs.at(-1)], 4).filter(Number.isInteger);
    const dots = (row) => xs.map((at, i) => linePath([at], [row[key][i]], x, y)).join("");
    const dotted = (row) => row[key].filter((value) => value != null).length < 14;
    drawn = { x, scores, fold };
    fill(
      canvas,
      key === "fold" &&
        fold != null &&
        svg("rect", { class: "tsnb-chosen", x: x(fold) - 7, width: 14, height: bottom, rx: 3 }),
      roundTicks([low, high], height > 90 ? 3 : 2).map((value) => [
        svg("line", { class: value ? "tsnb-grid" : "tsnb-axis", x1: left, x2: right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 5, y: y(value) + 3.5, "text-anchor": "end" }, number(value, 1e3)),
      ]),
      ticks.map((at) => svg("text", { x: x(at), y: height - 4, "text-anchor": "middle" }, number(at, 1e4))),
      scores.rows
        .toReversed()
        .map((row) => [
          svg("path", { d: linePath(xs, row[key], x, y), ...inked(row, "tsnb-line") }),
          dotted(row) && svg("path", { d: dots(row), ...inked(row, "tsnb-dots") }),
        ]),
    );
  }
  return { node, canvas, draw };
}
