// The live picture, and the figures that change with every frame.

import { byId } from "./dom.js";
import { cleared, drawScene } from "./figure.js";
import { colourOf, IDLE, NONE, page, render, view } from "./state.js";

const canvas = /** @type {HTMLCanvasElement} */ (byId("live"));
/** Tracking flickers, so a part counts as out of view only after this long. */
const HIDDEN_SECONDS = 0.5;
/** @type {Map<string, number>} */
let hiddenSince = new Map();
let summary = "";

/** @param {LiveFrame} frame @param {Uint8Array<ArrayBuffer>} jpeg */
export async function showFrame(frame, jpeg) {
  const visible = page.tab !== "review";
  const picture = visible && jpeg.length ? await createImageBitmap(new Blob([jpeg])) : null;
  await new Promise(requestAnimationFrame);
  if (frame.now >= (page.frame?.now ?? 0) && view.folder) {
    page.frame = frame;
    if (visible) draw(frame, picture);
    note(frame);
  }
  picture?.close();
}

export function clearFrame() {
  page.frame = null;
  cleared(canvas);
}

/** The highest value of a label among all people and parts.
 * @param {"scores" | "progress" | "counts"} field @param {string} label */
export function highest(field, label) {
  const values = (page.frame?.states ?? []).map((state) => state[field] ?? {});
  return Math.max(0, ...values.map((value) => (Object.hasOwn(value, label) ? value[label] : 0)));
}

/** @param {LiveFrame} frame @param {ImageBitmap | null} picture */
function draw(frame, picture) {
  const people = frame.people.map(({ person, pose }) => {
    const doing = frame.states.find((state) => state.person === person && state.label !== NONE);
    return { pose, colour: doing && !view.prompt ? colourOf(doing.label) : IDLE };
  });
  drawScene(canvas, { ...frame, people, picture });
  canvas.dispatchEvent(new CustomEvent("drawn", { detail: frame }));
}

/** Meters are set directly. The page is drawn again only when its words change. @param {LiveFrame} frame */
function note(frame) {
  hiddenSince = new Map(frame.hidden.map((part) => [part, hiddenSince.get(part) ?? frame.now]));
  page.hidden = frame.hidden.filter((part) => frame.now - Number(hiddenSince.get(part)) > HIDDEN_SECONDS);
  for (const meter of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-meter]"))) {
    const field = /** @type {"scores" | "progress"} */ (meter.dataset.meter);
    meter.style.setProperty("--share", highest(field, String(meter.dataset.label)).toFixed(2));
  }
  document.getElementById("history")?.style.setProperty("--now", frame.now.toFixed(2));
  const words = [
    page.hidden,
    Math.floor(frame.now),
    frame.states.map((state) => [state.label, state.counts]),
  ];
  if (summary !== JSON.stringify(words)) render();
  summary = JSON.stringify(words);
}
