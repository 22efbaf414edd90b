// The page's one modal dialog.

import { byId, h, patch } from "./dom.js";
import { hideToast } from "./toasts.js";
import { iconButton } from "./widgets.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
const holder = dialog.appendChild(h("div.dialog"));
/** @typedef {{title: string, body: () => (Node | false | null)[], key?: Tab["key"], closed?: () => void}} Content */
let shown = /** @type {Content | null} */ (null);

dialog.addEventListener("click", (event) => event.target === dialog && closeDialog());
dialog.addEventListener("cancel", closeDialog);

/** @param {Content} content */
export function openDialog(content) {
  closeDialog();
  shown = content;
  dialog.ariaLabel = content.title;
  drawDialog();
  dialog.showModal();
  holder.tabIndex = -1;
  holder.focus();
}

export function closeDialog() {
  shown?.closed?.();
  shown = null;
  if (dialog.contains(byId("toasts"))) hideToast();
  dialog.close();
  holder.replaceChildren();
}

export function shownDialog() {
  return shown;
}

export function drawDialog() {
  if (!shown) return;
  const head = h("div.row", {}, h("h2.grow", {}, shown.title), iconButton("close", "Close", closeDialog));
  patch(holder, head, shown.body());
}
