// Connect: outputs, what they send, and the model's file.

import { h } from "./dom.js";
import { command } from "./server.js";
import { SNIPPETS } from "./snippets.js";
import { rendering, view } from "./state.js";
import { toast } from "./toasts.js";
import { icon, name, segments, tint, toggle } from "./widgets.js";

const OUTPUTS = {
  keys: { title: "Key presses", purpose: "For slides and games, in the window that is in front." },
  websocket: { title: "WebSocket", purpose: "For web pages on this computer.", field: "Port" },
  osc: { title: "OSC", purpose: "For TouchDesigner, Max and Unity.", field: "Send to" },
  zeromq: { title: "ZeroMQ", purpose: "For Python and other programs.", field: "Port" },
};
const USUAL_KEYS = ["right", "left", "up", "down", "space", "enter", "esc", "page_down", "page_up", "ctrl+z"];
let snippet = "javascript";

/** @type {Tab} */
export const connect = {
  title: "Connect",
  shortcut: "c",
  below: () => [snippets()],
  panel: () => [.../** @type {OutputKind[]} */ (Object.keys(OUTPUTS)).map(outputCard), modelCard()],
};

/** @param {OutputKind} kind @param {Partial<Output>} change */
function set(kind, change) {
  const { on, setting } = { ...view.outputs[kind], ...change };
  return command("SetOutput", { kind, on, setting });
}

/** @param {OutputKind} kind */
function outputCard(kind) {
  const { on, setting, sent } = view.outputs[kind];
  const { title, purpose } = OUTPUTS[kind];
  const onchange = async (/** @type {{target: HTMLInputElement}} */ { target }) => {
    await set(kind, { setting: target.value.trim() });
    target.value = String(view.outputs[kind].setting);
  };
  return h(
    "section.card.padded.output",
    { key: kind, class: on && "on", "aria-label": title },
    h(
      "div.row",
      {},
      toggle(title, on, (on) => set(kind, { on })),
      h("span.grow"),
      kind !== "keys" &&
        h(
          "label",
          {},
          OUTPUTS[kind].field,
          h("input", { class: kind, value: String(setting), onchange, spellcheck: "false" }),
        ),
    ),
    h(
      "p.dim.small",
      {},
      purpose,
      kind === "websocket" &&
        on && [" ", h("a", { href: `http://127.0.0.1:${setting}/`, target: "_blank" }, "Open an example")],
    ),
    typeof setting === "object" && keyTable(new Map(Object.entries(setting))),
    on &&
      h(
        "pre.sent",
        { key: "sent", "aria-label": "Sent", tabindex: 0 },
        sent.join("\n") || "Nothing yet. Make a gesture.",
      ),
  );
}

/** @param {Map<string, string>} keys by label */
function keyTable(keys) {
  const rows = view.model.labels.map((label) => {
    const onchange = async (/** @type {{target: HTMLInputElement}} */ { target }) => {
      const chosen = [...new Map(keys).set(label, target.value.trim())].filter(([, key]) => key);
      if ((await set("keys", { setting: Object.fromEntries(chosen) })) === undefined)
        target.value = keys.get(label) ?? "";
    };
    const field = h("input", {
      value: keys.get(label) ?? "",
      placeholder: "no key",
      list: "usual-keys",
      onchange,
      spellcheck: "false",
      "aria-label": `Key for ${label}`,
    });
    return h("label", { key: label, style: tint(label) }, h("i.dot"), name(label), field);
  });
  return h(
    "div.key-table",
    {},
    rows,
    h(
      "datalist",
      { id: "usual-keys" },
      USUAL_KEYS.map((value) => h("option", { value })),
    ),
  );
}

function modelCard() {
  const { saved, training } = view.model;
  const place = saved
    ? `Kept up to date as ${view.folder.name}/model.ssm.`
    : "There is none yet. Teach a gesture first.";
  return h(
    "section.card.padded",
    { key: "model" },
    h(
      "div.row",
      {},
      h(
        "div.grow",
        {},
        h("h2", {}, "Your model"),
        h("p.dim.small", {}, training === null ? place : "It is being trained."),
      ),
      saved &&
        training === null &&
        h("a.button", { href: "model", download: `${view.folder.name}.ssm` }, icon("download"), "Download"),
    ),
  );
}

function snippets() {
  const { output, code } = SNIPPETS[snippet];
  const copy = () =>
    navigator.clipboard.writeText(code()).then(
      () => toast("Copied."),
      () => toast("The browser does not allow copying. Select the text instead.", { failed: true }),
    );
  const choose = rendering((/** @type {string} */ value) => {
    snippet = value;
  });
  return h(
    "div.card.padded.snippets",
    { key: "snippets" },
    h(
      "div.row.wrap",
      {},
      segments(
        "Snippet",
        Object.entries(SNIPPETS).map(([value, { title }]) => [value, title]),
        snippet,
        choose,
      ),
      h("span.grow"),
      output &&
        !view.outputs[output].on &&
        h(
          "button.quiet",
          { key: "on", onclick: () => set(output, { on: true }) },
          `Switch ${OUTPUTS[output].title} on`,
        ),
      h("button", { onclick: copy }, "Copy"),
    ),
    h("pre", { id: "snippet", tabindex: 0 }, code()),
  );
}
