from tests.support.assistant import chat
from tests.support.model_server import ModelServer


async def test_a_model_is_set_up_without_a_restart_and_its_key_is_never_shown(live, home, model):
    answer = await live.api.put("/api/model", json={"base_url": model.url, "main_model": "m", "key": " sk-secret\n"})
    assert answer.json()["has_key"]
    await chat(live, "Hello")
    assert model.headers[0]["authorization"] == "Bearer sk-secret"
    assert "sk-secret" not in answer.text + home.config.read_text() + str(await live.get("/api/model", limit=5))


async def test_a_stored_key_does_not_follow_the_address_to_another_server(with_model):
    await with_model.api.put("/api/model", json={"key": "sk-secret"})
    with ModelServer() as other:
        await with_model.api.put("/api/model", json={"base_url": other.url})
        await chat(with_model, "Hello")
    assert "sk-secret" not in str(other.headers[0])


async def test_a_wrong_set_up_is_refused_and_changes_nothing(live, home):
    before = home.config.read_text()
    answer = await live.api.put("/api/model", json={"base_url": "localhost:11434", "main_model": "m"})
    assert (answer.status_code, "llm.base_url" in answer.text) == (422, True)
    assert home.config.read_text() == before


async def test_saving_the_soul_does_not_overwrite_an_edit_made_elsewhere(live, home):
    assert (await live.api.put("/api/soul", json={"text": "Name: Ada", "replaces": ""})).json()["name"] == "Ada"
    home.soul.write_text("Name: Grace")
    assert (await live.api.put("/api/soul", json={"text": "Name: Al", "replaces": "Name: Ada"})).status_code == 422
    assert live.lull.assistant.user_name() == "Grace"


async def test_an_empty_key_sent_with_an_empty_address_erases_the_old_servers_key(with_model, home):
    await with_model.api.put("/api/model", json={"key": "sk-secret"})
    await with_model.api.put("/api/model", json={"base_url": "", "key": ""})
    assert "sk-secret" not in home.secrets.read_text()
