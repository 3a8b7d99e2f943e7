// Tells Lull which window is in front. kde.py loads it, with LULL set to Lull's name on the bus.
// KWin 6 says "window" where KWin 5 said "client".
let front = null;

function report() {
  const frame = front && front.frameGeometry;
  const window = front
    ? {
        id: String(front.internalId),
        app: String(front.resourceClass),
        title: front.caption,
        box: [frame.x, frame.y, frame.width, frame.height],
        fullscreen: front.fullScreen,
      }
    : {};
  callDBus(LULL, "/", "org.kde.kwin.Lull", "Report", JSON.stringify(window));
}

function changesOf(window) {
  return window ? [window.captionChanged, window.fullScreenChanged].filter(Boolean) : [];
}

function follow(window) {
  changesOf(front).forEach((signal) => signal.disconnect(report));
  front = window;
  changesOf(front).forEach((signal) => signal.connect(report));
  report();
}

(workspace.windowActivated || workspace.clientActivated).connect(follow);
follow(workspace.activeWindow || workspace.activeClient);
