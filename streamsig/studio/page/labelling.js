// The labels of one recording while they are edited. What is not saved yet outlasts a reload.

import { Player } from "./player.js";
import { request, undoable } from "./server.js";
import { render, view } from "./state.js";
import { mayClash, move, room, SHORTEST_SPAN } from "./timeline.js";
import { toast } from "./toasts.js";

export class Labelling {
  /** @type {Span[]} */
  spans = [];
  /** @type {Span | null} */
  selected = null;
  /** @type {Span[]} */
  detected = [];
  /** Why there are no detected events. */
  silence = "";
  /** What the next span is called. */
  label = "";
  zoom = 1;
  /** What was looked for in its pictures. */
  track = view.source.track;
  /** @type {string[]} */
  #earlier = [];
  /** The spans on disk, as JSON; null if there is no label file. @type {string | null} */
  #saved = null;
  #loaded = false;
  #asked = { model: -1, file: "" };

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.player = new Player(name);
    this.player.spans = () => this.spans;
  }

  get isChanged() {
    return this.#loaded && JSON.stringify(this.spans) !== (this.#saved ?? "[]");
  }

  /** A recording without spans can be saved too: all of it is then a counter-example. */
  get canSave() {
    return this.#loaded && (this.isChanged || this.#saved === null);
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /** Follow the model and the label file, and keep the draft. @param {string} version the file's */
  sync(version) {
    if (!this.player.playback) return;
    if (this.#asked.model !== view.model.version) this.#detect();
    if (this.#asked.file !== version) this.#read();
    this.#asked = { model: view.model.version, file: version };
    if (this.isChanged) sessionStorage.setItem(this.#draftKey, JSON.stringify(this.spans));
    else if (this.#loaded) sessionStorage.removeItem(this.#draftKey);
  }

  willChange = () => {
    this.#earlier.push(JSON.stringify(this.spans));
  };

  select = (/** @type {Span} */ span) => {
    [this.selected, this.label] = [span, span.label];
  };

  create = (/** @type {number} */ start, /** @type {number} */ end) => {
    const label = this.label || view.gestures[0]?.label;
    if (!label) {
      toast("Name a gesture first, in the field below the timeline.", { failed: true });
      return null;
    }
    this.willChange();
    this.spans.push({ start, end, label });
    this.select(/** @type {Span} */ (this.spans.at(-1)));
    return this.selected;
  };

  /** Give the selected span this label, and those that are drawn next. @param {string} label */
  choose(label) {
    this.label = label;
    if (!this.selected || this.selected.label === label) return;
    this.willChange();
    this.selected.label = label;
  }

  /** Detected events become spans, where there is none yet. @param {Span[]} events */
  accept(events) {
    const overlap = (/** @type {Span} */ a, /** @type {Span} */ b) =>
      Math.min(a.end, b.end) > Math.max(a.start, b.start) + 1e-3 && mayClash(a, b);
    this.willChange();
    for (const event of events) {
      const there = this.spans.find((span) => overlap(span, event));
      if (!there) this.spans.push({ ...event });
      this.select(there ?? /** @type {Span} */ (this.spans.at(-1)));
    }
    if (events.length > 1) this.selected = null;
  }

  /** Put an end of the selected span at the playhead. A start outside that span begins a new one.
   * @param {"start" | "end"} edge */
  mark(edge) {
    const { time } = this.player;
    const here = this.spans.find((span) => span.start <= time && time < span.end);
    const span = here ?? (edge === "end" ? this.selected : null);
    if (span) {
      this.willChange();
      this.select(span);
      move(this.player, this.spans, span, edge, { ...span }, time - span[edge]);
    } else if (edge === "start" && time < this.player.end) {
      const begun = this.create(time, time);
      if (begun) begun.end = Math.min(time + SHORTEST_SPAN, room(this.player, this.spans, begun)[1]);
    }
  }

  /** @param {number} step */
  selectNext(step) {
    const ordered = this.spans.toSorted((a, b) => step * (a.start - b.start));
    const from = this.selected?.start ?? this.player.time - step * 1e-3;
    const next = ordered.find((span) => step * (span.start - from) > 0);
    if (!next) return;
    this.select(next);
    this.player.seek(next.start);
  }

  remove() {
    if (!this.selected) return;
    this.willChange();
    [this.spans, this.selected] = [this.spans.filter((span) => span !== this.selected), null];
  }

  undo() {
    [this.spans, this.selected] = [JSON.parse(this.#earlier.pop() ?? "[]"), null];
  }

  async save() {
    if (!this.canSave) return;
    const [spans, done] = [
      JSON.stringify(this.spans),
      this.spans.length ? "Saved the labels." : "Saved: no gesture is in this recording.",
    ];
    if ((await undoable("SaveLabels", { name: this.name, spans: this.spans }, done)) === undefined) return;
    [this.#saved, this.#earlier] = [spans, []];
    sessionStorage.removeItem(this.#draftKey);
    this.#read();
  }

  get #draftKey() {
    return `labels ${view.folder.path}/${this.name}`;
  }

  async #read() {
    const spans = await this.#ask("labels").catch((error) => toast(error.message, { failed: true }));
    if (spans === undefined) return;
    this.#saved = spans && JSON.stringify(spans);
    const shown = sessionStorage.getItem(this.#draftKey) ?? this.#saved ?? "[]";
    if (shown !== JSON.stringify(this.spans)) [this.spans, this.selected] = [JSON.parse(shown), null];
    this.#loaded = true;
    render();
  }

  async #detect() {
    this.silence = "Looking for events";
    try {
      this.detected = await this.#ask("detected");
      this.silence = "The model finds no event here";
    } catch (error) {
      [this.detected, this.silence] = [[], /** @type {Error} */ (error).message];
    }
    render();
  }

  /** @param {string} path */
  async #ask(path) {
    return (await request(path, { name: this.name })).json();
  }
}
