// Sends a chat message and shows the reply as it streams. Finished turns are drawn by the server.

import { byId, on } from "../dom.js";
import { refresh } from "../panels.js";
import { Refusal } from "../send.js";

const NEAR_THE_END = 120;

/** @type {AbortController | null} */
let turn = null;
let following = true;

function messageBox() {
  return /** @type {HTMLTextAreaElement} */ (byId("chat-form").querySelector("textarea"));
}

async function say() {
  const box = messageBox();
  const text = box.value;
  if (turn || !text.trim()) return;
  box.value = "";
  await ask("/api/chat", { text }, () => (box.value ||= text));
}

/** @param {string} path @param {object} body @param {() => void} [ifNotAccepted] */
async function ask(path, body, ifNotAccepted) {
  turn = new AbortController();
  const reply = Object.assign(document.createElement("p"), { className: "said", dir: "auto" });
  byId("chat-reply").replaceChildren(reply);
  byId("chat-error").replaceChildren();
  messageBox().focus();
  following = true;
  let accepted = false;
  try {
    const response = await post(path, body, turn.signal);
    accepted = true;
    await refresh(byId("panel-chat"));
    for await (const line of lines(response)) {
      if (line.error) throw new Refusal(line.error);
      if (line.message) return;
      reply.textContent = (line.afresh ? "" : reply.textContent) + line.text;
      follow();
    }
    throw new Refusal("The reply broke off.");
  } catch (error) {
    if (!accepted) ifNotAccepted?.();
    if (error instanceof Refusal) byId("chat-error").textContent = error.message;
    else if (error instanceof TypeError) byId("chat-error").textContent = "Lull is not answering. Is it running?";
    else if (!turn.signal.aborted) throw error;
  } finally {
    await refresh(byId("panel-chat"));
    reply.remove();
    turn = null;
  }
}

/** @param {string} path @param {object} body @param {AbortSignal} signal */
async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
  if (!response.ok) throw new Refusal((await response.json()).detail);
  return response;
}

/** @param {Response} response JSON Lines. */
async function* lines(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const pieces = (unfinished + read.value).split("\n");
    unfinished = pieces.pop() ?? "";
    yield* pieces.map((piece) => JSON.parse(piece));
  }
}

/** Keeps the newest words in view, unless the user has scrolled up, or has messages above to read first. */
function follow() {
  const pane = byId("panel-chat").parentElement;
  const messagesAbove = byId("popups").hasChildNodes() || byId("presence").dataset.state === "has_insight";
  if (pane && following && (turn || !messagesAbove)) pane.scrollTop = pane.scrollHeight;
}

on("submit", "#chat-form", (_, event) => {
  event.preventDefault();
  say();
});
on("keydown", "#chat-form textarea", (_, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  say();
});
on("click", "#chat-retry", () => turn ?? ask("/api/chat/retry", {}));
on("click", "#chat-stop", () => turn?.abort());
byId("panel-chat").addEventListener("lull:rendered", follow);
byId("panel-chat").parentElement?.addEventListener("scroll", ({ currentTarget: pane }) => {
  if (pane instanceof HTMLElement) following = pane.scrollHeight - pane.scrollTop - pane.clientHeight < NEAR_THE_END;
});
