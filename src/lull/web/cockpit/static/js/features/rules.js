// Keeps a rule's preview in step with what is typed in its editor.

import { on } from "../dom.js";
import { refresh } from "../panels.js";

function follow() {
  const panel = document.getElementById("panel-rule-preview");
  const form = document.querySelector("form[data-rule-editor][data-edited]");
  if (!panel) return;
  if (!(form instanceof HTMLFormElement)) return panel.removeAttribute("data-query");
  const query = new URLSearchParams(location.search);
  for (const [name, value] of new FormData(form)) query.set(name, String(value));
  panel.dataset.query = `?${query}`;
  refresh(panel, true);
}

on("input", "form[data-rule-editor]", (form) => {
  form.toggleAttribute("data-edited", true);
  follow();
});
document.addEventListener("lull:rendered", ({ target }) => {
  if (target instanceof Element && target.id === "page") follow();
});
