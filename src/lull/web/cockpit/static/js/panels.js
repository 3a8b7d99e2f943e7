// Keeps panels fresh. One that is out of sight is only marked, and is fetched when it is next seen.

import { all } from "./dom.js";
import { morph } from "./morph.js";

// A flood of messages must not become a flood of rendering: a panel rests for a multiple of what it last took.
const SHORTEST_REST = 250;
const LONGEST_REST = 3000;
const REST_PER_WORK = 5;
const RETRY_AFTER = 2000;

/** @type {WeakMap<HTMLElement, {latest: Promise<boolean>, queued: boolean}>} */
const fetches = new WeakMap();
/** @type {WeakMap<HTMLElement, number>} */
const restsUntil = new WeakMap();

/** The server's HTML, or null if it cannot be had just now. @param {string} url */
export async function fetchDocument(url) {
  try {
    const response = await fetch(url, { headers: { Accept: "text/html" } });
    if (response.status === 401) location.reload();
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch (error) {
    if (error instanceof TypeError) return null; // No connection. socket.js tells the user.
    throw error;
  }
}

/**
 * Resolves once the panel shows what the server knew at this call, or to false if it could not be fetched.
 * @param {HTMLElement} panel @param {boolean} patient Whether it may wait out the pause between fetches.
 */
export function refresh(panel, patient = false) {
  const state = fetches.get(panel) ?? { latest: Promise.resolve(true), queued: false };
  fetches.set(panel, state);
  if (!state.queued) {
    state.queued = true;
    const next = async () => {
      const rest = (restsUntil.get(panel) ?? 0) - performance.now();
      if (patient && rest > 0) await new Promise((resolve) => setTimeout(resolve, rest));
      state.queued = false;
      return load(panel);
    };
    state.latest = state.latest.then(next, next); // One fetch that threw must not end all later ones.
  }
  return state.latest;
}

/** Grows with each announcement, so that a page or a card that was being fetched can tell that it missed one. */
export let announcements = 0;

/** @param {string[]} [topics] Left out, everything is stale. */
export function markStale(topics) {
  announcements += 1;
  for (const panel of all("[data-panel]")) {
    const own = panel.dataset.topics?.split(" ") ?? [];
    if (!topics || topics.some((topic) => own.includes(topic))) panel.toggleAttribute("data-stale", true);
  }
  if (topics?.includes("presenting")) refreshHiddenToo();
  else refreshStale();
}

/** Otherwise a panel that comes into sight during a presentation would show its old text until it was fetched. */
function refreshHiddenToo() {
  for (const panel of all("[data-panel][data-stale]")) refresh(panel);
}

export function refreshStale() {
  if (document.hidden) return;
  for (const panel of all("[data-panel][data-stale]")) {
    if (!panel.parentElement?.closest("[hidden]")) refresh(panel, true);
  }
}

/** @param {HTMLElement} panel @returns {Promise<boolean>} */
async function load(panel) {
  const query = () => panel.dataset.query ?? (panel.closest("#page") ? location.search : "");
  const [asked, began] = [query(), performance.now()];
  panel.removeAttribute("data-stale");
  const fresh = (await fetchDocument(`/cockpit/panels/${panel.dataset.panel}${asked}`))?.body.firstElementChild;
  if (!fresh) {
    panel.toggleAttribute("data-stale", true);
    if (document.body.hasAttribute("data-connected")) setTimeout(refreshStale, RETRY_AFTER); // Reconnecting does it otherwise.
    return false;
  }
  if (asked !== query()) return load(panel);
  fresh.id = panel.id;
  morph(panel, fresh);
  const rest = Math.min(LONGEST_REST, Math.max(SHORTEST_REST, REST_PER_WORK * (performance.now() - began)));
  restsUntil.set(panel, performance.now() + rest);
  panel.dispatchEvent(new CustomEvent("lull:rendered", { bubbles: true }));
  return true;
}

document.addEventListener("visibilitychange", refreshStale);
setInterval(() => markStale(["minute"]), 60_000);
