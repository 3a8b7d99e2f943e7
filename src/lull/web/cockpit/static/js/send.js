// Forms and buttons with data-send="METHOD /api/…" send JSON there, and say in place what came of it.

import { all, byId, on, toast, withText } from "./dom.js";
import { inFormsWords } from "./labels.js";
import { refresh } from "./panels.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLButtonElement} Control */

export class Refusal extends Error {}

/** Forms that save themselves, and were changed again while they did. @type {WeakSet<HTMLElement>} */
const changedAgain = new WeakSet();
/** Their controls that were changed, and may have been changed back. @type {WeakSet<EventTarget>} */
const touched = new WeakSet();

/** Throws a Refusal with the server's own words. @param {string} method @param {string} path @param {unknown} [body] */
export async function api(method, path, body) {
  const request = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Refusal("Lull is not answering, so nothing was changed. Try again once it is running.");
  });
  if (response.status === 401) location.reload(); // Which says how to sign in.
  const isJson = response.status !== 204 && response.headers.get("Content-Type")?.includes("json");
  const answer = isJson ? await response.json() : null;
  if (!response.ok) throw new Refusal(answer?.detail ?? `Lull answered with status ${response.status}.`);
  return answer;
}

/** @param {HTMLElement} source @param {HTMLElement | null} [submitter] */
async function send(source, submitter) {
  const { send: route = "", body: given, confirm: question, preview, done, show, then, undo } = { ...source.dataset, ...submitter?.dataset };
  if (source.hasAttribute("aria-busy") || (question && !confirm(question))) return;
  const [method, path] = route.split(" ");
  const form = source instanceof HTMLFormElement ? source : null;
  const panel = source.closest("[data-panel]");
  const fixed = given ? JSON.parse(given) : undefined;
  const body = form ? read(form, method === "PATCH", fixed ?? {}, submitter) : fixed;
  const hadFocus = source.contains(document.activeElement);
  if (form) clearOutcome(form);
  source.setAttribute("aria-busy", "true");
  try {
    // data-preview names a route that says what would be erased, and may give the request that erases just that.
    const plan = preview ? await api("POST", preview, body) : null;
    if (plan?.question && !confirm(plan.question)) return;
    const answer = await api(method, path, method === "GET" ? undefined : (plan?.request ?? body));
    source.dispatchEvent(new CustomEvent("lull:sent", { bubbles: true, detail: answer }));
    if (changedAgain.has(source)) return;
    if (then) return location.assign(then.replace(/^\{(\w+)\}$/, (_, field) => answer[field]));
    const typedSince = form && JSON.stringify(read(form, method === "PATCH", JSON.parse(given ?? "{}"), submitter)) !== JSON.stringify(body);
    source.closest("details.menu, details[data-close]")?.removeAttribute("open");
    if (panel instanceof HTMLElement) await refresh(panel);
    if (!typedSince && !changedAgain.has(source)) form?.reset();
    const outcome = (show && answer?.[show]) || done;
    if (undo) toast(outcome ?? "Done.", undoButton(undo));
    else report(form, outcome, "status");
    if (hadFocus && document.activeElement === document.body) keepFocusNear(panel);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { text, controls } = inFormsWords(error.message, source);
    for (const control of controls) control.setAttribute("aria-invalid", "true");
    controls[0]?.focus();
    report(form, text, "alert");
    if (!form && panel instanceof HTMLElement) refresh(panel); // A button is refused when the page is out of date.
  } finally {
    source.removeAttribute("aria-busy");
    if (changedAgain.delete(source)) form?.requestSubmit();
  }
}

/**
 * Dotted names nest. A PATCH holds only what was changed, with null for what was emptied.
 * @param {HTMLFormElement} form @param {boolean} changesOnly @param {Record<string, any>} body
 * @param {HTMLElement | null} [submitter]
 */
