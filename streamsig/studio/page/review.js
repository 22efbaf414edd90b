// Review: labelling videos and recordings.

import { byId, h } from "./dom.js";
import { Labelling } from "./labelling.js";
import { clockTime } from "./player.js";
import { command, request, undoable } from "./server.js";
import { render, rendering, view } from "./state.js";
import { editableLane, spanStyle, timeline } from "./timeline.js";
import { toast } from "./toasts.js";
import { counted, digitIndex, icon, iconButton, key, labelChip, name, tint } from "./widgets.js";

const OPEN_KEY = "reviewing";
const MAX_ZOOM = 256;
let open = /** @type {Labelling | null} */ (null);
let uploading = "";

/** @type {Tab} */
export const review = {
  title: "Review",
  shortcut: "v",
  below() {
    const recording = view.recordings.find(({ name }) => name === sessionStorage.getItem(OPEN_KEY));
    if (open?.name !== recording?.name || open?.track !== view.source.track) {
      open?.player.close();
      open = recording ? new Labelling(recording.name) : null;
    }
    if (!open || !recording) return [invitation()];
    open.sync(recording.version);
    return [open.player.screen(), ...(open.player.playback ? editor(open) : [])];
  },
  panel: () => [
    h("div.row", { key: "files" }, h("h2.grow", {}, "Recordings"), uploader()),
    !view.recordings.length &&
      h("p.dim", { key: "none" }, `Videos and recordings in ${view.folder.name} are listed here.`),
    ...view.recordings.map(listed),
    open?.player.playback != null && spanList(open),
  ],
  key(event) {
    const editing = open;
    if (!editing?.player.playback) return false;
    /** @type {Record<string, () => unknown>} */
    const keys = {
      i: () => editing.mark("start"),
      o: () => editing.mark("end"),
      s: () => editing.isChanged && editing.save(),
      ArrowDown: () => editing.selectNext(1),
      ArrowUp: () => editing.selectNext(-1),
      Delete: () => editing.remove(),
      Backspace: () => editing.remove(),
      Escape: () => Object.assign(editing, { selected: null }),
    };
    const label = labels(editing)[digitIndex(event)];
    if (label) editing.choose(label);
    else if (event.key in keys) keys[event.key]();
    else return editing.player.key(event);
    return true;
  },
};

/** The open recording, if it has edits to undo. */
export function editedLabels() {
  return open?.canUndo ? open : null;
}

export function pauseReview() {
  if (open?.player.playing) open.player.play(false);
}

/** @param {File | undefined} file */
export async function upload(file) {
  if (!file || uploading) return;
  location.hash = "review";
  uploading = file.name;
  render();
  try {
    if (file.size > view.folder.upload_limit)
      throw new Error(`${file.name} is larger than ${limit()}. Copy it into ${view.folder.path} yourself.`);
    sessionStorage.setItem(
      OPEN_KEY,
      await (await request("upload", { name: file.name }, { method: "POST", body: file })).json(),
    );
  } catch (error) {
    toast(/** @type {Error} */ (error).message, { failed: true });
  }
  uploading = "";
  render();
}

function limit() {
  return `${view.folder.upload_limit / 1e9} GB`;
}

function uploader() {
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    upload(target.files?.[0]);
    target.value = "";
  };
  return [
    h("input", { id: "file", type: "file", hidden: true, onchange }),
    h(
      "button",
      { disabled: uploading !== "", onclick: () => byId("file").click() },
      icon("upload"),
      uploading ? "Copying" : "Open a file",
    ),
  ];
}

function invitation() {
  const inviting = [
    icon("film"),
    h("h2", {}, "Label a video or a recording"),
    h("p", {}, "Drop one here. Mark where each gesture starts and ends, and the model learns from it."),
    h("button.primary", { onclick: () => byId("file").click() }, "Choose a file"),
    h(
      "p.small",
      {},
      `Up to ${limit()}. It is copied into ${view.folder.name}, and never leaves this computer.`,
    ),
  ];
  return h(
    "div.screen.inviting",
    { key: "invitation" },
    h("div.message", {}, uploading ? [h("div.spinner"), h("h2", {}, `Copying ${uploading}`)] : inviting),
  );
}

