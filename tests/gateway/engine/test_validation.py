import base64
from contextlib import suppress
from functools import reduce

import pytest

from conformance.planted import SECRETS
from handoff.gateway.base.errors import HandoffError, Internal, InvalidInput, TooLarge, Unavailable
from handoff.gateway.base.json_input import parse_json
from handoff.gateway.handoffs import indexing
from handoff.gateway.handoffs.api import Change
from handoff.gateway.registry import OPERATIONS

SECRET = SECRETS["github"].secret


def nested(depth):
    return reduce(lambda inner, _: [inner], range(depth), "core")


def file(content):
    return {"parts": [{"raw": base64.b64encode(content).decode()}]}


BAD_FIELDS = [
    ({"goal": " \n"}, InvalidInput, "goal: say what is wanted"),
    ({"goal": 7}, InvalidInput, "goal: input should be a valid string"),
    ({"summary": "a\x00b"}, InvalidInput, "summary holds a NUL byte, at position 1"),
    ({"next_steps": '["a\\u0000"]'}, InvalidInput, r"next_steps\[0\] holds a NUL byte"),
    ({"facts": ["ok", "\ud83d"]}, InvalidInput, r"facts\[1\]\.text holds half of a surrogate pair"),
    ({"bad\ud800key": 1}, InvalidInput, "surrogate"),
    ({"odds": float("nan")}, InvalidInput, "not a finite number"),
    ({"next_steps": 3}, InvalidInput, "next_steps: input should be a valid list"),
    ({"facts": [{"text": "A", "trust": "sure"}]}, InvalidInput, r"facts\[0\]\.trust: .*'verified'"),
    ({"decisions": [3]}, InvalidInput, "an object or a string"),
    ({"status": "stuck"}, InvalidInput, "status: .*'blocked'"),
    ({"name": "n" * 256}, InvalidInput, "name: .*255"),
    ({"expires_at": "soon"}, InvalidInput, "expires_at: .*such as 3h"),
    ({"expires_at": "2001-01-01"}, InvalidInput, "that time has passed"),
    ({"tree": nested(40)}, TooLarge, "max_nesting"),
    ({"tree": nested(5000)}, TooLarge, "max_nesting"),
    ({"summary": "字" * 90_000}, TooLarge, r"262,144 \(max_packet_bytes\)"),
]


async def test_bad_input_names_its_cause_and_writes_nothing(database, team, sql):
    sent = await team.ana.create(goal="Untouched")
    await team.ana.resume(sent)
    changes = "SELECT seq FROM events WHERE action != 'read'"
    before = sql(changes)
    for fields, error, words in BAD_FIELDS:
        for write in (
            team.owner.create(**{"goal": "G", "project_id": "brand-new"} | fields),
            team.ana.update(sent, **fields),
            team.ana.complete(sent, result="R", **fields),
        ):
            with pytest.raises(error, match=words):
                await write
    assert sql(changes) == before
    assert sql("SELECT count(*) FROM versions") == [(1,)]
    assert sql("SELECT id FROM projects ORDER BY id") == [("elsewhere",), ("shop",)]


async def test_whatever_travels_beside_a_packet_has_a_limit_too(team):
    sent = await team.ana.create(goal="G")
    await team.ana.resume(sent)
    huge = "x " * (1024 * 1024 + 1)
    for write in (
        team.ana.create(goal="G", message=file(huge.encode())),
        team.ana.complete(sent, result=huge),
        team.ana.attach(sent, artifacts=[huge]),
        team.ana.ask(sent, question=huge),
    ):
        with pytest.raises(TooLarge, match="max_attachment_bytes"):
            await write


ODD_VALUES = [True, -1, 2**64, 1e300, "", "-", "nan", "9" * 30, "\x00", "\udc00", "ﷺ" * 255, [], [[]], {}, {"": [None]}]


async def test_no_value_in_any_argument_is_a_fault_of_the_gateway(database, team):
    await team.owner.create(goal="G", project_id="shop")
    basics = {"goal": "G", "text": "T", "subject": "s", "artifacts": ["A"], "project_id": "shop"}
    basics["repository"] = {"name": "r", "keys": ["k"]}
    faults, tried, shared = [], set(), Change.model_fields
    for operation in OPERATIONS.values():
        fields = operation.request.model_fields
        # Most requests share these fields, so each is tried in create and in the first other request that has it.
        names = [name for name in fields if (name, operation.name == "create") not in tried or name not in shared]
        tried.update((name, operation.name == "create") for name in names)
        for name in names:
            arguments = {known: value for known, value in basics.items() if known in fields}
            if "handoff_id" in fields:
                arguments["handoff_id"] = (await team.owner.create(goal="G", project_id="shop")).code
                await team.owner.resume(arguments["handoff_id"])
            for value in ODD_VALUES:
                if (name, value) == ("wait", True):
                    continue
                with suppress(HandoffError):
                    try:
                        reply = await team.gateway.call(operation, team.owner.caller, arguments | {name: value})
                        reply.model_dump_json()
                    except (Internal, Unavailable):
                        faults.append((operation.name, name, value))
    assert faults == []


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('{"goal": \n}', "line 2, column 1"),
        (b'{"goal": "\xff"}', "not UTF-8"),
        ("[" * 100_000, "nested too deeply"),
        ("9" * 5000, "thousands of digits"),
    ],
    ids=["syntax", "encoding", "depth", "number"],
)
def test_broken_json_says_what_is_wrong(source, words):
    with pytest.raises(InvalidInput, match=words):
        parse_json(source)


async def test_a_secret_reaches_no_reply_row_or_log(database, team, sql, caplog):
    said = f"Use {SECRET} here"
    sent = await team.ana.create(goal=said, name=said, agent=SECRET, thread_id=SECRET, message=said, **{SECRET: said})
    assert "github_token in goal, line 1" in sent.notices[-1]
    replies = [
        await team.ben.resume(sent, session_id=SECRET),
        await team.ben.ask(sent, question=said, facts=[said]),
        await team.ben.complete(sent, result={"note": said}, artifacts=[said]),
        await team.ana.get(sent),
        await team.ana.search(query=said),
    ]
    for bad in ({"status": SECRET}, {"facts": [{"text": 1, SECRET: 2}]}, {"message": file(said.encode("utf-16"))}):
        with pytest.raises(InvalidInput) as refusal:
            await team.ana.create(goal="G", **bad)
        replies.append(vars(refusal.value))

    await team.gateway.follow_up(indexing.catch_up)
    tables = ("handoffs", "versions", "messages", "artifacts", "events", "handoff_terms")
    everything = str([sent, replies, caplog.text, [sql(f"SELECT * FROM {table}") for table in tables]])
    assert SECRET[4:].lower() not in everything.lower()


async def test_a_files_bytes_are_kept_unchanged(team):
    content = bytes(range(256))
    seen = await team.ben.get(await team.ana.create(goal="G", message=file(content)))
    assert base64.b64decode(seen.messages[0].parts[0].raw) == content
