// What lies over the live picture. It is meant to be read from two metres away.

import { h } from "./dom.js";
import { highest } from "./live.js";
import { command } from "./server.js";
import { performerBar, sourceTrouble } from "./source.js";
import { NONE, page, view } from "./state.js";
import { bar, icon, key, name, tint } from "./widgets.js";

/** An event stays up this long after its end. */
const LINGER_SECONDS = 1.5;

export function overlay() {
  if (view.source.status !== "running") return [sourceTrouble()];
  return [
    view.prompt ? prompt(view.prompt) : banners(),
    h(
      "div.foot",
      {},
      outOfView(),
      view.prompt ? h("p.advice", {}, view.prompt.note || view.prompt.advice) : performerBar(),
    ),
  ];
}

/** @param {TakePrompt} take */
function prompt({ label, number, takes, recording, remaining, seconds }) {
  return h(
    "div.prompt",
    { key: "prompt", class: recording && "recording", style: tint(label) },
    h(
      "div.heading",
      {},
      h("strong", {}, name(label === NONE ? "No gesture" : label)),
      takes > 1 && h("span", {}, `take ${number} of ${takes}`),
    ),
    h("div.signal", { role: "timer" }, recording ? "Go" : Math.max(Math.ceil(remaining), 1)),
    recording && bar(1 - remaining / seconds),
    h("button.stop", { onclick: () => command("StopRecording") }, "Stop", key("Esc")),
  );
}

function banners() {
  const now = page.frame?.now ?? 0;
  const recent = view.events.filter((event) => event.end === null || now - event.end < LINGER_SECONDS);
  const newestOfEachPart = new Map(recent.map((event) => [event.part, event]));
  return h(
    "div.banners",
    { key: "banners", "aria-live": "polite" },
    [...newestOfEachPart.values()].map(({ key, label, part, end }) => {
      const count = highest("counts", label);
      return h(
        "div.banner",
        { key, class: end !== null && "ended", style: tint(label) },
        name(label),
        count > 1 && h("span", {}, `×${count}`),
        part && h("small", {}, part.replace("_", " ").replace(/^hands/, "both hands")),
      );
    }),
  );
}

function outOfView() {
  const { needs_legs, origin } = view.model;
  const parts = page.hidden.filter((part) => part !== "legs" || (origin === "own" && needs_legs.length));
  if (!parts.length) return null;
  const nobody = view.source.track === "hands" ? "No hand is in view" : "Nobody is in view";
  const text = parts.includes("body") ? nobody : `Out of view: ${parts.join(", ")}`;
  const reason = parts.includes("legs") && h("small", {}, `needed for ${needs_legs.join(", ")}`);
  return h("div.sign", { key: "sign" }, icon("warning"), text, reason);
}
