// Unfolding a past bundle, and clearing the inbox by keyboard. Each key presses a button that the page shows, and
// groups.html names them all.

import { all, byId, isShown } from "../dom.js";
import { refresh } from "../panels.js";

/** Rendering the rows of every folded bundle would be most of the page's cost. @param {Event} event */
function fillBundle({ target }) {
  if (!(target instanceof HTMLDetailsElement)) return;
  const [slot] = all(":scope > [data-bundle]", target);
  slot?.replaceChildren();
  if (!slot || !target.open) return;
  const panel = Object.assign(document.createElement("div"), { id: `${target.id}-rows` });
  Object.assign(panel.dataset, { panel: "bundle", query: `?${new URLSearchParams({ bundle: slot.dataset.bundle ?? "" })}` });
  refresh(slot.appendChild(panel));
}

document.addEventListener("toggle", fillBundle, true); // It does not bubble.

/** Whether the keyboard, and not the pointer, was the last to act in the list. */
let isDriving = false;
/** The ids of the last selected row, of those after it, and of those before it. @type {string[]} */
let nearby = [];

const rows = () => all("#panel-inbox .message").filter(isShown);

/** @param {HTMLElement | undefined} row */
function select(row) {
  if (!row) return;
  const ids = rows().map(({ id }) => id);
  const place = ids.indexOf(row.id);
  nearby = [...ids.slice(place), ...ids.slice(0, place).reverse()];
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

/** Where the keyboard was, or the nearest row that is left. */
function lastPlace() {
  const shown = new Map(rows().map((row) => [row.id, row]));
  return nearby.map((id) => shown.get(id)).find(Boolean) ?? rows()[0];
}

/** @param {HTMLElement | undefined} row @param {1 | -1} by */
function move(row, by) {
  const list = rows();
  select(row ? list[list.indexOf(row) + by] : lastPlace());
}

/**
 * Moves on at once, so that keys typed before the answer comes go to the next message.
 * @param {HTMLElement} row @param {HTMLElement} leaving The row, or all of its sender's. @param {string} key
 */
function clear(row, leaving, key) {
  const [button] = all(`[aria-keyshortcuts="${key}"]`, leaving);
  if (!button) return;
  const isGrouped = (/** @type {HTMLElement} */ other) => Boolean(other.closest(".sender-group"));
  const left = rows().filter((other) => other === row || (isGrouped(other) === isGrouped(row) && !leaving.contains(other) && !other.querySelector("[aria-busy]")));
  const place = left.indexOf(row);
  const isInGroup = leaving === row && isGrouped(row) && leaving.parentElement?.querySelector(".more");
  // A group that has more fills the gap, so the keyboard stays in it.
  const sibling = isInGroup ? left.find((other) => other !== row && other.parentElement === row.parentElement) : undefined;
  select(sibling ?? left[place + 1] ?? left[place - 1]);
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
    r: press('[aria-keyshortcuts="r"]', row),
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

function letGo() {
  isDriving = false;
  nearby = [];
}

document.addEventListener("pointerdown", letGo);

// The selected row may have moved to another list, which takes its focus away.
document.addEventListener("lull:rendered", () => {
  const isLost = [document.body, document.getElementById("panel-inbox")].some((place) => place === document.activeElement);
  if (!document.getElementById("panel-inbox")) letGo();
  if (isDriving && isLost) select(lastPlace());
});
