// The figure with no kernel: plain controls choose among scenes that were worked out beforehand.

import { fill, html } from "./draw.js";
import { createFigure } from "./figure.js";

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Each kind of control gives its node, and a function that shows which option is chosen. */
const CONTROLS = {
  slider({ label, options }, choose) {
    const input = html("input", {
      type: "range",
      max: options.length - 1,
      "aria-label": label,
      input: () => choose(+input.value),
    });
    const output = html("output");
    const mark = (chosen, text) => {
      input.value = chosen;
      input.setAttribute("aria-valuetext", text);
      fill(output, text);
    };
    return [html("div", { class: "tsnb-slide" }, input, output), mark];
  },
  buttons({ label, options }, choose) {
    const buttons = options.map((option, i) => html("button", { type: "button", click: () => choose(i) }, option));
    const mark = (chosen) => {
      for (const [i, node] of buttons.entries()) node.setAttribute("aria-pressed", i === chosen);
    };
    return [html("div", { class: "tsnb-segments", role: "group", "aria-label": label }, buttons), mark];
  },
  menu({ label, options }, choose) {
    const items = options.map((option) => html("option", {}, option));
    const select = html("select", { "aria-label": label, change: () => choose(select.selectedIndex) }, items);
    const mark = (chosen) => {
      select.selectedIndex = chosen;
    };
    return [select, mark];
  },
};

function mount(element, { controls, scenes, parts }) {
  const chosen = controls.map((control) => control.start);
  const split = controls.findIndex((control) => control.name === "split");
  const sceneAt = (choices) => {
    const numbers = scenes[choices.reduce((place, choice, i) => place * controls[i].options.length + choice, 0)];
    return Object.fromEntries(Object.entries(numbers).map(([part, number]) => [part, parts[number]]));
  };
  const choose = (i) => (choice) => {
    chosen[i] = choice;
    draw();
  };
  const made = controls.map((control, i) => CONTROLS[control.kind](control, choose(i)));
  const field = ([node], i) =>
    html("div", { class: `tsnb-field tsnb-${controls[i].kind}` }, html("small", {}, controls[i].label), node);
  const root = html(
    "div",
    { class: "tsnb" },
    made.length > 0 && html("div", { class: "tsnb-controls" }, made.map(field)),
  );
  fill(element, root);

  let fold = null;
  const figure = createFigure(root, { shift: split >= 0 }, (gesture) => {
    if (gesture.kind === "focus") fold = gesture.fold;
    else {
      const away = (_, i) =>
        Math.abs((sceneAt(chosen.with(split, i)).plan?.split ?? Infinity) - gesture.edge - gesture.by);
      const distances = controls[split].options.map(away);
      chosen[split] = distances.indexOf(Math.min(...distances));
    }
    draw();
  });

  function draw() {
    const scene = sceneAt(chosen);
    if (!scene.plan?.folds.some(({ number }) => number === fold)) fold = null;
    for (const [i, [, mark]] of made.entries()) {
      mark(chosen[i], (i === split && scene.plan?.label) || controls[i].options[chosen[i]]);
    }
    figure.show({ ...scene, fold });
  }
  draw();
}

// A page may hold several figures, each with its own copy of this script.
if (!customElements.get("tsnb-explorer")) {
  customElements.define(
    "tsnb-explorer",
    class extends HTMLElement {
      connectedCallback() {
        this.ready ??= unpack(this.dataset.scenes).then((bundle) => mount(this, bundle));
      }
    },
  );
}
