// Clearing the inbox by keyboard. Each key presses a button that the page shows, and list.html names them all.

import { all, byId } from "../dom.js";

/** Whether the keyboard, and not the pointer, was the last to act in the list. */
let isDriving = false;

const rows = () => all("#panel-inbox .message").filter((row) => row.checkVisibility());

/** @param {HTMLElement | undefined} row */
function select(row) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement | undefined} row @param {1 | -1} by */
function move(row, by) {
  const list = rows();
  select(row ? list[list.indexOf(row) + by] : list[0]);
}

/**
 * Moves on at once, so that keys typed before the answer comes go to the next message.
 * @param {HTMLElement} row @param {HTMLElement} leaving The row, or all of its sender's. @param {string} key
 */
function clear(row, leaving, key) {
  const [button] = all(`[aria-keyshortcuts="${key}"]`, leaving);
  if (!button) return;
  const left = rows().filter((other) => other === row || (other.closest(".sender-group") && !leaving.contains(other) && !other.querySelector("[aria-busy]")));
  const place = left.indexOf(row);
  const isInGroup = leaving === row && leaving.parentElement?.querySelector(".more");
  // A group that has more fills the gap, so the keyboard stays in it.
  const sibling = isInGroup ? left.find((other) => other !== row && other.parentElement === row.parentElement) : undefined;
  if (row.closest(".sender-group")) select(sibling ?? left[place + 1] ?? left[place - 1]);
  button.click();
}

/** @param {string} key @param {HTMLElement | undefined} row @returns {(() => unknown) | undefined} */
function actionOf(key, row) {
  /** @param {string} selector @param {ParentNode} within */
  const press = (selector, within) => () => all(selector, within)[0]?.click();
  /** @type {Record<string, () => unknown>} */
  const anywhere = { j: () => move(row, 1), k: () => move(row, -1), z: press("button", byId("toast")) };
  if (!row) return anywhere[key];
  const group = row.closest(".sender-group");
  /** @type {Record<string, () => unknown>} */
  const onRow = {
    o: press("[data-read]", row),
    e: () => clear(row, row, "e"),
    d: () => clear(row, row, "d"),
    s: () => {
      press('[aria-keyshortcuts="s"]', row)();
      all(".menu[open] button", row)[0]?.focus();
    },
    E: () => group instanceof HTMLElement && (group.querySelector('[aria-keyshortcuts="Shift+E"]') ? clear(row, group, "Shift+E") : clear(row, row, "e")),
    A: press('[aria-keyshortcuts="Shift+A"]', byId("panel-inbox")),
  };
  return anywhere[key] ?? onRow[key];
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !(target instanceof HTMLElement)) return;
  if (!document.getElementById("panel-inbox") || target.closest("input, textarea, select, #conversation")) return;
  // Caps Lock must not turn "this message" into "all of them".
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const act = actionOf(key, rows().find((row) => row.contains(target)));
  if (!act) return;
  event.preventDefault();
  isDriving = true;
  if (!event.repeat || "jk".includes(key)) act();
});

document.addEventListener("pointerdown", () => (isDriving = false));

// The selected row may have moved to another list, which takes its focus away.
document.addEventListener("lull:rendered", () => {
  const isLost = [document.body, document.getElementById("panel-inbox")].some((place) => place === document.activeElement);
  if (!document.getElementById("panel-inbox")) isDriving = false;
  if (isDriving && isLost) select(rows()[0]);
});
