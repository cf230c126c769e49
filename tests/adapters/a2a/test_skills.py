import pytest
from a2a.utils import errors


async def test_an_agent_works_a_handoff_through_data_parts(served, connect, ana):
    worker = await connect(served, "cy")
    created = await ana.skill("create", goal="Price the launch", name="Q3 launch plan")
    assert [item["code"] for item in (await worker.skill("search", query="pricing"))["items"]] == [created["code"]]
    resumed = await worker.skill("resume", handoff_id="q3 launch plan", budget=500)
    assert "Price the launch" in resumed["brief"]
    with pytest.raises(errors.UnsupportedOperationError) as lost:
        await ana.skill("resume", handoff_id=created["code"])
    assert lost.value.data["code"] == "already_accepted"
    await worker.skill("complete", handoff_id=created["code"], lease=resumed["lease"], result="$5")
    assert (await ana.get(created["handoff_id"]))["artifacts"][0]["parts"] == [{"text": "$5"}]


async def test_an_agent_that_speaks_only_text_uses_slash_commands(ana):
    async def say(text, **fields):
        return (await ana.send(text, **fields))["parts"][0]["text"]

    assert await say("/list") == "No handoffs found."
    assert "is open: Price the launch" in await say('/create {"goal": "Price the launch", "name": "Q3 plan"}')
    assert "Price the launch" in await say("/Search prices")
    assert "Your lease on" in await say("/resume Q3 plan")
    assert "is waiting" in await say('/ask "Q3 plan" In dollars?')
    assert "is accepted" in await say("/answer Yes, dollars", taskId=(await ana.list()).tasks[0].id)
    assert "is completed" in await say('/complete "Q3 plan" Five dollars')
    assert '"result":"Five dollars"' in await say("/get Q3 plan")


async def test_a_streamed_skill_is_one_message(ana):
    [event] = [event async for event in ana.stream("/whoami", contextId="chat")]
    assert (event["message"]["contextId"], event["message"]["parts"][1]["data"]["subject"]) == ("chat", "ana")


async def test_a_retried_create_makes_one_handoff(ana):
    replies = [await ana.send("/create Tidy up", messageId="m1") for _ in range(2)]
    assert len({reply["parts"][1]["data"]["handoff_id"] for reply in replies}) == 1


@pytest.mark.parametrize("name", ["serach", "delegate", "steps", None, {"a": 1}])
async def test_an_unknown_operation_lists_the_real_ones(ana, name):
    with pytest.raises(errors.InvalidParamsError, match="create, get, search"):
        await ana.skill(name)
    assert (await ana.list()).total_size == 0
