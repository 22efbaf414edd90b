// A recording's timeline: scrubbing, and spans that can be drawn, moved and resized.

import { byId, h } from "./dom.js";
import { render } from "./state.js";
import { name, tint } from "./widgets.js";

/** @typedef {import("./player.js").Player} Player */
/**
 * @typedef {object} Editing
 * @property {Span[]} spans They are changed in place.
 * @property {Span | null} selected
 * @property {(span: Span) => void} [select]
 * @property {(start: number, end: number) => Span | null} [create]
 * @property {() => void} [willChange] Called before a drag changes anything.
 */

export const SHORTEST_SPAN = 0.2;
const DRAG_PIXELS = 4;

/** @param {Player} player @param {(Node | false)[]} lanes @param {number} zoom */
export function timeline(player, lanes, zoom = 1) {
  const scrub = (/** @type {PointerEvent} */ event) => {
    player.seek(timeAt(player, event));
    drag(player, event, (time) => player.seek(time));
  };
  const outline = h(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true },
    h("path", { d: player.motion }),
  );
  return h(
    "div.timeline",
    { key: `${player.id} timeline` },
    h(
      "div.lanes",
      { id: `${player.id}-lanes`, style: `width: ${100 * zoom}%` },
      h("div.lane.motion", { onpointerdown: scrub, title: "How much moves. Drag to scrub." }, outline),
      lanes,
      h("div.playhead", { key: "playhead", id: `${player.id}-playhead` }),
    ),
  );
}

/** @param {Player} player @param {Span} span */
export function spanStyle({ start, end }, span) {
  const percent = (/** @type {number} */ seconds) => `${(100 * seconds) / (end - start)}%`;
  return `${tint(span.label)} left: ${percent(span.start - start)}; width: ${percent(span.end - span.start)}`;
}

/** @param {Player} player @param {Editing} editing @param {string} hint shown while there is no span */
export function editableLane(player, editing, hint = "") {
  const draw = (/** @type {PointerEvent} */ event) => {
    const anchor = timeAt(player, event);
    let span = /** @type {Span | null} */ (null);
    player.seek(anchor);
    drag(player, event, (time) => {
      span ??= editing.create?.(anchor, anchor) ?? null;
      if (span) {
        const [low, high] = room(player, editing.spans, span);
        span.start = Math.max(Math.min(anchor, time), low);
        span.end = Math.min(Math.max(anchor, time, span.start + SHORTEST_SPAN), high);
      }
      player.seek(time);
    });
  };
  const blocks = editing.spans.map((span) => {
    const grip = (/** @type {"start" | "end" | "both"} */ edge) => (/** @type {PointerEvent} */ event) => {
      event.stopPropagation();
      editing.select?.(span);
      player.seek(edge === "both" ? timeAt(player, event) : span[edge]);
      const [anchor, before] = [timeAt(player, event), { ...span }];
      const shift = (/** @type {number} */ time) =>
        move(player, editing.spans, span, edge, before, time - anchor);
      drag(player, event, shift, editing.willChange);
    };
    return h(
      "div.span",
      {
        class: span === editing.selected && "selected",
        style: spanStyle(player, span),
        title: span.label,
        onpointerdown: grip("both"),
      },
      h("i.grip", { onpointerdown: grip("start") }),
      name(span.label),
      h("i.grip", { onpointerdown: grip("end") }),
    );
  });
  return h("div.lane.editable", { key: "editable", onpointerdown: draw, "data-hint": hint }, blocks);
}

/** Move one or both ends of a span from where they were `before`, as far as its neighbours allow.
 * @param {Player} player @param {Span[]} spans @param {Span} span
 * @param {"start" | "end" | "both"} edge @param {Span} before @param {number} seconds */
export function move(player, spans, span, edge, before, seconds) {
  const [low, high] = room(player, spans, span);
  const slack = Math.max(before.end - before.start - SHORTEST_SPAN, 0);
  const least = edge === "end" ? -slack : low - before.start;
  const most = edge === "start" ? slack : high - before.end;
  const shift = Math.min(Math.max(seconds, least), most);
  if (edge !== "end") span.start = before.start + shift;
  if (edge !== "start") span.end = before.end + shift;
  player.seek(edge === "end" ? span.end : span.start);
}

/** Spans of different people, or of different hands, may overlap. @param {Span} a @param {Span} b */
export function mayClash(a, b) {
  return /** @type {const} */ (["person", "part"]).every(
    (who) => a[who] == null || b[who] == null || a[who] === b[who],
  );
}

/** How far a span can reach without covering another.
 * @param {Player} player @param {Span[]} spans @param {Span} span */
export function room(player, spans, span) {
  const others = spans.filter((other) => other !== span && mayClash(other, span));
  const ends = others.map((other) => other.end).filter((end) => end <= span.start + 1e-6);
  const starts = others.map((other) => other.start).filter((start) => start >= span.end - 1e-6);
  return [Math.max(player.start, ...ends), Math.min(player.end, ...starts)];
}

/** @param {Player} player @param {PointerEvent} event */
function timeAt({ id, start, end }, { clientX }) {
  const box = byId(`${id}-lanes`).getBoundingClientRect();
  return start + (end - start) * Math.min(Math.max((clientX - box.left) / box.width, 0), 1);
}

/** @param {Player} player @param {PointerEvent} pressed @param {(time: number) => void} moved @param {() => void} [begins] */
function drag(player, pressed, moved, begins) {
  const released = new AbortController();
  let dragging = false;
  const follow = (/** @type {PointerEvent} */ event) => {
    if (!dragging && Math.abs(event.clientX - pressed.clientX) < DRAG_PIXELS) return;
    if (!dragging) begins?.();
    dragging = true;
    moved(timeAt(player, event));
    render();
  };
  player.play(false);
  addEventListener("pointermove", follow, { signal: released.signal });
  for (const type of ["pointerup", "pointercancel"])
    addEventListener(type, () => released.abort(), { signal: released.signal });
}
