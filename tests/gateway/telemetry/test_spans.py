from contextlib import suppress

import pytest

from handoff.gateway.base.errors import HandoffError, Internal
from handoff.gateway.engine.handlers import HANDLERS
from handoff.gateway.handoffs.api import UPDATE
from handoff.gateway.registry import OPERATIONS
from tests.gateway.spans import recording
from tests.gateway.team import handler_of


@pytest.fixture
def spans(team):
    with recording() as finished:
        yield finished


async def test_each_operation_has_one_span_with_no_content(team, spans):
    await team.ana.create(goal="Zebra", name="zebra")
    for operation in OPERATIONS.values():
        fields = operation.request.model_fields.keys() & {"handoff_id", "goal", "query", "text", "result"}
        with suppress(HandoffError):
            await team.gateway.call(operation, team.ana.caller, dict.fromkeys(fields, "Zebra"))

    served = [span.name for span in spans()[1:] if "handoff.operation" in span.attributes]
    without_a_move = ("claim", "bulk_claim", "bulk_complete", "attach", "agent_call")
    assert served == [f"handoff.{name}" for name in OPERATIONS if name not in without_a_move]
    assert not any("zebra" in span.to_json().lower() for span in spans())


async def test_a_call_has_a_span_for_sending_or_a_rules_refusal_and_none_for_waiting_on(team, spans):
    await team.owner.agent_add(name="payer", project_id="shop", callers=["ana"])
    called = await team.ana.agent_call(agent="payer", message="Pay", wait=0.05)
    await team.ana.agent_call(handoff_id=called.handoff_id, wait=0.05)
    with pytest.raises(HandoffError):
        await team.ben.agent_call(agent="payer", message="Pay")

    sent, refused = (span.attributes for span in spans() if span.name == "handoff.agent_call")
    assert (sent["handoff.id"], refused["handoff.rule"]) == (called.handoff_id, "callers")


async def test_a_span_names_the_handoff_and_its_event_names_the_span(team, spans):
    sent = await team.ana.using("codex").create(goal="G")
    with pytest.raises(HandoffError):
        await team.ben.update(sent, action="complete")
    created, refused = spans()

    assert dict(created.attributes) == {
        "handoff.operation": "create",
        "handoff.door": "http",
        "enduser.id": "ana",
        "gen_ai.agent.id": "codex",
        "handoff.id": sent.handoff_id,
        "handoff.project_id": "shop",
        "handoff.chain_id": sent.handoff_id,
        "handoff.source_agent": "codex",
        "gen_ai.conversation.id": sent.thread_id,
        "handoff.state": "open",
        "handoff.transition": "new->open",
    }
    assert (refused.name, refused.attributes["error.type"]) == ("handoff.complete", "illegal_transition")
    traces = [event.trace_id for event in (await team.ana.audit(sent)).items]
    assert traces == [f"{span.context.trace_id:032x}" for span in (created, refused)]


async def test_a_fault_of_the_gateway_changes_nothing_and_quotes_no_packet(team, spans, monkeypatch, caplog):
    update = handler_of(UPDATE)

    def update_then_crash(write, request):
        update(write, request)
        raise ValueError(request.summary)

    monkeypatch.setitem(HANDLERS, UPDATE, update_then_crash)
    sent = await team.ana.create(goal="G")
    with pytest.raises(Internal) as fault:
        await team.ana.update(sent, summary="Zebra")

    assert (await team.ana.get(sent)).version == 1
    assert "update_then_crash" in caplog.text
    assert "Zebra" not in caplog.text + fault.value.message + spans()[1].to_json()
