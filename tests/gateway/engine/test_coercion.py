import pytest

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.engine.coercion import coerce
from handoff.gateway.handoffs.api import CreateRequest
from handoff.gateway.handoffs.packet import Packet
from tests.gateway.handoffs.test_brief import EVERYTHING

SAME_AS = [
    ({"next_steps": '["a", "b"]'}, {"next_steps": ["a", "b"]}),
    ({"next": "a", "nextSteps": [None, " ", {"step": "b"}]}, {"next_steps": ["a", "b"]}),
    ({"next_steps": [{"text": " "}, "a"]}, {"next_steps": ["a"]}),
    ({"next_steps": "[WIP] a"}, {"next_steps": ["[WIP] a"]}),
    ({"constraints": "[1, 2]"}, {"constraints": ["[1, 2]"]}),
    ({"summary": None, "facts": None, "workspace": None}, {}),
    ({"status": "", "visibility": "", "workspace": "", "expires_at": "", "facts": ""}, {}),
    ({"summary": ["One", "Two"]}, {"summary": "One\nTwo"}),
    ({"status": "Waiting for review"}, {"status": "waiting_for_review"}),
    ({"to_agent": "codex"}, {"target_agent": "codex"}),
    ({"files_touched": "a.py"}, {"changed_files": [{"path": "a.py"}]}),
    (
        {"facts": "A", "verified": ["B"], "inferred": '["C"]'},
        {"facts": [{"text": "A"}, {"text": "B", "trust": "verified"}, {"text": "C"}]},
    ),
    ({"dead_ends": {"option": "Retry", "why": "Hides it"}}, {"rejected": [{"text": "Retry", "rationale": "Hides it"}]}),
    ({"commands_run": [{"cmd": "make", "result": 0}]}, {"commands_run": [{"command": "make", "result": "0"}]}),
    ({"notes": {"title": "T", "content": "C"}}, {"notes": [{"text": "C", "title": "T"}]}),
    ({"citations": {"url": "https://example.com"}}, {"citations": [{"ref": "https://example.com", "kind": "url"}]}),
    ({"workspace": '{"branch": "main"}'}, {"workspace": {"branch": "main"}}),
    ({"packet": '{"summary": "Wrapped"}'}, {"summary": "Wrapped"}),
    (
        {"changed_files": [{"file": "a.py", "description": "Adds a clock"}]},
        {"changed_files": [{"path": "a.py"}], "extra": {"changed_files[0].description": "Adds a clock"}},
    ),
]


def packet_of(handoff):
    return Packet.model_validate(handoff.model_dump()).model_dump(exclude_defaults=True)


async def test_near_misses_are_read_as_they_were_meant(team):
    for given, meant in SAME_AS:
        assert packet_of(await team.ana.get(await team.ana.create(goal="G", **given))) == {"goal": "G", **meant}


async def test_a_whole_packet_comes_back_as_it_went_in(database, team):
    extra = {"big": 2**80, "small": 1e-9, "whole": 1.0, "none": None, "text": "'\"\\ %s :x \r\n\t\x1b 😀 \u2028"}
    sent = await team.ana.create(**EVERYTHING | {"extra": extra})
    seen = await team.ana.get(sent)
    assert Packet.model_validate(seen.model_dump()) == Packet.model_validate(EVERYTHING | {"extra": extra})
    hidden, *unmatched = sent.notices
    assert hidden.startswith("It is private, so benedict cannot see it")
    # There is no earlier packet, and no such member.
    assert [notice.partition(":")[0] for notice in unmatched] == ["retracts", "assignee"]


async def test_a_summary_alone_gives_the_goal(team):
    assert (await team.ana.create(summary="\n Fix the login\r\nIt fails at midnight")).goal == "Fix the login"


async def test_no_field_is_dropped_in_silence(team):
    sent = await team.ana.create(goal="G", ticket="POL-358", state="completed", facts=[{"text": "A", "odds": 0.5}])
    assert sent.notices == [
        "Ignored, as they cannot be set here: state.",
        "Unknown fields were kept under extra: ticket, facts[0].odds.",
    ]
    assert (await team.ana.get(sent)).extra == {"ticket": "POL-358", "facts[0].odds": 0.5}
    with pytest.raises(InvalidInput, match=r"colour is not an argument here\. Use: .*query"):
        await team.ana.search(colour="red")
    with pytest.raises(InvalidInput, match=r"message\.body"):
        await team.ana.create(goal="G", message={"body": "Would be lost"})


async def test_a_message_of_one_part_may_be_written_as_that_part(team):
    for message in ("Hello", {"text": "Hello"}, {"parts": "Hello", "message_id": None}, '{"parts": ["Hello"]}'):
        seen = await team.ana.get(await team.ana.create(goal="G", message=message))
        assert [said.text for said in seen.messages] == ["Hello"]


def test_spellings_of_one_list_are_joined_and_the_callers_lists_are_left_alone():
    given = {"constraints" + " " * number: [str(number)] for number in range(100)}
    assert coerce(CreateRequest, given) == ({"constraints": [*map(str, range(100))]}, [])
    assert given["constraints"] == ["0"]
