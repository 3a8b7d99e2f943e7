// The server names a field by its key, as in "gate.snooze: …". The user knows it by its label.

import { all } from "./dom.js";

const NEXT_PROBLEM = /; (?=[a-z_][\w.]*: )/;
const LEADING_KEY = /^([a-z_][\w.]*): /;
// A key within a sentence has a dot or an underscore. Quotations are matched too, to leave what the user typed alone.
const QUOTATION_OR_KEY = /(?<!\w)'[^']*'|"[^"]*"|(?<![\w/.])[a-z]+(?:[._][a-z]+)+/g;

/**
 * An error with the labels on the page in place of keys, and the controls that it is about.
 * @param {string} detail @param {HTMLElement} source The form or the button that was refused.
 */
export function inFormsWords(detail, source) {
  const within = JSON.parse(source.dataset.within ?? "[]").join(".");
  const own = all(":is(input, select, textarea)[name]:not([type=hidden])", source);
  const near = [...own, ...all(":is(input, select, textarea)[name]")];
  /** @type {HTMLElement[]} */
  const controls = [];

  const sentences = (within ? detail.replaceAll(within, "rule") : detail).split(NEXT_PROBLEM).map((problem) => {
    const keys = [];
    for (let key; (key = LEADING_KEY.exec(problem)); problem = problem.slice(key[0].length)) keys.push(key[1]);
    const text = problem.replace(QUOTATION_OR_KEY, (word) => {
      const label = labelOf(controlFor(word, near));
      return label ? `“${label}”` : word;
    });
    const control = keys.length ? (controlFor(keys.join("."), own) ?? (own.length === 1 ? own[0] : undefined)) : undefined;
    if (control) controls.push(control);
    const label = labelOf(control);
    return withFullStop(label ? `${label}: ${text}` : text.replace(/^[a-z]+ /, capitalize));
  });
  return { text: [...new Set(sentences)].join(" "), controls };
}

/** A key may be longer than its control's name ("git.repos.2"), or shorter. @param {string} key @param {HTMLElement[]} controls */
function controlFor(key, controls) {
  const nameOf = (/** @type {HTMLElement} */ control) => `.${control.getAttribute("name")}`;
  return (
    controls.find((control) => `.${key.replace(/(\.\d+)+$/, "")}`.endsWith(nameOf(control))) ??
    controls.find((control) => nameOf(control).endsWith(`.${key.split(".").pop()}`) && key.includes("_"))
  );
}

/** @param {HTMLElement | undefined} control */
function labelOf(control) {
  const label = control?.closest(".field")?.querySelector(".field-label") ?? control?.closest("label");
  return label?.textContent?.trim() || control?.getAttribute("aria-label");
}

/** @param {string} text */
const capitalize = (text) => text[0].toUpperCase() + text.slice(1);

/** @param {string} text */
const withFullStop = (text) => (/[.?!]$/.test(text) ? text : `${text}.`);
