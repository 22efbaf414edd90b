// A take in small: its furthest pose with the path that led there. It plays under the pointer.

import { h } from "./dom.js";
import { drawScene } from "./figure.js";
import { frameAt, greatestMove, loadPlayback, posesAt } from "./playback.js";
import { colourOf } from "./state.js";

const FIGURE = "#8492a6";

/** @param {{name: string, version?: string}} take @param {string} label */
export function thumbnail({ name, version = "" }, label) {
  const colour = colourOf(label);
  return h("take-thumbnail", { key: `${name} ${version} ${colour}`, name, colour });
}

const nearView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearView.unobserve(target);
    /** @type {TakeThumbnail} */ (target).load().catch(() => {});
  }
});

class TakeThumbnail extends HTMLElement {
  #canvas = document.createElement("canvas");

  connectedCallback() {
    if (this.shadowRoot) return;
    this.#canvas.style.cssText = "display: block; width: 100%; height: 100%";
    this.attachShadow({ mode: "open" }).append(this.#canvas);
    nearView.observe(this);
  }

  disconnectedCallback() {
    nearView.unobserve(this);
  }

  async load() {
    const playback = await loadPlayback({ name: String(this.getAttribute("name")) });
    const { times, points, people, skeleton } = playback;
    const seen = Math.max(
      times.findIndex((_, frame) => posesAt(playback, frame).some((pose) => pose.some(Number.isFinite))),
      0,
    );
    const moves = times.map((_, frame) => ({ frame, ...greatestMove(playback, seen, frame) }));
    const far = moves.reduce((a, b) => (b.distance > a.distance ? b : a), moves[seen]);
    const path = times.flatMap((_, frame) => {
      const first = 2 * (frame * people * skeleton.joints + far.joint);
      return [points[first], points[first + 1]];
    });
    const draw = (/** @type {number} */ frame, /** @type {number} */ until) =>
      drawScene(this.#canvas, {
        ...playback,
        people: posesAt(playback, frame).map((pose) => ({ pose, colour: FIGURE })),
        trail: { points: path.slice(0, 2 * until), colour: String(this.getAttribute("colour")) },
      });
    const play = (/** @type {number} */ began) => {
      if (!this.matches(":hover")) return draw(far.frame, times.length);
      const frame = frameAt(
        playback,
        times[0] + (((performance.now() - began) / 1000) % (Number(times.at(-1)) - times[0])),
      );
      draw(frame, frame + 1);
      requestAnimationFrame(() => play(began));
    };
    this.onpointerenter = () => play(performance.now());
    play(performance.now());
  }
}

customElements.define("take-thumbnail", TakeThumbnail);
