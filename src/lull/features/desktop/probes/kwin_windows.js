// Brings the window WANTED to the front, if one is, and tells Lull of all windows. kde.py loads it.
const isKWin6 = Boolean(workspace.windowList);
const windows = Array.from(isKWin6 ? workspace.windowList() : workspace.clientList()).filter((w) => w.normalWindow);

for (const window of windows.filter((w) => String(w.internalId) === WANTED)) {
  window.minimized = false;
  workspace[isKWin6 ? "activeWindow" : "activeClient"] = window;
}
const listed = windows.map((w) => [String(w.internalId), w.pid, w.caption, w.active]);
callDBus(LULL, "/", "org.kde.kwin.Lull", "Report", JSON.stringify(listed));
