// Puts the page together.

import { drawDialog } from "./dialog.js";
import { byId, h, patch } from "./dom.js";
import { header } from "./header.js";
import { onKey } from "./keyboard.js";
import { clearFrame, showFrame } from "./live.js";
import { overlay } from "./overlay.js";
import { pauseReview, upload } from "./review.js";
import { command, connect } from "./server.js";
import { soundPrompt } from "./sound.js";
import { drawWith, page, render, view } from "./state.js";
import { TABS } from "./tabs.js";
import { recording } from "./teach.js";
import { hideToast, toast } from "./toasts.js";
import { icon, note } from "./widgets.js";

const offline = document.body.appendChild(
  h(
    "div.offline.message",
    { role: "alert", hidden: true },
    icon("warning"),
    h("h2", {}, "The studio has stopped"),
    h(
      "p",
      {},
      "Every finished take is saved. Run streamsig studio again, and open the address that it prints.",
    ),
  ),
);
/** @type {number | undefined} */
let noticed;

function draw() {
  const tab = TABS[page.tab];
  const { error, objection } = view.model;
  document.body.dataset.tab = page.tab;
  offline.hidden = page.connected;
  byId("main").inert = byId("header").inert = !page.connected;
  if (view.source.status !== "running" || !page.connected) clearFrame();
  patch(byId("header"), header());
  patch(byId("overlay"), overlay());
  patch(byId("below"), tab.below());
  patch(
    byId("panel"),
    error && note(`Training failed. ${error}`, true),
    objection && note(objection),
    tab.panel(),
  );
  drawDialog();
  if (recording.sound) soundPrompt(view.prompt);
  if (view.notice && noticed !== undefined && noticed !== view.notice.id)
    toast(view.notice.text, { failed: true });
  noticed = view.notice?.id ?? -1;
}

function followAddress() {
  const name = location.hash.slice(1);
  page.tab = Object.hasOwn(TABS, name) ? /** @type {TabName} */ (name) : "teach";
  pauseReview();
  hideToast();
  render();
}

drawWith(draw);
followAddress();
connect(showFrame);
addEventListener("hashchange", followAddress);
addEventListener("keydown", onKey);
addEventListener("focus", () => page.connected && command("Refresh"));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  upload(event.dataTransfer?.files[0]);
});
// A button that was clicked gives up the focus, so that Space plays or records instead of pressing it again.
addEventListener(
  "click",
  ({ detail, target }) => detail > 0 && /** @type {Element} */ (target).closest("button")?.blur(),
);
