"""Times and searches as people type them, in every argument that takes one."""

from datetime import UTC, date, datetime, timedelta

import pytest
from pydantic import TypeAdapter, ValidationError

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.models import say_time
from handoff.gateway.registry import OPERATIONS

FIELDS = {
    f"{operation.name}.{name}": TypeAdapter(field.rebuild_annotation())
    for operation in OPERATIONS.values()
    for name, field in operation.request.model_fields.items()
    if "datetime" in repr(field.annotation)
}
AHEAD = ("valid_until", "expires_at")
ENDS = (*AHEAD, "agent_usage.until")  # Any other `until` means "before".
FIVE = datetime(2027, 1, 5, 17, tzinfo=UTC)
every_field = pytest.mark.parametrize("field", FIELDS)


def read(field, value):
    """Also as a gateway reads what a client has read and sent on."""
    adapter = FIELDS[field]
    moment = adapter.validate_python(value)
    assert adapter.validate_python(adapter.dump_python(moment, mode="json")) == moment
    return moment


def test_the_fields_are_found():
    assert {"memory_remember.valid_until", "token_create.expires_at", "audit.since"} <= FIELDS.keys()


@every_field
def test_a_bare_date_is_the_start_or_the_end_of_its_period(field):
    periods = {
        ("2027-01-01", "2027-12-31"): ["2027", 2027, " 2027\u00a0"],
        ("2028-02-01", "2028-02-29"): ["2028-02", "February 2028"],
        ("2027-01-05", "2027-01-05"): ["2027-01-05", "2027/1/5", "5 Jan 2027", "January 5, 2027", date(2027, 1, 5)],
    }
    for (first, last), spellings in periods.items():
        meant = f"{last}T23:59:59.999999+00:00" if field.endswith(ENDS) else f"{first}T00:00:00+00:00"
        assert {read(field, each).isoformat() for each in spellings} == {meant}


@every_field
def test_what_is_printed_and_what_programs_send_is_read(field):
    printed = [say_time(FIVE), "2027-01-05 17:00:00 UTC", "2027-01-05 17:00", "2027-01-05 17:00:00"]
    seconds = int(FIVE.timestamp())
    sent = [
        FIVE,
        "2027-01-05T17:00Z",
        "2027-01-05T18:00:00+01:00",
        seconds,
        f"{seconds}",
        seconds * 1000,
        seconds + 0.0,
    ]
    assert {read(field, each) for each in printed + sent} == {FIVE}
    span, way = timedelta(hours=3), 1 if field.endswith(AHEAD) else -1
    assert [read(field, each) for each in ("3h", "in 3 hours", "3 hours ago")] == [span, way * span, -way * span]
    assert [read(field, each) for each in ("just now", "in 1,095 days")] == [timedelta(), way * timedelta(days=1095)]


@every_field
def test_small_epoch_values_mean_what_they_did_in_the_first_release(field):
    for seconds in (0, 1, -1, 1.5, 3600, 86_400):
        meant = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
        assert read(field, seconds) == meant
        if not field.endswith(AHEAD):
            assert read(field, str(seconds)) == meant  # As in a URL.


@every_field
def test_what_is_ambiguous_is_refused_with_the_cause(field):
    causes = {
        "Put the year first": ["03/04/2027", "3.4.27", "03-04-2027 17:00", "3/4"],
        "a number alone": ["30", "3600", "20270105", "1.5", "-1"] if field.endswith(AHEAD) else [],
        "give a real date": ["2027-02-30", "soon", "2027-01-05 17:00 EST", "1969-01-01", "9" * 5000, True, []],
    }
    for cause, values in causes.items():
        for value in values:
            with pytest.raises(ValidationError, match=cause):
                read(field, value)


async def test_today_lasts_until_its_end(team):
    today = f"{(await team.ana.create(goal='Ship it')).created_at:%Y-%m-%d}"
    assert (await team.ana.memory_remember(content="A freeze is on", valid_until=today)).status == "active"
    assert say_time((await team.ana.create(goal="Test it", expires_at=today)).expires_at) == f"{today} 23:59 UTC"
    assert len((await team.ana.list(since=today)).items) == 2
    assert (await team.ana.list(since=1, until=today)).items == []
    assert (await team.adam.audit(project_id="shop", since=1, until=today, action=["create"])).items == []
    with pytest.raises(InvalidInput, match="has passed"):
        await team.ana.create(goal="Too late", expires_at="2 days ago")


async def test_memory_is_found_in_any_case_and_by_the_tag_shown(team, database):
    tagged = await team.ana.memory_remember(content="Ship on Tuesdays", tags=["release", "Größe"])
    over = await team.ana.memory_remember(content="Über uns → ПРИВЕТ, 100% at C:\\Temp")
    await team.ana.memory_remember(content="The release notes are long")
    queries = {tagged.memory_id: ["#release", "#RELEASE ship", "#größe", "GRÖSSE"]}
    queries[over.memory_id] = ["über", "ÜBER", "u\u0308ber", "uber", "привет", "→", "0%", "c:\\temp"]
    for memory_id, spellings in queries.items():
        for query in spellings:
            assert [each.memory_id for each in (await team.ana.memory_list(query=query)).items] == [memory_id], query
    for query, meant in (("#release", tagged), ("über", over)):
        assert meant.memory_id in [each.memory_id for each in (await team.ana.memory_recall(query=query)).items]


async def test_a_search_of_memory_pages_past_what_does_not_match(team, monkeypatch):
    monkeypatch.setattr("handoff.gateway.memory.records._SEARCH_BATCH", 2)
    for word in ("Über", "Äpfel", "Öl", "Übung", "Ärger", "Éclair", "Île"):
        await team.ana.memory_remember(content=word)
    first = await team.ana.memory_list(query="üb", limit=1)
    second = await team.ana.memory_list(query="üb", limit=1, cursor=first.next_cursor)
    assert [each.content for each in first.items + second.items] == ["Übung", "Über"] and not second.next_cursor


async def test_handoffs_agents_and_the_trail_are_found_in_any_case(team, database):
    await team.adam.agent_add(name="Überprüfer", description="Checks a release")
    made = await team.ana.create(goal="Über the release", name="Übergabe", agent="Ärztin (2.0)", target_agent="Ölbot")
    await team.ana.create(goal="Other work", agent="Ärztin (2x0)")
    for asked in ({"query": "über"}, {"query": "#release"}, {"name": "übergabe"}, {"target_agent": "ölbot"}):
        assert [each.handoff_id for each in (await team.ana.search(**asked)).items] == [made.handoff_id], asked
    for query in ("über", "UBERPRUFER", "#release"):
        assert [each.name for each in (await team.ana.agent_list(query=query)).items] == ["Überprüfer"], query
    for name in ("ärztin (2.0)", "ÄRZTIN (2.0)"):
        events = (await team.adam.audit(project_id="shop", by_agent=name)).items
        assert {each.agent for each in events} == {"Ärztin (2.0)"}
