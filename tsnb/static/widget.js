// The figure in a notebook: each part of the scene is a trait, and each gesture goes to the kernel.

import { createFigure } from "./figure.js";

const PARTS = ["series", "plan", "forecasts", "scores", "status", "code", "fold"];

/** ipywidgets doesn't tie a slider to its label, so a screen reader would find the handle nameless. */
function nameSlider({ target }) {
  const slider = target.matches?.(".tsnb .noUi-handle") && target.closest(".widget-slider");
  if (slider) target.ariaLabel = slider.querySelector("label").textContent;
}

export default {
  initialize() {
    const listening = new AbortController();
    document.addEventListener("focusin", nameSlider, { signal: listening.signal });
    return () => listening.abort();
  },
  render({ model, el }) {
    // A trait, not a message: while the kernel is busy, ipywidgets holds back all but a trait's latest value.
    const report = (gesture) => {
      model.set("gesture", { ...gesture, at: performance.now() });
      model.save_changes();
    };
    const figure = createFigure(el, { shift: true, stretch: true, move: true, zoom: true, series: true }, report);
    const changed = new Set(PARTS);
    const draw = () => {
      if (changed.size)
        figure.show(Object.fromEntries([...changed].map((part) => [part, JSON.parse(model.get(part))])));
      changed.clear();
    };
    for (const part of PARTS) {
      model.on(`change:${part}`, () => {
        changed.add(part);
        queueMicrotask(draw); // once for all the parts of one message
      });
    }
    draw();
    return figure.close;
  },
};
