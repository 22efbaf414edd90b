// Replaying, trimming and deleting one take.

import { closeDialog, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { Player } from "./player.js";
import { undoable } from "./server.js";
import { NONE, render } from "./state.js";
import { editableLane, move, timeline } from "./timeline.js";
import { icon, key } from "./widgets.js";

/** @param {{name: string, trimmable: boolean}} take @param {string} label */
export function openTake({ name, trimmable }, label) {
  const player = Object.assign(new Player(name), { loops: true });
  const kept = { start: 0, end: 0, label };
  const isTrimmed = () => trimmable && (kept.start > player.start || kept.end < player.end);
  player.spans = () => [kept];
  player.ready.then(() => {
    Object.assign(kept, { start: player.start, end: player.end });
    player.play(true);
  });

  const finish = (/** @type {string} */ type, /** @type {object} */ fields, /** @type {string} */ done) => {
    closeDialog();
    undoable(type, { name, ...fields }, done);
  };
  const trim = () => isTrimmed() && finish("Trim", { start: kept.start, end: kept.end }, "Trimmed the take.");
  const discard = () => finish("Delete", {}, "Deleted the take.");
  const markEdge = (/** @type {"start" | "end"} */ edge) =>
    move(player, [], kept, edge, { ...kept }, player.time - kept[edge]);
  /** @type {Record<string, () => unknown>} */
  const keys = {
    i: () => markEdge("start"),
    o: () => markEdge("end"),
    Enter: trim,
    Delete: discard,
    Backspace: discard,
  };

  openDialog({
    title: `${label === NONE ? "Counter-example" : label}: ${name.split("/").at(-1)}`,
    closed: () => player.close(),
    key(event) {
      keys[event.key]?.();
      render();
      return event.key in keys || player.key(event);
    },
    body: () => [
      player.screen(),
      player.playback &&
        timeline(player, [trimmable && editableLane(player, { spans: [kept], selected: kept })]),
      h(
        "div.row.wrap",
        { key: "actions" },
        player.playback && player.controls(),
        h(
          "span.grow.dim.small",
          {},
          trimmable && ["Drag the ends to trim, or press ", key("I"), " and ", key("O")],
        ),
        h("button", { onclick: discard }, icon("bin"), "Delete"),
        trimmable &&
          h("button.primary", { disabled: !player.playback || !isTrimmed(), onclick: trim }, "Trim"),
      ),
    ],
  });
}
