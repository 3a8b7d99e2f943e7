import pytest

from tests.support.servers import soon

NOTE_POPUPS = """() => {
  window.popped = [];
  new MutationObserver((records) => {
    for (const { addedNodes } of records) addedNodes.forEach((node) => popped.push(node.textContent));
  }).observe(document.getElementById("popups"), {childList: true});
}"""


@pytest.mark.parametrize("restarts", [2, pytest.param(50, marks=[pytest.mark.heavy, pytest.mark.timeout(900)])])
async def test_restarts_with_two_tabs_open_show_no_message_twice(browser, server, restarts):
    browser.tolerated += ["ERR_CONNECTION", "ERR_EMPTY_RESPONSE"]
    server.start()
    first = await browser.blank(server.url)
    await first.goto(server.api.post("/api/sessions").json()["path"])
    tabs = [first, await first.context.new_page()]
    await tabs[1].goto(first.url)
    for tab in tabs:
        await tab.wait_for_selector("body[data-connected]")
        await tab.evaluate(NOTE_POPUPS)

    texts = [f"[message {number}]" for number in range(restarts)]
    for text in texts:
        server.stop()
        server.start(port=server.url.rpartition(":")[2])
        id = server.api.post("/api/messages", json={"content": text, "urgency": 5}).json()["id"]
        await soon(lambda id=id: server.api.get(f"/api/messages/{id}").json()["status"] == "delivered")
        for tab in tabs:
            await tab.wait_for_selector("body[data-connected]")

    popped = [text for tab in tabs for text in await tab.evaluate("popped")]
    assert [sum(text in popup for popup in popped) for text in texts] == [1] * restarts
    await browser.close()
