"""One trace for each chain: its shape, its periods, and what is kept of a caller's context."""

import asyncio

import pytest

from handoff.gateway.base.errors import HandoffError, Internal
from handoff.gateway.engine.handlers import HANDLERS
from handoff.gateway.handoffs.api import UPDATE
from handoff.gateway.handoffs.telemetry import onward_context
from handoff.gateway.registry import OPERATIONS
from handoff.gateway.telemetry.context import calling_from, note_door, parse
from tests.gateway.spans import recording
from tests.gateway.team import handler_of

ANAS, BENS = f"00-{'a' * 32}-{'1' * 16}-01", f"00-{'b' * 32}-{'2' * 16}-01"
HOUR_NS = 3600 * 10**9


@pytest.fixture
def spans(team):
    with recording() as finished:
        yield finished


def tree(spans):
    """Each span's name, under its parent's."""
    known = {span.context.span_id for span in spans}

    def below(parent_id, depth):
        for span in spans:
            if (span.parent.span_id if span.parent and span.parent.span_id in known else None) == parent_id:
                yield "  " * depth + span.name
                yield from below(span.context.span_id, depth + 1)

    assert len(known) == len(spans)
    assert len({span.context.trace_id for span in spans}) == 1
    return list(below(None, 0))


def named(spans, name):
    return [span for span in spans() if span.name == name]


def hours(span):
    return round((span.end_time - span.start_time) / HOUR_NS, 2)


async def test_a_chain_is_one_tree_with_a_root_and_links_to_each_caller(database, team, spans, clock):
    ben, cy = team.ben.using("builder"), team.cy.using("tester")
    sent = await team.ana.using("planner").create(goal="G")
    clock.advance(hours=48)
    with calling_from(BENS):
        await ben.resume(sent)
    await ben.ask(sent, text="Which?")
    clock.advance(hours=3)
    await team.ana.answer(sent, text="That")
    passed = await ben.create(goal="G", supersedes_handoff_id=sent.handoff_id)
    await cy.resume(passed)
    await cy.complete(passed, result="Done")

    assert tree(spans()) == [
        "handoff.create",
        "  handoff.wait_for_agent",
        "  handoff.resume",
        "  handoff.answer",
        "  invoke_agent builder",
        "    handoff.ask",
        "    handoff.wait_for_answer",
        "    handoff.create",
        "      handoff.wait_for_agent",
        "      handoff.resume",
        "      invoke_agent tester",
        "        handoff.complete",
    ]
    assert spans()[0].parent is None
    assert [hours(span) for span in named(spans, "handoff.wait_for_agent")] == [48, 0]
    assert [hours(named(spans, name)[0]) for name in ("handoff.wait_for_answer", "invoke_agent builder")] == [3, 3]
    (linked,) = [span for span in spans() if span.links]
    assert (linked.name, f"{linked.links[0].context.trace_id:x}") == ("handoff.resume", "b" * 32)
    assert linked.attributes["handoff.transition"] == "open->accepted"
    assert linked.attributes["handoff.source_agent"] == "planner"


async def test_the_clock_ends_a_period_once_and_at_its_due_time(team, spans, clock, settings):
    sent = await team.ana.create(goal="G")
    await team.ben.using("builder").resume(sent)
    clock.advance(seconds=settings.lease + 3600)
    await asyncio.gather(team.gateway.sweep(), team.gateway.sweep())
    await team.cy.resume(sent)

    (held,) = named(spans, "invoke_agent builder")
    assert (hours(held), held.attributes["error.type"]) == (settings.lease / 3600, "lapse")
    assert hours(named(spans, "handoff.wait_for_agent")[-1]) == 1
    assert {event.trace_id for event in (await team.ana.audit(sent)).items} == {f"{held.context.trace_id:032x}"}


async def test_a_takeover_ends_one_holding_and_begins_another(team, spans):
    sent = await team.ana.create(goal="G")
    await team.ben.using("builder").resume(sent)
    await team.adam.using("tester").resume(sent, force=True)
    await team.ana.cancel(sent)

    held = [span for span in spans() if span.name.startswith("invoke_agent")]
    assert [(span.attributes["gen_ai.agent.id"], span.attributes["handoff.ended_by"]) for span in held] == [
        ("builder", "resume"),
        ("tester", "cancel"),
    ]


async def test_a_rolled_back_move_ends_no_period_and_a_rerun_one_ends_it_once(team, spans, monkeypatch):
    def cancel_then_crash(write, request):
        cancel(write, OPERATIONS["cancel"].request(handoff_id=request.handoff_id))
        raise ValueError

    cancel = handler_of(OPERATIONS["cancel"])
    monkeypatch.setitem(HANDLERS, UPDATE, cancel_then_crash)
    kept, cancelled = await team.ana.create(goal="One"), await team.ana.create(goal="Two")
    together = team.ana.cancel(cancelled), team.ana.update(kept, summary="S")
    _, fault = await asyncio.gather(*together, return_exceptions=True)

    assert isinstance(fault, Internal)
    assert [span.attributes["handoff.id"] for span in named(spans, "handoff.wait_for_agent")] == [cancelled.handoff_id]
    assert "handoff.transition" not in named(spans, "handoff.update")[0].attributes


