// Small helpers for the page.

/** An element that the shell always has. @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element;
}

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
export function all(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/**
 * Listens on the whole document, so that it also holds for elements that are fetched later.
 * @template {keyof DocumentEventMap} T
 * @param {T} type @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[T]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handle(element, event);
  });
}

/** Safari has no checkVisibility before 17.4. @param {Element} element */
export function isShown(element) {
  return element.isConnected && !element.closest("[hidden], details:not([open]) > :not(summary)");
}

/** @param {string} tag @param {string} text */
export function withText(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

const TOAST_STAYS = 3000;
const TOAST_WITH_BUTTON_STAYS = 15_000;
const READING_TIME_PER_CHARACTER = 40;

let toastTimer = 0;

/** @param {string} text @param {HTMLElement} [button] */
export function toast(text, button) {
  byId("toast").replaceChildren(text, button ?? "");
  clearTimeout(toastTimer);
  const stays = (button ? TOAST_WITH_BUTTON_STAYS : TOAST_STAYS) + READING_TIME_PER_CHARACTER * text.length;
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), stays);
}
