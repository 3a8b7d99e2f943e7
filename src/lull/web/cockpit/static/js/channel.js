// This tab as a channel: it offers itself only while it can show something, and acknowledges only what it showed.

import { openConversation, openForMessage } from "./conversation.js";
import { isShown, on } from "./dom.js";
import { addCard, fetchCard, readableIn, retract, updateCard } from "./cards.js";
import { speak } from "./presence.js";
import { hear, say } from "./socket.js";

/** @typedef {{id: string, urgency: number}} Item */
/** @typedef {Item & {delivery_id: string, headline: string, summary: string, total: number, quoted: string[], items?: Item[]}} Delivery */

const TURNS_REMEMBERED = 500;
const STANDS_BACK_FOR = 5000;

/** By delivery, each with its messages that still need the user. @type {Map<string, {notification: Notification, open: Set<string>}>} */
const notifications = new Map();
let notificationsWork = "Notification" in window;
let standingBack = false;

const mayNotify = () => notificationsWork && Notification.permission === "granted";
const isInFront = () => !document.hidden && document.hasFocus() && !standingBack;

function hello() {
  document.body.dataset.notifications = notificationsWork ? Notification.permission : "missing";
  const { device } = document.body.dataset;
  say({ type: "hello", device, changes: true, can_show: !document.hidden || mayNotify(), in_front: isInFront() });
}

/** @param {Delivery} delivery */
async function deliver(delivery) {
  const { delivery_id, headline, total } = delivery;
  const ids = idsIn(delivery);
  let card = await fetchCard(ids, { delivery: delivery_id, headline, total: String(total) });
  if (!card) return;

  // A delivery whose acknowledgement was lost comes again, to this tab or another, perhaps with new messages.
  /** @type {string[]} */
  const shown = JSON.parse(localStorage.getItem("shown") ?? "[]");
  const { turns } = card;
  const unseen = ids.filter((id) => turns[id] && !shown.includes(turns[id]));
  let seen = delivery.quoted;
  if (unseen.length) {
    const isPartial = unseen.length < ids.length;
    if (isPartial) card = await fetchCard(unseen, { delivery: delivery_id });
    const wording = isPartial ? { headline: "Lull", summary: `${unseen.length} more for you` } : delivery;
    const how = card && (await popUp({ ...delivery, ...wording }, card));
    if (!card || !how) return hello();
    if (isPartial) seen = seen.filter((id) => !unseen.includes(id));
    if (how === "card") seen = [...seen.filter((id) => !unseen.includes(id)), ...readableIn(card.panel)];
    localStorage.setItem("shown", JSON.stringify([...shown, ...unseen.map((id) => turns[id])].slice(-TURNS_REMEMBERED)));
  }
  say({ type: "ack", delivery_id, seen });
}

/** A message in it was withdrawn. @param {{popup: Delivery}} frame */
async function update({ popup }) {
  const { delivery_id, headline, total } = popup;
  const notified = notifications.has(delivery_id) && notify(popup);
  const panel = await updateCard(idsIn(popup), { delivery: delivery_id, headline, total: String(total) });
  const isWatched = panel && isShown(panel) && isInFront();
  const seen = panel && isWatched ? readableIn(panel) : (await notified) ? popup.quoted : [];
  say({ type: "updated", delivery_id, seen });
}

/** @param {Delivery} delivery */
function idsIn(delivery) {
  return (delivery.items ?? [delivery]).map((item) => item.id);
}

/** How it was shown, if it was. @param {Delivery} delivery @param {import("./cards.js").Card} card */
async function popUp(delivery, card) {
  const notified = !isInFront() && mayNotify() && (await notify(delivery));
  if (!notified && document.hidden) return null;
  const isNudge = card.kind === "nudge" && !delivery.items;
  if (!notified && isNudge) speak(delivery.headline, delivery.summary);
  if (!notified && !isNudge) openForMessage();
  addCard(card);
  return notified ? "notification" : "card";
}

/** @param {Delivery} delivery @returns {Promise<boolean>} */
function notify(delivery) {
  const { delivery_id: id, headline, summary, urgency } = delivery;
  return new Promise((resolve) => {
    const options = { body: summary, tag: id, requireInteraction: urgency >= 4, icon: "/static/presence/has_insight.svg" };
    const fail = () => {
      notificationsWork = false;
      resolve(false);
    };
    try {
      const notification = new Notification(headline, options);
      notifications.set(id, { notification, open: new Set(idsIn(delivery)) });
      notification.onshow = () => resolve(true);
      notification.onerror = fail;
      notification.onclose = () => notifications.get(id)?.notification === notification && notifications.delete(id);
      notification.onclick = () => {
        window.focus();
        openConversation();
        notification.close();
      };
    } catch {
      fail(); // Phones allow them only from a service worker.
    }
  });
}

hear("open", hello);
hear("proactive", deliver);
hear("proactive_bundle", deliver);
hear("update", update);
hear("retract", ({ id }) => {
  for (const { notification, open } of notifications.values()) {
    if (open.delete(id) && !open.size) notification.close();
  }
  retract(id);
});
for (const change of ["focus", "blur", "visibilitychange"]) addEventListener(change, hello);

on("click", "[data-allow-notifications]", () => Notification.requestPermission().then(hello));

// The test message is meant for the desktop's pop-ups, so for a moment this tab says that it is not in front.
on("click", "[data-test-message]", () => {
  standingBack = true;
  hello();
  setTimeout(() => {
    standingBack = false;
    hello();
  }, STANDS_BACK_FOR);
});
