// The bar at the top: tabs, the model's state, and undo.

import { h } from "./dom.js";
import { showShortcuts, undoLast } from "./keyboard.js";
import { editedLabels } from "./review.js";
import { page, view } from "./state.js";
import { TABS } from "./tabs.js";
import { bar, counted, icon, iconButton, name } from "./widgets.js";

export function header() {
  const links = Object.entries(TABS).map(([id, { title }]) =>
    h("a", { href: `#${id}`, "aria-current": id === page.tab ? "page" : null }, title),
  );
  const last = page.tab === "review" && editedLabels() ? "the last edit" : view.folder.undo;
  return [
    h(
      "div.brand",
      { title: view.folder.path },
      h("img", { src: "icon.svg", alt: "" }),
      h("strong", {}, "streamsig"),
      name(view.folder.name),
    ),
    h("nav", {}, links),
    h(
      "div.tools",
      {},
      modelState(),
      h(
        "button.quiet.square",
        {
          disabled: !last,
          title: last ? `Undo: ${last}` : "Nothing to undo",
          "aria-label": "Undo",
          onclick: undoLast,
        },
        icon("undo"),
      ),
      iconButton("keys", "Keyboard shortcuts", showShortcuts),
    ),
  ];
}

function modelState() {
  const { origin, labels, training, refining, error } = view.model;
  const state = (
    /** @type {string} */ kind,
    /** @type {string} */ text,
    /** @type {Node | null} */ more = null,
  ) => h(`div.state.${kind}`, { id: "model-state" }, more ?? h("i.dot"), text);
  if (training !== null) return state("busy", refining ? "Refining" : "Learning", bar(training));
  if (error) return state("failed", "Training failed");
  if (origin === "own") return state("ready", `Knows ${counted(labels.length, "gesture")}`);
  return state("idle", origin === "starter" ? "Starter model" : "No model");
}
