// Teach: gestures and their takes.

import { byId, h } from "./dom.js";
import { command, undoable } from "./server.js";
import { sourceBar } from "./source.js";
import { NONE, render, rendering, view } from "./state.js";
import { openTake } from "./take.js";
import { thumbnail } from "./thumbnail.js";
import { counted, icon, iconButton, key, name, note, select, tint, toggle } from "./widgets.js";

const ENOUGH_TAKES = 3;
const GRADES = {
  empty: "No takes",
  untrained: "Not trained yet",
  weak: "Needs work",
  fair: "Works",
  good: "Works well",
};

/** How takes are recorded. */
export const recording = { seconds: 3, rest: 8, countdown: 3, sound: true };
let selected = /** @type {string | null} */ (null);
let renaming = false;

/** @type {Tab} */
export const teach = {
  title: "Teach",
  shortcut: "t",
  below: () => [sourceBar()],
  panel: () => [
    !view.gestures.length && welcome(),
    adder(),
    !view.gestures.length &&
      view.model.origin === "starter" &&
      h(
        "p.dim",
        { key: "starter" },
        `Until then the starter model runs. It knows ${view.model.labels.join(", ")}.`,
      ),
    view.source.mismatch !== null && note(view.source.mismatch),
    ...view.gestures.map(gestureCard),
    labels().includes(NONE) && counterExamples(),
    ...view.folder.problems.slice(0, 5).map((problem) => note(problem)),
  ],
  key(event) {
    const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    const label = current();
    if (step && label) choose(labels()[labels().indexOf(label) + step] ?? label);
    else if (event.key === "a") byId("new-gesture").focus();
    else if (["r", " "].includes(event.key) && label) record(label);
    else if (event.key === "F2" && label && label !== NONE) beginRenaming();
    else return false;
    return true;
  },
};

function labels() {
  const gestures = view.gestures.map((gesture) => gesture.label);
  return gestures.length || view.counter_examples.length ? [...gestures, NONE] : [];
}

function current() {
  return labels().find((label) => label === selected) ?? labels().at(0);
}

/** @param {string} label */
function choose(label) {
  [selected, renaming] = [label, false];
  render();
  requestAnimationFrame(() => document.querySelector(".card.open")?.scrollIntoView({ block: "nearest" }));
}

/** @param {string} label */
function takesToRecord(label) {
  return Math.max(
    ENOUGH_TAKES - (view.gestures.find((gesture) => gesture.label === label)?.examples ?? ENOUGH_TAKES),
    1,
  );
}

/** @param {string} label */
function record(label) {
  const seconds = label === NONE ? recording.rest : recording.seconds;
  if (!view.prompt)
    command("Record", { label, takes: takesToRecord(label), seconds, countdown: recording.countdown });
  byId("stage").scrollIntoView({ block: "nearest" });
}

function welcome() {
  return h(
    "div.welcome",
    { key: "welcome" },
    h("h1", {}, "Teach it a gesture in a minute"),
    h(
      "ol",
      {},
      h("li", {}, h("strong", {}, "Name it"), " in the field below."),
      h("li", {}, h("strong", {}, "Do it three times"), ", each after a countdown."),
      h("li", {}, h("strong", {}, "Try it."), " It has learnt a few seconds later."),
    ),
  );
}

function adder() {
  const add = async (/** @type {string} */ text) => {
    const label = await command("AddGesture", { name: text });
    if (label === undefined) return;
    const field = /** @type {HTMLInputElement} */ (byId("new-gesture"));
    field.value = "";
    field.blur();
    choose(label);
  };
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    add(/** @type {HTMLInputElement} */ (byId("new-gesture")).value);
  };
  const { actions } = view.source;
  const unused = actions.filter((action) => !labels().includes(action));
  const placeholder = view.gestures.length
    ? "Another gesture"
    : `Its name, such as ${unused[0] ?? "swipe_left"}`;
  return h(
    "form.row",
    { key: "adder", onsubmit },
    h("input.grow", {
      id: "new-gesture",
      "aria-label": "Name of a new gesture",
      placeholder,
      autocomplete: "off",
      list: "known-actions",
    }),
    h(
      "datalist",
      { id: "known-actions" },
      unused.map((value) => h("option", { value })),
    ),
    h("button", { class: !view.gestures.length && "primary" }, icon("plus"), "Add"),
  );
}