function read(form, changesOnly, body, submitter) {
  const controls = /** @type {Control[]} */ (all("input[name], select[name], textarea[name], button[name]", form));
  const active = controls.filter((c) => !c.disabled && (!(c instanceof HTMLButtonElement) || c === submitter));
  for (const name of new Set(active.map((control) => control.name))) {
    const group = active.filter((control) => control.name === name);
    const value = valueOf(group);
    if (changesOnly ? !group.some(isChanged) : value === null) continue;
    const keys = [...JSON.parse(form.dataset.within ?? "[]"), ...name.split(".")];
    const last = keys.pop();
    keys.reduce((table, key) => (table[key] ??= Object.create(null)), body)[last] = value;
  }
  return body;
}

/** @param {Control[]} group The controls of one name. */
function valueOf(group) {
  const [{ type, dataset, value: first }] = group;
  const ticked = group.filter((control) => "checked" in control && control.checked).map((control) => control.value);
  if (type === "checkbox") return dataset.type === "list" ? ticked : ticked.length > 0;
  const text = type === "radio" ? (ticked[0] ?? "") : first;
  if (dataset.type === "list") return text.split("\n").map((line) => line.trim()).filter(Boolean);
  if (!text.trim()) return dataset.empty === "text" ? "" : null;
  if (dataset.type === "json") return JSON.parse(text);
  if (dataset.type === "number" || type === "number" || type === "range") return Number(text);
  return type === "textarea" || type === "password" ? text : text.trim();
}

/** @param {Control} control */
function isChanged(control) {
  if (control instanceof HTMLButtonElement || control.type === "hidden" || touched.has(control)) return true;
  if (control instanceof HTMLSelectElement) return control.selectedIndex !== Math.max(0, [...control.options].findIndex((o) => o.defaultSelected));
  if ("checked" in control && ["checkbox", "radio"].includes(control.type)) return control.checked !== control.defaultChecked;
  return control.value !== control.defaultValue;
}

/** @param {string} undo A route and a body, as JSON. */
function undoButton(undo) {
  const [route, body] = JSON.parse(undo);
  const button = Object.assign(withText("button", "Undo"), { type: "button" });
  Object.assign(button.dataset, { send: route, done: "Undone." }, body && { body: JSON.stringify(body) });
  return button;
}

/** @param {HTMLFormElement | null} form @param {string | undefined} text @param {"status" | "alert"} role */
function report(form, text, role) {
  if (!text) return;
  if (!form?.isConnected || form.closest("details:not([open])")) return toast(text);
  const outcome = Object.assign(withText("p", text), { className: "outcome" });
  outcome.setAttribute("role", role);
  (form.querySelector(":scope > footer.actions") ?? form).append(outcome);
}

/** @param {HTMLElement} form */
function clearOutcome(form) {
  for (const outcome of all(".outcome", form)) outcome.remove();
  for (const control of all("[aria-invalid]", form)) control.removeAttribute("aria-invalid");
}

/** The button is gone, and the keyboard should not start again from the top. @param {Element | null} panel */
function keepFocusNear(panel) {
  const near = panel instanceof HTMLElement && panel.isConnected && !panel.hidden ? panel : byId("page");
  near.tabIndex = -1;
  near.focus({ preventScroll: true });
}

on("submit", "form[data-send]", (form, event) => {
  event.preventDefault();
  send(form, event.submitter);
});
on("click", "button[type=button][data-send], a[data-send]", (button) => send(button));
on("change", "form[data-auto]", (form, { target }) => {
  if (target) touched.add(target);
  if (form.hasAttribute("aria-busy")) changedAgain.add(form);
  else /** @type {HTMLFormElement} */ (form).requestSubmit();
});
on("reset", "form", (form) => {
  form.removeAttribute("data-edited");
  for (const control of all("[name]", form)) touched.delete(control);
});
on("input", "form[data-send]", (form) => {
  clearOutcome(form);
  form.toggleAttribute("data-edited", true);
});
