// The messages at the top of the conversation: those delivered to this tab, and those opened from the inbox.

import { closeIfUnasked, openConversation } from "./conversation.js";
import { all, byId, on, toast } from "./dom.js";
import { announcements, fetchDocument, refresh } from "./panels.js";
import { Refusal, api } from "./send.js";

/** @typedef {{panel: HTMLElement, kind: string, turns: Record<string, string>, announcementsBefore: number}} Card */

const CARDS_KEPT = 8;

/** @param {string[]} ids @param {Record<string, string>} about @returns {Promise<Card | null>} */
export async function fetchCard(ids, about) {
  const query = queryFor(ids, about);
  const announcementsBefore = announcements;
  const panel = (await fetchDocument(`/cockpit/panels/popup${query}`))?.body.firstElementChild;
  const popup = panel?.querySelector(".popup");
  if (!(panel instanceof HTMLElement && popup instanceof HTMLElement)) return null;
  panel.id = `card-${about.delivery ?? "read"}`;
  panel.dataset.query = query;
  return { panel, kind: popup.dataset.kind ?? "", turns: JSON.parse(popup.dataset.turns ?? "{}"), announcementsBefore };
}

/** @param {Card} card */
export function addCard({ panel, turns, announcementsBefore }) {
  const earlier = all(":scope > .panel", byId("popups"));
  earlier.forEach((old, index) => {
    const isRepeated = messagesIn(old).every((id) => id in turns);
    if (isRepeated || old.id === panel.id || index >= CARDS_KEPT - 1) old.remove();
  });
  byId("popups").prepend(panel);
  panel.scrollIntoView({ block: "nearest" });
  if (announcements !== announcementsBefore) refresh(panel);
}

/** Resolves to the delivery's card, if it still has one. @param {string[]} ids @param {Record<string, string>} about */
export async function updateCard(ids, about) {
  const panel = document.getElementById(`card-${about.delivery}`);
  if (!panel) return null;
  panel.dataset.query = queryFor(ids, about);
  return (await refresh(panel)) ? panel : null;
}

/** The messages whose text the card shows, which it does not while the user presents. @param {HTMLElement} card */
export function readableIn(card) {
  return all("[data-message]:has(.text)", card).map((message) => message.dataset.message ?? "");
}

/** @param {string[]} ids @param {Record<string, string>} about */
function queryFor(ids, about) {
  return `?${new URLSearchParams([...Object.entries(about), ...ids.map((id) => ["m", id])])}`;
}

/** A message that was answered, snoozed or withdrawn no longer needs the user. @param {string} id */
export function retract(id) {
  for (const card of all(":scope > .panel:not(#card-read)", byId("popups"))) {
    // Before Safari 17, has and delete take no value.
    const entries = [...new URLSearchParams(card.dataset.query)];
    const left = entries.filter(([name, value]) => name !== "m" || value !== id);
    if (left.length === entries.length) continue;
    const query = new URLSearchParams(left);
    if (query.has("total")) query.set("total", String(Number(query.get("total")) - 1));
    card.dataset.query = `?${query}`;
    if (query.has("m")) refresh(card);
    else removeCard(card);
  }
}

/** @param {HTMLElement} card */
function removeCard(card) {
  if (card.contains(document.activeElement)) byId("conversation").focus();
  card.remove();
  if (!byId("popups").childElementCount) closeIfUnasked();
}

/** @param {HTMLElement} card */
function messagesIn(card) {
  return all("[data-message]", card).map((message) => message.dataset.message ?? "");
}

/** @param {string} id @param {boolean} isPending Whether it waits for a chosen time, and must still come then. */
async function markRead(id, isPending = false) {
  try {
    await (isPending ? api("POST", "/api/inbox/read", { ids: [id] }) : api("POST", `/api/messages/${encodeURIComponent(id)}/read`));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    toast(error.message);
  }
}

on("click", "[data-message] [data-read]", async (button) => {
  const id = button.closest("[data-message]")?.getAttribute("data-message") ?? "";
  const card = await fetchCard([id], { read: "1" });
  if (!card) return toast("Lull is not answering.");
  openConversation();
  addCard(card);
  await markRead(id, Boolean(card.panel.querySelector("[data-pending]")));
});

on("click", "[data-done-with]", (button) => {
  const card = /** @type {HTMLElement} */ (button.closest(".panel"));
  // One that is held again was snoozed, and is to come back.
  for (const message of all("[data-message].delivered:has(.text)", card)) markRead(message.dataset.message ?? "");
  removeCard(card);
});
