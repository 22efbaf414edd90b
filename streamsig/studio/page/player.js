// Playing a take, a recording or a video with its skeletons.

import { h } from "./dom.js";
import { drawScene } from "./figure.js";
import { frameAt, greatestMove, loadPlayback, posesAt } from "./playback.js";
import { request } from "./server.js";
import { colourOf, IDLE, render, view } from "./state.js";
import { bar, icon, iconButton } from "./widgets.js";

const MOTION_POINTS = 1500;
let made = 0;

export class Player {
  id = `player-${made++}`;
  time = 0;
  playing = false;
  error = "";
  /** @type {Playback | null} */
  playback = null;
  /** The outline of how much moves over time, in a box of 1 by 1. */
  motion = "";
  /** What colours the skeleton, or with `loops`, what is played over and over. @type {() => Span[]} */
  spans = () => [];
  loops = false;
  /** @type {HTMLVideoElement | null} */
  #film = null;
  #closed = new AbortController();
  #painted = "";

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.ready = this.#load()
      .catch((error) => {
        this.error = error.message;
      })
      .finally(render);
  }

  get start() {
    return this.playback?.times[0] ?? 0;
  }

  get end() {
    return this.playback?.times.at(-1) ?? 1;
  }

  close() {
    this.#closed.abort();
    this.#film?.pause();
    URL.revokeObjectURL(this.#film?.src ?? "");
  }

  /** @param {number} time */
  seek(time) {
    this.time = Math.min(Math.max(time, this.start), this.end);
    if (this.#film) this.#film.currentTime = this.time - this.start + 1e-3;
  }

  /** @param {boolean} playing */
  play(playing = !this.playing) {
    if (playing && this.time >= this.end) this.seek(this.start);
    this.playing = playing;
    if (playing) this.#film?.play().catch(() => {});
    else this.#film?.pause();
    render();
  }

  /** Space plays; arrows step by a frame, or with Shift by a second. @param {KeyboardEvent} event */
  key({ key, shiftKey }) {
    const direction = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    if (!this.playback || !(direction || key === " ")) return false;
    this.play(!direction && !this.playing);
    const next = this.playback.times[frameAt(this.playback, this.time) + direction] ?? this.time;
    if (direction) this.seek(shiftKey ? this.time + direction : next);
    return true;
  }

  screen() {
    const share = Object.hasOwn(view.opening, this.name) ? view.opening[this.name] : null;
    const waiting =
      share === null
        ? [h("div.spinner")]
        : [
            h("h2", {}, "Finding the poses"),
            bar(share),
            h("p", {}, `${Math.round(100 * share)}% of ${this.name}`),
          ];
    const message = this.error
      ? [icon("warning"), h("h2", {}, "This cannot be opened"), h("p", {}, this.error)]
      : waiting;
    return h(
      "div.screen",
      { key: this.id },
      this.playback
        ? h("canvas", { id: this.id, role: "img", "aria-label": this.name, onclick: () => this.play() })
        : h("div.message", {}, message),
    );
  }

  controls() {
    return [
      iconButton(this.playing ? "pause" : "play", this.playing ? "Pause" : "Play", () => this.play()),
      h("span.clock", { id: `${this.id}-clock` }),
    ];
  }

  async #load() {
    const { signal } = this.#closed;
    const playback = await loadPlayback({ name: this.name }, signal);
    if (playback.has_film) {
      const film = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
      film.src = URL.createObjectURL(await (await request("film", { name: this.name }, { signal })).blob());
      film.onloadeddata = film.onseeked = () => {
        this.#painted = "";
      };
      this.#film = film;
    }
    this.playback = playback;
    this.motion = motionOutline(playback);
    this.seek(this.start);
    requestAnimationFrame((now) => this.#advance(now, now));
  }

  /** @param {number} before @param {number} now */
  #advance(before, now) {
    if (this.#closed.signal.aborted) return;
    if (this.playing) {
      this.time = this.#film
        ? this.start + this.#film.currentTime
        : this.time + Math.min(now - before, 200) / 1000;
      const { start, end } = (this.loops && this.spans()[0]) || this;
      if (this.time >= end || this.#film?.ended) {
        if (!this.loops) this.play(false);
        else if (this.#film) this.play(true);
        this.seek(this.loops ? start : end);
      }
    }
    this.#paint();
    requestAnimationFrame((next) => this.#advance(now, next));
  }

  #paint() {
    const [canvas, clock, playhead] = ["", "-clock", "-playhead"].map((part) =>
      document.getElementById(this.id + part),
    );
    if (!(canvas instanceof HTMLCanvasElement && this.playback && clock && playhead)) return;
    const span = this.spans().find(({ start, end }) => start <= this.time && this.time <= end);
    const colour = span ? colourOf(span.label) : IDLE;
    const state = [
      this.time,
      colour,
      canvas.clientWidth,
      canvas.clientHeight,
      playhead.parentElement?.clientWidth,
      clock.dataset.time === undefined,
    ].join();
    if (state === this.#painted) return;
    this.#painted = state;
    const people = posesAt(this.playback, frameAt(this.playback, this.time)).map((pose) => ({
      pose,
      colour,
    }));
    drawScene(canvas, { ...this.playback, people, picture: this.#film });
    clock.dataset.time = `${clockTime(this.time - this.start)} / ${clockTime(this.end - this.start)}`;
    playhead.style.left = `${(100 * (this.time - this.start)) / (this.end - this.start)}%`;
    const strip = /** @type {HTMLElement} */ (playhead.closest(".timeline"));
    const shown = playhead.offsetLeft - strip.scrollLeft;
    if (shown < 0 || shown > strip.clientWidth)
      strip.scrollLeft = playhead.offsetLeft - strip.clientWidth / 4;
  }
}

/** @param {number} seconds */
export function clockTime(seconds) {
  const tenths = Math.round(10 * seconds);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** @param {Playback} playback */
function motionOutline(playback) {
  const { times } = playback;
  const step = Math.max(Math.ceil(times.length / MOTION_POINTS), 2);
  const frames = [...times.keys()].filter((frame) => frame % step === 0);
  const moves = frames.map((frame) =>
    greatestMove(playback, Math.max(frame - step, 0), Math.min(frame + step, times.length - 1)),
  );
  const most = moves.toSorted((a, b) => a - b)[Math.floor(0.98 * moves.length)] || 1;
  const place = (/** @type {number} */ frame) =>
    (times[frame] - times[0]) / (Number(times.at(-1)) - times[0] || 1);
  return `M0 1${frames.map((frame, index) => `L${place(frame)} ${1 - 0.9 * Math.min(moves[index] / most, 1)}`).join("")}L1 1z`;
}