async def test_a_retry_stays_in_the_trace_and_a_bulk_move_shows_in_each(team, spans):
    first = await team.ana.create(goal="One", target_agent="builder")
    await team.ana.create(goal="Two", target_agent="builder")
    await team.ana.bulk_cancel(target_agent="builder")
    await team.ana.retry(first)

    one, two = [span.context.trace_id for span in named(spans, "handoff.create")]
    assert sorted(span.context.trace_id for span in named(spans, "handoff.bulk_cancel")) == sorted([one, two])
    assert [span.context.trace_id for span in named(spans, "handoff.retry")] == [one]


async def test_a_context_is_stored_with_nothing_exported_and_continued_later(team, monkeypatch):
    with monkeypatch.context() as patch, calling_from(ANAS, "vendor=1, no good,other=2"):
        patch.setattr("handoff.gateway.telemetry.spans.outlet", lambda: None)
        sent = await team.ana.create(goal="G")
    with recording() as spans:
        await team.ben.resume(sent)

    assert {(f"{span.context.trace_id:x}", f"{span.parent.span_id:x}") for span in spans()} == {("a" * 32, "1" * 16)}
    assert {span.context.trace_state.to_header() for span in spans()} == {"vendor=1,other=2"}


async def test_an_untraced_handoff_gets_a_root_at_its_first_traced_move(team, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("handoff.gateway.telemetry.spans.outlet", lambda: None)
        sent = await team.ana.create(goal="G")
    with recording() as spans:
        await team.ben.resume(sent)
        await team.ben.complete(sent, result="Done")

    assert tree(spans()) == ["handoff.resume", "  handoff.wait_for_agent", "  invoke_agent", "    handoff.complete"]


async def test_a_chain_that_was_not_sampled_stays_so(team, spans):
    with calling_from(ANAS[:-2] + "00"):
        sent = await team.ana.create(goal="G")
    with calling_from(BENS):
        await team.ben.resume(sent)
        await team.ben.complete(sent, result="Done")

    assert spans() == ()
    assert (await team.ana.audit(sent)).items[-1].trace_id == "a" * 32


async def test_a_holder_is_given_the_span_of_its_holding(team, spans, monkeypatch):
    def tell(call, request):
        reply = get(call, request)
        told.append(onward_context(call, call.handoff))
        return reply

    told, get = [], handler_of(OPERATIONS["get"])
    monkeypatch.setitem(HANDLERS, OPERATIONS["get"], tell)
    with calling_from(ANAS, "vendor=1"):
        sent = await team.ana.create(goal="G")
    await team.ben.resume(sent)
    await team.ben.get(sent)
    await team.ben.release(sent)

    span_id = named(spans, "invoke_agent")[0].context.span_id
    assert told == [{"traceparent": f"00-{'a' * 32}-{span_id:016x}-01", "tracestate": "vendor=1"}]


async def test_polls_and_steps_have_no_span_until_they_move_something(team, spans):
    await team.ben.claim(agent="builder")
    sent = await team.ana.create(goal="G", target_agent="builder")
    await team.ana.steps(sent, after=0)
    await team.ben.claim(agent="builder")

    assert tree(spans()) == ["handoff.create", "  handoff.wait_for_agent", "  handoff.claim"]


async def test_a_stranger_cannot_add_to_a_chains_trace(team, spans):
    sent = await team.ana.create(goal="G")
    with pytest.raises(HandoffError):
        await team.olga.get(sent)

    created, refused = spans()
    assert refused.context.trace_id != created.context.trace_id


async def test_a_doors_notes_last_for_one_request(team, spans):
    with calling_from("nonsense"):
        note_door("SendMessage", **{"a2a.method.name": "SendMessage", "a2a.tenant": ""})
        await team.ana.create(goal="G")
    await team.ana.search()

    assert [(span.name, [name for name in span.attributes if "a2a" in name]) for span in spans()] == [
        ("SendMessage", ["a2a.method.name"]),
        ("handoff.search", []),
    ]


@pytest.mark.parametrize(
    "given",
    [None, 7, "", ANAS.upper(), ANAS + "-x", "ff" + ANAS[2:], ANAS.replace("a", "0"), ANAS.replace("1" * 16, "0" * 16)],
)
def test_a_malformed_traceparent_is_ignored(given):
    assert parse(given, "vendor=1") is None


def test_a_later_version_is_read_and_a_long_tracestate_loses_whole_members():
    ids = parse(f" 01{ANAS[2:]}-more ", ",".join(f"k{number}={'v' * 200}" for number in range(5)))

    assert (ids.traceparent, ids.state) == (ANAS, f"k0={'v' * 200},k1={'v' * 200}")
