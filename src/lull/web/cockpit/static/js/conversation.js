// Opens and closes the conversation panel.

import { byId, on } from "./dom.js";
import { refresh, refreshStale } from "./panels.js";

/** @type {Element | null} */
let opener = null;
let unasked = false;

function show() {
  byId("conversation").hidden = false;
  byId("presence").setAttribute("aria-expanded", "true");
  refreshStale();
}

export function openConversation() {
  unasked = false;
  opener = document.activeElement;
  show();
  byId("conversation").focus();
}

/** Opens it without taking the keyboard's focus. */
export function openForMessage() {
  unasked ||= Boolean(byId("conversation").hidden);
  show();
}

export function closeIfUnasked() {
  if (unasked) closeConversation();
}

export function closeConversation() {
  const hadFocus = byId("conversation").contains(document.activeElement);
  byId("conversation").hidden = true;
  byId("presence").setAttribute("aria-expanded", "false");
  document.getElementById("insights")?.removeAttribute("open");
  if (hadFocus) (opener instanceof HTMLElement && opener.isConnected ? opener : byId("presence")).focus();
}

/** The list of held messages expands only on the user's request, never when a delivery opens the panel. */
export async function toggleConversation() {
  const insights = () => document.getElementById("insights");
  const wantsInsights = byId("presence").dataset.state === "has_insight" && !insights()?.hasAttribute("open");
  if (!byId("conversation").hidden && !wantsInsights) return closeConversation();
  openConversation();
  await refresh(byId("panel-insights"));
  insights()?.toggleAttribute("open", true);
}

on("click", "#presence", toggleConversation);
on("click", "#close-conversation", closeConversation);
on("click", "[data-open-conversation]", () => openConversation());
on("input", "#conversation .composer", () => (unasked = false));
