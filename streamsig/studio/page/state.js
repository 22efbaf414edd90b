// What the page knows, and when it is drawn again.

/** The server's state. It is whole before anything is drawn. */
export const view = /** @type {View} */ ({});

/** What only this tab knows. */
export const page = {
  tab: /** @type {TabName} */ ("teach"),
  connected: false,
  frame: /** @type {LiveFrame | null} */ (null),
  /** What has been out of view for a moment. */
  hidden: /** @type {string[]} */ ([]),
};

const COLOURS = ["#5fe0c5", "#ffc163", "#8fb4ff", "#ff94b8", "#b9e769", "#cda4ff", "#ff9d76", "#6fd6f5"];
export const IDLE = "#c5cfdc";
export const NONE = "none";

let draw = () => {};
let scheduled = false;

/** @param {() => void} drawPage */
export function drawWith(drawPage) {
  draw = drawPage;
}

/** Draw the page once the running handler is done. */
export function render() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    if (view.folder) draw();
  });
}

/** A handler that changes what only this tab knows.
 * @template T @param {(event: T) => unknown} change @returns {(event: T) => void} */
export function rendering(change) {
  return (event) => {
    change(event);
    render();
  };
}

/** @type {Map<string, string>} */
const colours = new Map();

/** A label keeps its colour while others come and go. @param {string} label */
export function colourOf(label) {
  const labels = new Set([...view.gestures.map((gesture) => gesture.label), ...view.model.labels]);
  if (labels.has(label) && !colours.has(label)) {
    for (const known of colours.keys()) if (!labels.has(known)) colours.delete(known);
    const uses = (/** @type {string} */ colour) => [...colours.values()].filter((it) => it === colour).length;
    for (const fresh of labels) {
      if (!colours.has(fresh)) colours.set(fresh, COLOURS.toSorted((a, b) => uses(a) - uses(b))[0]);
    }
  }
  return colours.get(label) ?? IDLE;
}
