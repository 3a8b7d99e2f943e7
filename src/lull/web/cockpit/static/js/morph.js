// Makes an element like a newer copy of itself, in place. Focus, scrolling, typed text and open <details> survive,
// as only attributes are copied: a browser ignores `value` and `checked` once the user has changed them.

const SET_BY_THE_PAGE = new Set(["open", "aria-busy", "aria-invalid", "data-edited", "data-query", "data-stale", "tabindex"]);

/** @param {Element} old @param {Element} fresh */
export function morph(old, fresh) {
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && !SET_BY_THE_PAGE.has(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (!old.hasAttribute("data-keep")) morphChildren(old, fresh);
}

/** @param {Element} old @param {Element} fresh */
function morphChildren(old, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...old.childNodes].reverse()) {
    if (isOutcome(node)) continue;
    const alike = spare.get(kind(node)) ?? [];
    spare.set(kind(node), alike);
    alike.push(node);
  }
  const pairs = [...fresh.childNodes].map((node) => ({ node, match: spare.get(kind(node))?.pop() }));
  for (const node of [...spare.values()].flat()) node.remove();

  // Moving an element takes its focus away, so it is the others that move around the one that has it.
  const focused = pairs.findIndex(({ match }) => match?.contains(document.activeElement));
  let cursor = old.firstChild;
  pairs.forEach(({ node, match }, index) => {
    while (cursor && isOutcome(cursor)) cursor = cursor.nextSibling;
    if (match && (match === cursor || index === focused)) cursor = match.nextSibling;
    else old.insertBefore(match ?? node, cursor);
    if (match instanceof Element && node instanceof Element) morph(match, node);
    else if (match && match.nodeValue !== node.nodeValue) match.nodeValue = node.nodeValue;
  });
}

/** Nodes of one kind are matched in their order. @param {Node} node */
function kind(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const name = node.getAttribute("id") ?? node.getAttribute("name") ?? node.getAttribute("data-send") ?? node.classList[0];
  // What the user chose must stay with its value when the list around it changes.
  const isChoice = node.matches("option, [type=checkbox], [type=radio]");
  return `${node.nodeName} ${name} ${isChoice ? node.getAttribute("value") : ""}`;
}

/** A form's last result or error was added by send.js, and survives a refresh. @param {Node} node */
function isOutcome(node) {
  return node instanceof Element && node.classList.contains("outcome");
}
