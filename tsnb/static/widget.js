// The figure in a notebook: each part of the scene is a trait, and each gesture goes to the kernel.

import { createFigure } from "./figure.js";

const PARTS = ["series", "plan", "forecasts", "scores", "status", "code", "fold"];

export default {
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
