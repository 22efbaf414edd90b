// Talking to the studio's process. Addresses are relative, so each carries the secret.

import { page, render, view } from "./state.js";
import { toast } from "./toasts.js";

const RETRY_MS = 1000;

/** @param {(frame: LiveFrame, picture: Uint8Array<ArrayBuffer>) => Promise<void>} showFrame */
export function connect(showFrame) {
  const socket = new WebSocket(new URL("socket", location.href).href.replace("http", "ws"));
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") {
      Object.assign(view, JSON.parse(data));
      page.connected = true;
      render();
    } else {
      // The server sends only as many frames as have been asked for, so a slow tab never falls behind.
      showFrame(...unpack(data)).finally(() => socket.readyState === WebSocket.OPEN && socket.send("next"));
    }
  };
  socket.onclose = () => {
    page.connected = false;
    render();
    setTimeout(() => connect(showFrame), RETRY_MS);
  };
}

/** A packet is the length of a JSON header, that header, and a body.
 * @param {ArrayBuffer} packet @returns {[any, Uint8Array<ArrayBuffer>]} */
export function unpack(packet) {
  const end = 4 + new DataView(packet).getUint32(0, true);
  return [JSON.parse(new TextDecoder().decode(packet.slice(4, end))), new Uint8Array(packet.slice(end))];
}

/** Fails with the server's own words.
 * @param {string} path @param {Record<string, string>} query @param {RequestInit} options */
export async function request(path, query = {}, options = {}) {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The studio does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Run one of `commands.py`. A refusal is shown, and gives undefined.
 * @param {string} type @param {object} fields @returns {Promise<any>} */
export async function command(type, fields = {}) {
  try {
    const body = JSON.stringify({ type, ...fields });
    return await (await request("command", {}, { method: "POST", body })).json();
  } catch (error) {
    toast(/** @type {Error} */ (error).message, { failed: true });
  } finally {
    render();
  }
}

/** As `command`, and then offer to undo it.
 * @param {string} type @param {object} fields @param {string} done */
export async function undoable(type, fields, done) {
  const result = await command(type, fields);
  if (result !== undefined) toast(done, { actions: { Undo: undo } });
  return result;
}

export async function undo() {
  const title = await command("Undo");
  if (title) toast(`Undone: ${title}`);
}