/** @param {Recording} recording */
function listed({ name: file, video, spans }) {
  const isOpen = file === open?.name;
  const saved = spans === null ? "not labelled" : counted(spans, "span");
  return h(
    "div.card.file",
    { key: `file ${file}`, class: isOpen && "open" },
    h(
      "button.head",
      {
        "aria-pressed": isOpen,
        title: file,
        onclick: rendering(() => sessionStorage.setItem(OPEN_KEY, file)),
      },
      icon(video ? "film" : "figure"),
      name(file),
      h("span.dim.small", {}, isOpen && open?.isChanged ? "not saved" : saved),
    ),
    iconButton("bin", `Delete ${file}`, () => undoable("Delete", { name: file }, `Deleted ${file}.`)),
  );
}

/** @param {Labelling} editing */
function labels(editing) {
  return [...new Set([...view.gestures, ...editing.spans].map(({ label }) => label))];
}

/** @param {Labelling} editing */
function editor(editing) {
  const { player, detected, selected } = editing;
  const events = detected.map((event) =>
    h(
      "button.span.detected",
      {
        style: spanStyle(player, event),
        title: `Detected: ${event.label}. Click to keep it.`,
        onclick: rendering(() => [editing.accept([event]), player.seek(event.start)]),
      },
      name(event.label),
    ),
  );
  const zoom = (/** @type {number} */ factor) =>
    rendering(() => Object.assign(editing, { zoom: Math.min(Math.max(editing.zoom * factor, 1), MAX_ZOOM) }));
  const chosen = selected?.label ?? (editing.label || view.gestures[0]?.label);
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const field = /** @type {HTMLInputElement} */ (byId("new-label"));
    const label = await command("AddGesture", { name: field.value });
    if (label === undefined) return;
    editing.choose(label);
    field.value = "";
    field.blur();
    render();
  };
  const lanes = [
    h("div.lane", { key: "detected", "data-hint": editing.silence }, events),
    editableLane(player, editing, "Drag here to mark a gesture"),
  ];
  return [
    h(
      "div.row.titled",
      { key: "timeline" },
      h(
        "div.titles",
        {},
        ["Motion", "Model", "Labels"].map((title) => h("span", {}, title)),
      ),
      timeline(player, lanes, editing.zoom),
    ),
    h(
      "div.row.wrap",
      { key: "tools" },
      player.controls(),
      iconButton("minus", "Zoom out", zoom(0.5)),
      iconButton("plus", "Zoom in", zoom(2)),
      h("span.grow"),
      detected.length > 0 &&
        h("button", { onclick: rendering(() => editing.accept(detected)) }, "Keep all detected"),
      editing.canSave && !editing.isChanged
        ? h(
            "button",
            { key: "save", title: "Learn all of it as a counter-example", onclick: () => editing.save() },
            "Save as no gesture",
          )
        : h(
            "button.primary",
            { key: "save", disabled: !editing.isChanged, onclick: () => editing.save() },
            "Save labels",
            key("S"),
          ),
    ),
    h(
      "form.row.wrap",
      { key: "labels", onsubmit, "aria-label": "Labels" },
      h("span.dim", {}, selected ? "This span is" : "Draw"),
      labels(editing).map((label, index) =>
        labelChip(label, index, {
          type: "button",
          "aria-pressed": label === chosen,
          onclick: rendering(() => editing.choose(label)),
        }),
      ),
      h("input.chip", {
        id: "new-label",
        "aria-label": "Name of a new gesture",
        placeholder: "new gesture",
        autocomplete: "off",
      }),
    ),
  ];
}

/** @param {Labelling} editing */
function spanList(editing) {
  const { player } = editing;
  const rows = editing.spans
    .toSorted((a, b) => a.start - b.start)
    .map((span) =>
      h(
        "div.row.listed",
        { class: span === editing.selected && "selected", style: tint(span.label) },
        h(
          "button.head",
          { onclick: rendering(() => [editing.select(span), player.seek(span.start)]) },
          h("i.dot"),
          name(span.label),
          h(
            "span.dim.small",
            {},
            `${clockTime(span.start - player.start)} to ${clockTime(span.end - player.start)}`,
          ),
        ),
        iconButton(
          "close",
          "Remove the span",
          rendering(() => [editing.select(span), editing.remove()]),
        ),
      ),
    );
  return h(
    "div.spans",
    { key: "spans" },
    h("h2", {}, "Spans"),
    h("p.dim.small", {}, "Mark every gesture: all that lies outside the spans is learnt as no gesture."),
    rows,
  );
}
