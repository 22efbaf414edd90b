// A take in small: its furthest pose with the path that led there. It plays under the pointer.

import { h } from "./dom.js";
import { drawScene } from "./figure.js";
import { frameAt, loadPlayback, posesAt } from "./playback.js";
import { colourOf } from "./state.js";

const FIGURE = "#8492a6";

/** @param {{name: string, version?: string}} take @param {string} label */
export function thumbnail({ name, version = "" }, label) {
  const colour = colourOf(label);
  return h("take-thumbnail", { key: `${name} ${version} ${colour}`, name, colour });
}

/** The seen places of the joint that strays furthest from where it is first seen, and the frame in which it does.
 * @param {Playback} playback */
function widestPath({ times, points, people, skeleton }) {
  const joints = people * skeleton.joints;
  let widest = { path: /** @type {{frame: number, place: number[]}[]} */ ([]), furthest: 0, reach: -1 };
  for (let joint = 0; joint < joints; joint++) {
    const path = times
      .map((_, frame) => ({
        frame,
        place: [0, 1].map((axis) => points[2 * (frame * joints + joint) + axis]),
      }))
      .filter(({ place }) => !Number.isNaN(place[0]));
    for (const { frame, place } of path) {
      const reach = Math.hypot(place[0] - path[0].place[0], place[1] - path[0].place[1]);
      if (reach > widest.reach) widest = { path, furthest: frame, reach };
    }
  }
  return widest;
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
    const { times } = playback;
    const { path, furthest } = widestPath(playback);
    const draw = (/** @type {number} */ frame, /** @type {number} */ until) =>
      drawScene(this.#canvas, {
        ...playback,
        people: posesAt(playback, frame).map((pose) => ({ pose, colour: FIGURE })),
        trail: {
          points: path.filter((step) => step.frame < until).flatMap((step) => step.place),
          colour: String(this.getAttribute("colour")),
        },
      });
    const play = (/** @type {number} */ began) => {
      if (!this.matches(":hover")) return draw(furthest, times.length);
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
