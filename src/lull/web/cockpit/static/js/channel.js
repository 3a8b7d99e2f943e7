// This tab as a channel: it offers itself only while it can show something, and acknowledges only what it showed.

import { openConversation, openForMessage } from "./conversation.js";
import { on } from "./dom.js";
import { addCard, fetchCard, retract } from "./cards.js";
import { speak } from "./presence.js";
import { hear, say } from "./socket.js";

/** @typedef {{id: string, urgency: number}} Item */
/** @typedef {Item & {delivery_id: string, headline: string, summary: string, total: number, items?: Item[]}} Delivery */

const TURNS_REMEMBERED = 500;
const STANDS_BACK_FOR = 5000;

/** @type {Map<string, Notification>} */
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
  const ids = (delivery.items ?? [delivery]).map((item) => item.id);
  let card = await fetchCard(ids, { delivery: delivery_id, headline, total: String(total) });
  if (!card) return;

  // A delivery whose acknowledgement was lost comes again, to this tab or another, perhaps with new messages.
  /** @type {string[]} */
  const shown = JSON.parse(localStorage.getItem("shown") ?? "[]");
  const { turns } = card;
  const unseen = ids.filter((id) => turns[id] && !shown.includes(turns[id]));
  if (unseen.length) {
    const isPartial = unseen.length < ids.length;
    if (isPartial) card = await fetchCard(unseen, { delivery: delivery_id });
    const wording = isPartial ? { headline: "Lull", summary: `${unseen.length} more for you` } : delivery;
    if (!card || !(await popUp({ ...delivery, ...wording }, card))) return hello();
    localStorage.setItem("shown", JSON.stringify([...shown, ...unseen.map((id) => turns[id])].slice(-TURNS_REMEMBERED)));
  }
  say({ type: "ack", delivery_id });
}

/** Whether it was shown. @param {Delivery} delivery @param {import("./cards.js").Card} card */
async function popUp(delivery, card) {
  const notified = !isInFront() && mayNotify() && (await notify(delivery));
  if (!notified && document.hidden) return false;
  const isNudge = card.kind === "nudge" && !delivery.items;
  if (!notified && isNudge) speak(delivery.headline, delivery.summary);
  if (!notified && !isNudge) openForMessage();
  addCard(card);
  return true;
}

/** @param {Delivery} delivery @returns {Promise<boolean>} */
function notify({ id, headline, summary, urgency }) {
  return new Promise((resolve) => {
    const options = { body: summary, tag: id, requireInteraction: urgency >= 4, icon: "/static/presence/has_insight.svg" };
    const fail = () => {
      notificationsWork = false;
      resolve(false);
    };
    try {
      const notification = new Notification(headline, options);
      notifications.set(id, notification);
      notification.onshow = () => resolve(true);
      notification.onerror = fail;
      notification.onclose = () => notifications.delete(id);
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
hear("retract", ({ id }) => {
  notifications.get(id)?.close();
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
