// The recent events, and saying what they really were.

import { h } from "./dom.js";
import { command, undo } from "./server.js";
import { NONE, page, render, view } from "./state.js";
import { openTake } from "./take.js";
import { thumbnail } from "./thumbnail.js";
import { toast } from "./toasts.js";
import { iconButton, key, labelChip, name, tint } from "./widgets.js";

const SHOWN_SECONDS = 20;
/** The event that was picked. Without one, corrections are about the newest. */
let picked = /** @type {number | null} */ (null);
/** The event that was shown when the pointer came, so that a new one cannot slip under a click. */
let held = /** @type {number | null} */ (null);

function current() {
  return view.events.find((event) => event.key === (picked ?? held)) ?? view.events.at(-1);
}

/** @param {number | null} eventKey */
function pick(eventKey) {
  [picked, held] = [eventKey, null];
  render();
}

/** @param {number} step */
export function stepThroughEvents(step) {
  const index = view.events.findIndex((event) => event.key === current()?.key) + step;
  pick(view.events[Math.max(index, 0)]?.key ?? null);
}

/** @param {string} label */
export async function correct(label) {
  const event = current();
  if (!event) return;
  const saved = label === NONE ? "Kept as a counter-example." : `Kept as a take of ${label}.`;
  if (show(await command("Correct", { key: event.key, label }), label, saved)) pick(null);
}

/** @param {string} label */
export async function missed(label) {
  show(await command("Missed", { label }), label, `Kept your last movement as a take of ${label}.`);
}

/** @param {string | undefined} name the new take @param {string} label @param {string} text */
function show(name, label, text) {
  if (name === undefined) return false;
  const actions = { Replay: () => openTake({ name, trimmable: true }, label), Undo: undo };
  toast(text, { picture: thumbnail({ name }, label), actions });
  return true;
}

export function history() {
  const now = page.frame?.now ?? 0;
  const blocks = view.events
    .filter(({ end }) => (end ?? now) > now - SHOWN_SECONDS - 1)
    .map((event) =>
      h(
        "button.event",
        {
          key: event.key,
          class: [event.corrected && "corrected", event.part].filter(Boolean).join(" "),
          style: `${tint(event.label)} --start: ${event.start}; --end: ${event.end ?? "var(--now)"}`,
          title: event.label,
          "aria-pressed": event === current(),
          onclick: () => pick(event.key),
        },
        name(event.label),
      ),
    );
  const marks = [20, 15, 10, 5].map((seconds) => h("span", {}, `${seconds} s ago`));
  return h(
    "div.history",
    {
      key: "history",
      id: "history",
      role: "group",
      "aria-label": "Recent events",
      style: `--seconds: ${SHOWN_SECONDS}; --now: ${now}`,
    },
    h("div.marks", { "aria-hidden": true }, marks),
    blocks,
  );
}

export function correctionBar() {
  const event = current();
  if (!event)
    return h(
      "div.correction.dim",
      { key: "no event" },
      "Make a gesture. Each event shows here, to be corrected with one click.",
    );
  const choice = (/** @type {string} */ label) => ({
    disabled: event.corrected !== null,
    "aria-pressed": event.corrected === label,
    onclick: () => correct(label),
  });
  const choices = view.gestures.map(({ label }, index) => labelChip(label, index, choice(label)));
  const hold = (/** @type {number | null} */ eventKey) => () => {
    held = eventKey;
  };
  return h(
    "div.correction",
    {
      key: "correction",
      role: "group",
      "aria-label": "Correct the event",
      onpointerenter: hold(event.key),
      onpointerleave: hold(null),
    },
    iconButton("back", "Earlier event", () => stepThroughEvents(-1)),
    h(
      "div.subject",
      { style: tint(event.label) },
      name(event.label),
      h("span.dim.small", {}, `${Math.round(100 * event.confidence)}% · ${age(event)}`),
    ),
    iconButton("forward", "Later event", () => stepThroughEvents(1)),
    h(
      "div.row.wrap.grow",
      {},
      h("span.dim", {}, choices.length ? "That was" : "Teach a gesture of your own to correct events."),
      choices.length > 0 && [h("button.chip", choice(NONE), "nothing", key("N")), ...choices],
    ),
  );
}

/** @param {LiveEvent} event */
function age({ end }) {
  const seconds = Math.round((page.frame?.now ?? 0) - (end ?? Number.POSITIVE_INFINITY));
  if (seconds < 1) return "now";
  return seconds < 90 ? `${seconds} s ago` : `${Math.round(seconds / 60)} min ago`;
}
