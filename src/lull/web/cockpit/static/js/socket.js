// The connection to /ws, which comes back by itself.

import { byId } from "./dom.js";
import { fetchDocument, markStale } from "./panels.js";

const FIRST_RETRY = 500;
const LONGEST_RETRY = 10_000;

/** @type {WebSocket | undefined} */
let socket;
let retry = FIRST_RETRY;

/** @type {Map<string, ((message: any) => unknown)[]>} */
const listeners = new Map();

/** @param {string} type A type of message, or "open". @param {(message: any) => unknown} listener */
export function hear(type, listener) {
  listeners.set(type, [...(listeners.get(type) ?? []), listener]);
}

/** @param {object} message */
export function say(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

export function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
  socket.onopen = () => {
    retry = FIRST_RETRY;
    byId("connection").textContent = "";
    document.body.toggleAttribute("data-connected", true);
    tell({ type: "open" });
    markStale(); // Whatever changed since the page was rendered went unannounced.
  };
  socket.onmessage = (event) => {
    const message = JSON.parse(event.data);
    // A tab that is slow to say hello is taken for a watcher, and sent copies of what another channel shows.
    if (!message.copy) tell(message);
  };
  socket.onclose = () => {
    document.body.removeAttribute("data-connected");
    setTimeout(reconnect, retry);
  };
}

/** Asks over HTTP first: a refused socket gives no reason, while a 401 leads to the sign-in page. */
async function reconnect() {
  if (await fetchDocument("/cockpit/panels/browser")) return connect();
  byId("connection").textContent = "Lull is not answering. Trying again…";
  retry = Math.min(LONGEST_RETRY, retry * 2);
  setTimeout(reconnect, retry);
}

/** @param {{type: string}} message */
function tell(message) {
  for (const listener of listeners.get(message.type) ?? []) listener(message);
}

hear("changed", ({ topics }) => markStale(topics));