/** @param {Gesture} gesture */
function gestureCard({ label, takes, examples, grade, forecast, advice }) {
  const { actions } = view.source;
  const spans = examples - takes.length;
  const verdict = grade === "untrained" && view.model.training !== null ? "Learning" : GRADES[grade];
  return card(
    label,
    label,
    [
      h("span.dim.small", {}, examples > 0 && counted(examples, spans ? "example" : "take")),
      h(`span.grade.${grade}`, {}, verdict),
    ],
    () => [
      forecast &&
        h(
          "p.forecast",
          {
            key: "forecast",
            title: "Going by varied performances of held-out takes, and by an hour of everyday motion.",
          },
          forecast,
        ),
      advice.map((line) => h("p.advice", { key: line }, line)),
      actions.length > 0 &&
        !actions.includes(label) &&
        note(
          "The performer does not know this one, and will only rest. Name it as one that it can be asked for.",
        ),
      takeGrid(takes, label),
      spans > 0 && h("p.dim.small", { key: "spans" }, `${counted(spans, "span")} labelled under Review.`),
      recordRow(label, [
        iconButton("pen", "Rename", beginRenaming),
        iconButton("bin", "Delete the gesture", () =>
          undoable("DeleteGesture", { label }, `Deleted ${label}.`),
        ),
      ]),
    ],
  );
}

function counterExamples() {
  const takes = view.counter_examples;
  return card(
    NONE,
    "Counter-examples",
    [h("span.dim.small", {}, takes.length ? counted(takes.length, "take") : "optional")],
    () => [
      h(
        "p.advice",
        {},
        "Record what must not raise an event: shift about, talk, drink, reach for the keyboard.",
      ),
      takeGrid(takes, NONE),
      recordRow(NONE, []),
    ],
  );
}

/** @param {string} label @param {string} title @param {Node[]} facts @param {() => import("./dom.js").Children[]} body */
function card(label, title, facts, body) {
  const open = label === current();
  const head = h(
    "button.head",
    { "aria-expanded": open, onclick: () => choose(label) },
    h("i.dot"),
    name(title),
    facts,
  );
  return h(
    "section.card.gesture",
    { key: `card ${label}`, class: open && "open", style: tint(label), "aria-label": title },
    open && renaming ? renamer(label) : head,
    open && h("div.body", {}, ...body()),
  );
}

function beginRenaming() {
  renaming = true;
  render();
  requestAnimationFrame(() => /** @type {HTMLInputElement} */ (byId("new-name")).select());
}

/** @param {string} label */
function renamer(label) {
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const renamed = await command("RenameGesture", {
      label,
      name: /** @type {HTMLInputElement} */ (byId("new-name")).value,
    });
    if (renamed !== undefined) choose(renamed);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key !== "Escape" || choose(label);
  return h(
    "form.head",
    { onsubmit, onkeydown },
    h("input.grow", { id: "new-name", "aria-label": "New name", value: label, autocomplete: "off" }),
    h("button", {}, "Rename"),
  );
}

/** @param {Take[]} takes @param {string} label */
function takeGrid(takes, label) {
  const tiles = takes.map((take) =>
    h(
      "button.take",
      {
        key: take.name,
        title: take.name,
        "aria-label": `Replay ${take.name}`,
        onclick: () => openTake(take, label),
      },
      take.video ? icon("film") : thumbnail(take, label),
      take.looks_like
        ? h("span.left-out", {}, "left out")
        : h("span", {}, take.video ? "video" : `${take.seconds.toFixed(1)} s`),
    ),
  );
  return tiles.length > 0 && h("div.takes", { key: "takes" }, tiles);
}

/** @param {string} label @param {Node[]} tools */
function recordRow(label, tools) {
  /** @param {string} title @param {"seconds" | "rest" | "countdown"} field @param {number[]} values */
  const seconds = (title, field, values) =>
    h(
      "label",
      {},
      title,
      select(
        title,
        values.map((value) => [String(value), `${value} s`]),
        String(recording[field]),
        (value) => Object.assign(recording, { [field]: Number(value) }),
      ),
    );
  const disabled = view.prompt !== null || view.source.status !== "running";
  return [
    h(
      "div.row",
      { key: "record" },
      h(
        "button.primary",
        { disabled, onclick: () => record(label) },
        h("i.record"),
        `Record ${counted(takesToRecord(label), "take")}`,
        key("R"),
      ),
      h("span.grow"),
      tools,
    ),
    h(
      "div.row.wrap.options",
      { key: "options" },
      label === NONE
        ? seconds("Length", "rest", [3, 8, 15, 30, 60])
        : seconds("Length", "seconds", [1, 2, 3, 5, 8, 12]),
      seconds("Countdown", "countdown", [1, 3, 5, 10]),
      toggle(
        "Sound",
        recording.sound,
        rendering((sound) => Object.assign(recording, { sound })),
      ),
    ),
  ];
}
