// Keeps unsaved soul text in this browser until it is saved or discarded, so that leaving the page loses nothing.

import { on, toast } from "../dom.js";

const DRAFT = "lull-soul-draft";

/** @param {HTMLElement} form */
function boxOf(form) {
  return /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));
}

function restore() {
  const form = document.querySelector("form.soul:not([data-edited])");
  const draft = JSON.parse(localStorage.getItem(DRAFT) ?? "null");
  if (!(form instanceof HTMLElement) || !draft) return;
  const box = boxOf(form);
  if (draft.text === box.defaultValue) return localStorage.removeItem(DRAFT);
  box.value = draft.text;
  form.toggleAttribute("data-edited", true);
  if (draft.basedOn !== box.defaultValue) toast("soul.md has changed since you typed this. Saving will replace that change.");
}

on("input", "form.soul", (form) => {
  const box = boxOf(form);
  localStorage.setItem(DRAFT, JSON.stringify({ text: box.value, basedOn: box.defaultValue }));
});
// Saving resets the form too.
on("reset", "form.soul", () => localStorage.removeItem(DRAFT));
document.addEventListener("lull:rendered", restore);
restore();
