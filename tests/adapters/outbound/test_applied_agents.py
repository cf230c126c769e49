from a2a.helpers import new_text_part

from tests.support.remote_agents import eventually


async def translate(agent, task, message):
    await task.add_artifact([new_text_part("Bonjour")])
    await task.complete()


def test_applying_again_does_not_confirm_where_a_card_has_moved(server, remote):
    agent, elsewhere = remote(translate).start(), remote(translate).start()
    adam = server.client("adam", project="applied", role="admin")

    def apply(**fields):
        return adam.apply({"applied": {"agents": {"translator": {"card_url": agent.url, **fields}}}}, prune=True)

    apply(credential="one")
    assert adam.get(adam.create(goal="Hello", target_agent="translator").code, wait=30).result == "Bonjour"
    agent.stop()
    agent.card.supported_interfaces[0].url = f"{elsewhere.url}/rpc"
    agent.start()

    for credential in ("two", "two", "three"):
        apply(credential=credential)
        eventually(lambda: "until an admin confirms" in (adam.agent_get("translator").last_error or ""))
    call = adam.create(goal="Hello", target_agent="translator")
    assert adam.get(call.code, wait=1).result is None
    assert elsewhere.headers == []

    apply(credential="three", confirmed_urls=[f"http://127.0.0.1:{elsewhere.port}"])
    assert adam.get(call.code, wait=30).result == "Bonjour"
    assert elsewhere.headers[-1]["authorization"] == "Bearer three"
