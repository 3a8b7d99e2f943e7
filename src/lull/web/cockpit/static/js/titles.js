// A finger cannot hover, so a tap shows the tooltip of anything that does nothing else.

import { toast } from "./dom.js";

// A touch that scrolls ends in pointercancel instead.
document.addEventListener("pointerup", ({ pointerType, target }) => {
  if (pointerType !== "touch" || !(target instanceof Element) || target.closest("a, button, summary, label, input")) return;
  const titled = target.closest("[title], svg :has(> title)");
  const text = titled?.getAttribute("title") ?? titled?.querySelector("title")?.textContent;
  if (text) toast(text);
});
