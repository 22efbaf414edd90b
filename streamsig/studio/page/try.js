// Try: what the model makes of each gesture, and corrections.

import { h } from "./dom.js";
import { correct, correctionBar, history, missed, stepThroughEvents } from "./history.js";
import { highest } from "./live.js";
import { command } from "./server.js";
import { NONE, page, view } from "./state.js";
import { digitIndex, key, name, tint, toggle } from "./widgets.js";

/** @type {Tab} */
export const tryOut = {
  title: "Try",
  shortcut: "y",
  below: () => [history(), correctionBar()],
  panel() {
    const { origin, labels } = view.model;
    const own = view.gestures.filter((gesture) => gesture.examples || origin === "own");
    return [
      origin !== "own" && notYet(),
      ...(origin === "own" ? own.map(gestureRow) : labels.map((label) => row(label, []))),
    ];
  },
  key(event) {
    const step = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
    const label = view.gestures[digitIndex(event)]?.label;
    if (step) stepThroughEvents(step);
    else if (event.key === "n") correct(NONE);
    else if (label) (event.shiftKey ? missed : correct)(label);
    else return false;
    return true;
  },
};

function notYet() {
  const { origin, training } = view.model;
  const text =
    training !== null
      ? "Your first model is being trained."
      : "Record a gesture, and your own model takes over.";
  return h(
    "div.card.padded",
    { key: "not yet" },
    h("h2", {}, origin === "starter" ? "This is the starter model" : "No model is running"),
    h("p.dim", {}, text),
    training === null && h("a.button.primary", { href: "#teach" }, "Teach a gesture"),
  );
}

/** @param {Gesture} gesture @param {number} index */
function gestureRow({ label, examples, sensitivity, either_hand }, index) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) =>
    command("Configure", { label, sensitivity: target.valueAsNumber });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.05,
    value: sensitivity,
    onchange,
    title: "Higher misses fewer; lower raises fewer false events.",
  });
  return row(label, [
    examples > 0 && [
      h("label.grow", {}, "Sensitivity", slider),
      toggle("Either hand", either_hand, (on) => command("Configure", { label, either_hand: on })),
    ],
    h(
      "button.chip",
      { onclick: () => missed(label), title: "I just did this, and it was missed" },
      "Missed",
      index < 9 && key(`⇧${index + 1}`),
    ),
  ]);
}

/** @param {string} label @param {import("./dom.js").Children[]} controls */
function row(label, controls) {
  const active = page.frame?.states.some((state) => state.label === label);
  const meter = (/** @type {string} */ field, /** @type {string} */ title) =>
    h(`div.meter.${field}`, { "data-meter": field, "data-label": label, title });
  const count = highest("counts", label);
  return h(
    "section.card.score",
    { key: `score ${label}`, class: active && "active", style: tint(label), "aria-label": label },
    h(
      "div.row",
      {},
      meter("progress", "Progress through the movement"),
      name(label),
      h("div.grow", {}, meter("scores", "Score")),
      h("span.count", { class: !count && "dim", title: "Repetitions in the running set" }, count),
    ),
    controls.length > 0 && h("div.row.options", {}, ...controls),
  );
}
