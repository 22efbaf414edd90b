// Shortcuts, and the list of them.

import { openDialog, shownDialog } from "./dialog.js";
import { h } from "./dom.js";
import { editedLabels } from "./review.js";
import { command, undo } from "./server.js";
import { page, render, view } from "./state.js";
import { TABS } from "./tabs.js";

const SHORTCUTS = {
  Anywhere: [
    ["T Y V C", "The four screens"],
    ["Ctrl+Z", "Undo"],
    ["?", "This list"],
  ],
  Teach: [
    ["A", "Add a gesture"],
    ["↑ ↓", "Choose a gesture"],
    ["R", "Record it"],
    ["Esc", "Stop recording"],
    ["F2", "Rename it"],
  ],
  Try: [
    ["← →", "Choose an event"],
    ["N", "That was nothing"],
    ["1…9", "That was this gesture"],
    ["⇧1…9", "This one was missed"],
  ],
  "Review and takes": [
    ["Space", "Play or pause"],
    ["← →", "A frame; with ⇧, a second"],
    ["I O", "A span starts, ends here"],
    ["↑ ↓", "Choose a span"],
    ["1…9", "Label it"],
    ["Del", "Remove it"],
    ["S", "Save"],
  ],
};

export function showShortcuts() {
  const groups = () =>
    Object.entries(SHORTCUTS).map(([title, rows]) =>
      h(
        "section",
        {},
        h("h3", {}, title),
        h(
          "dl",
          {},
          rows.flatMap(([keys, effect]) => [
            h(
              "dt",
              {},
              keys.split(" ").map((key) => h("kbd", {}, key)),
            ),
            h("dd", {}, effect),
          ]),
        ),
      ),
    );
  openDialog({ title: "Keyboard shortcuts", body: () => [h("div.shortcuts", {}, groups())] });
}

export function undoLast() {
  const editing = page.tab === "review" && editedLabels();
  if (editing) editing.undo();
  else undo();
  render();
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.key === "Escape" && target.matches("input")) target.blur();
  const typing = target.matches("select, input:not([type=checkbox], [type=range])");
  const pressing =
    [" ", "Enter"].includes(event.key) && target.matches(":is(button, input, a):focus-visible");
  const sliding = event.key.startsWith("Arrow") && target.matches("[type=range], pre");
  if (typing || pressing || sliding || !page.connected || event.altKey || isPressedByGestures(event)) return;
  if (event.repeat && !event.key.startsWith("Arrow")) return;
  if (handle(event)) {
    event.preventDefault();
    render();
  }
}

/** A key that gestures press is no shortcut, or they would correct and record while the studio is in front.
 * @param {KeyboardEvent} event */
function isPressedByGestures({ key }) {
  const { on, setting } = view.outputs.keys;
  const name = { " ": "space", Escape: "esc" }[key] ?? key.replace("Arrow", "").toLowerCase();
  return on && Object.values(setting).some((chord) => chord.toLowerCase().split("+").at(-1) === name);
}

/** @param {KeyboardEvent} event */
function handle(event) {
  const dialog = shownDialog();
  if (event.ctrlKey || event.metaKey) {
    if (event.key !== "z" || dialog) return false;
    undoLast();
  } else if (dialog) return dialog.key?.(event) ?? false;
  else if (event.key === "Escape" && view.prompt) command("StopRecording");
  else if (event.key === "?") showShortcuts();
  else {
    const tab = Object.entries(TABS).find(([, { shortcut }]) => shortcut === event.key);
    if (!tab) return TABS[page.tab].key?.(event) ?? false;
    location.hash = tab[0];
  }
  return true;
}
