// Choosing where poses come from, and what to track.

import { h } from "./dom.js";
import { command } from "./server.js";
import { view } from "./state.js";
import { icon, name, segments, select } from "./widgets.js";

/** @type {[string, string][]} */
const TRACKS = [
  ["body", "Body"],
  ["hands", "Hands"],
  ["body+hands", "Both"],
];
const CHIPS = 6;

/** @param {string} id */
function choose(id, track = view.source.track) {
  return command("ChooseSource", { id, track });
}

export function sourceBar() {
  const { id, choices, track, has_tracks } = view.source;
  return h(
    "div.row.wrap",
    { key: "source" },
    h("span.dim", {}, "Source"),
    select(
      "Source",
      choices.map((choice) => [choice.id, choice.name]),
      id,
      (value) => choose(value),
    ),
    h("span.grow"),
    has_tracks && [
      h("span.dim", {}, "Track"),
      segments("Track", TRACKS, track, (value) => choose(id, value)),
    ],
  );
}

/** What stands in place of the picture while there is none. */
export function sourceTrouble() {
  const { id, choices, status, error } = view.source;
  const title = choices.find((choice) => choice.id === id)?.name ?? id;
  if (status === "starting") {
    return h(
      "div.message",
      { key: status },
      h("div.spinner"),
      h("h2", {}, id.includes("://") ? `Listening to ${title}` : `${title} is starting`),
      h("p", {}, id.includes("://") ? "No poses have come yet." : "The first start takes longer."),
    );
  }
  const heading = {
    failed: `${title} is not available`,
    ended: `${title} has ended`,
    silent: `${title} is silent`,
    running: "",
  };
  return h(
    "div.message",
    { key: "trouble", role: "alert" },
    icon(status === "ended" ? "film" : "warning"),
    h("h2", {}, heading[status]),
    error && h("p", {}, error.replace(/ Without a camera, .*/, "")),
    h(
      "div.row.wrap",
      {},
      h("button", { onclick: () => choose(id) }, status === "ended" ? "Play it again" : "Try again"),
      choices
        .filter((choice) => choice.id !== id)
        .map((choice) =>
          h(
            "button",
            { class: choice.id === "demo" && "primary", onclick: () => choose(choice.id) },
            choice.name,
          ),
        ),
      h("a.button", { href: "#review" }, "Label a video"),
    ),
  );
}

/** The model's own gestures come first. */
export function performerBar() {
  const { actions } = view.source;
  if (!actions.length) return null;
  const first = [
    ...new Set([...view.model.labels.filter((label) => actions.includes(label)), ...actions]),
  ].slice(0, CHIPS);
  const others = actions.filter((action) => !first.includes(action));
  const act = (/** @type {string} */ label) => command("Act", { label });
  const more = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    act(target.value);
    target.value = "";
  };
  return h(
    "div.performer",
    { key: "performer", role: "group", "aria-label": "Ask the performer" },
    h("span.dim", {}, "Ask for"),
    first.map((label) => h("button.chip", { key: label, onclick: () => act(label) }, name(label))),
    others.length > 0 &&
      h(
        "select.chip",
        { "aria-label": "Other actions", onchange: more },
        h("option", { value: "" }, "more"),
        others.map((label) => h("option", { key: label, value: label }, label)),
      ),
  );
}
