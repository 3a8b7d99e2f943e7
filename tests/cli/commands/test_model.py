from tests.support.assistant import write_config
from tests.support.model_server import Failure
from tests.support.servers import run_lull


def test_a_refused_key_is_reported_and_every_call_can_be_read_back(server, home, model):
    write_config(home, model)
    model.script(Failure(401, "Bad key"), "Hello there")
    server.start(env={"LULL_LLM_API_KEY": "sk-test"})
    refused = run_lull("model", "test")
    assert (refused.returncode, "401: Bad key" in refused.stderr) == (1, True)
    assert run_lull("model", "test").stdout == "The model answered: Hello there\n"
    assert model.headers[0]["authorization"] == "Bearer sk-test"
    assert "Today (limit 40): 2 calls" in run_lull("model", "usage").stdout
    log = run_lull("model", "log").stdout
    assert log.count("Say hello") == 2
    assert "sk-test" not in log + server.log
