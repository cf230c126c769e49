"""Bad input gets each door's proper error, which names the cause, and writes nothing."""

import codecs
import json
import logging
from contextlib import AsyncExitStack
from uuid import uuid4

import httpx
import pytest

from conformance.doors.cli import reply_of
from handoff import errors
from tests.across_doors.staging import stage
from tests.across_doors.support import DOORS, outcome


@pytest.fixture(scope="module")
def ana(server):
    return server.client("ana")


@pytest.fixture(scope="module")
async def doors(server):
    async with AsyncExitStack() as opened:
        token = server.token("ana")
        yield {name: await opened.enter_async_context(door(server.url, token)) for name, door in DOORS.items()}


@pytest.fixture(scope="module")
def wire(server):
    headers = {"Authorization": f"Bearer {server.token('ana')}", "Content-Type": "application/json"}
    with httpx.Client(base_url=server.url, headers=headers, timeout=60) as client:
        yield client


@pytest.fixture(autouse=True)
def _no_fault_is_logged(caplog):
    yield
    assert [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR] == []


# What a caller can get wrong through any client: the state to start from, the call, the code, and words of the message.
MISTAKES = {
    "a number for text": ("open", "create", {"goal": 7}, "invalid_input", ["goal"]),
    "a wrong type inside a list": (
        "open",
        "create",
        {"goal": "Go", "facts": ["Fine", {"text": "Hm", "trust": "maybe"}]},
        "invalid_input",
        ["facts[1].trust", "verified"],
    ),
    "text for a number": ("open", "resume", {"budget": "plenty"}, "invalid_input", ["budget"]),
    "a number out of range": ("open", "resume", {"budget": 5}, "invalid_input", ["budget", "200"]),
    "no goal": ("open", "create", {"next_steps": ["Go"]}, "invalid_input", ["goal"]),
    "an empty goal": ("open", "create", {"goal": ""}, "invalid_input", ["goal"]),
    "a blank goal": ("open", "create", {"goal": " \n\t"}, "invalid_input", ["goal"]),
    "a goal that is erased": ("open", "update", {"goal": " "}, "invalid_input", ["goal"]),
    "an oversized packet": ("open", "update", {"summary": "word " * 60_000}, "too_large", ["max_packet_bytes"]),
    "an unknown id": ("open", "get", {"handoff_id": str(uuid4())}, "not_found", ["search"]),
    "an unknown code": ("open", "complete", {"handoff_id": "7F3K-91QZ"}, "not_found", ["search"]),
    "finishing untaken work": ("open", "complete", {"result": "Done"}, "illegal_transition", ["open", "Resume it"]),
    "taking ended work": ("cancelled", "resume", {}, "illegal_transition", ["cancelled", "retry"]),
    "an answer to no question": ("accepted", "answer", {"text": "Yes"}, "illegal_transition", ["accepted", "ask"]),
    "a stale version": (
        "accepted",
        "complete",
        {"version": 7, "summary": "Half", "result": "Done"},
        "stale_version",
        ["version 1", "Get it again"],
    ),
    "good progress with a bad move": ("accepted", "ask", {"summary": "Half"}, "invalid_input", ["text", "question"]),
}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("mistake", MISTAKES)
async def test_a_mistake_is_named_and_writes_nothing(doors, ana, stored, door, mistake):
    state, operation, arguments, code, words = MISTAKES[mistake]
    work = stage(ana, state)
    about = {} if operation == "create" else {"handoff_id": work.code, "lease": work.lease}
    before = stored()

    seen = await outcome(doors[door].call(operation, **about | arguments))

    assert seen.get("refused") == code, seen
    assert [word for word in words if word not in seen["message"]] == [], seen
    assert stored() == before


@pytest.mark.parametrize("door", DOORS)
async def test_a_name_that_fits_several_handoffs_lists_them(server, doors, stored, door):
    name = f"Launch plan by {door}"
    codes = [server.client(author).create(goal="Plan the launch", name=name).code for author in ("ben", "cy")]
    before = stored()

    with pytest.raises(errors.Ambiguous) as refusal:
        await doors[door].call("resume", handoff_id=name.upper())

    assert all(code in refusal.value.message for code in codes)
    assert stored() == before


def _nested(depth):
    return b'{"goal": "Go", "extra": {"deep": ' + b"[" * depth + b"]" * depth + b"}}"


# What no SDK's client would send, as the bytes of a create's arguments, with words of which the error must have one.
MALFORMED = {
    "broken JSON": (b'{"goal": "Go", "next_steps": ["Start",, }', ["JSON"]),
    "not UTF-8": (b'{"goal": "Caf\xe9"}', ["UTF-8"]),
    "an escaped NUL": (rb'{"goal": "Go", "summary": "a\u0000b"}', ["summary holds a NUL"]),
    "a NUL in a field's name": (rb'{"goal": "Go", "a\u0000b": 1}', ["a?b holds a NUL"]),
    "a bare NUL": (b'{"goal": "a\x00b"}', ["JSON", "0x00"]),
    "a lone surrogate": (rb'{"goal": "Go", "summary": "a\ud83db"}', ["summary holds half of a surrogate"]),
    "an infinite number": (b'{"goal": "Go", "size": 1e999}', ["size is not a finite number"]),
    "nesting past the limit": (_nested(40), ["max_nesting"]),
    "nesting past any parser": (_nested(100_000), ["max_nesting"]),
    "an oversized body": (b'{"goal": "' + b"a" * 5_000_000 + b'"}', ["max_request_bytes"]),
}


def _over_http(wire, arguments):
    response = wire.post("/memory/handoffs", content=arguments)
    assert response.status_code in (400, 413, 422), response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["code"] in ("invalid_input", "too_large")
    return response.json()["detail"]


def _over_json_rpc(wire, path, headers, method, params, arguments):
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    response = wire.post(path, headers=headers, content=call.replace(b'"ARGUMENTS"', arguments))
    assert response.status_code < 500, response.text
    reply = response.json()
    if response.status_code == 413:  # Refused before any door sees it.
        return reply["detail"]
    if "error" in reply:
        assert reply["error"]["code"] in (-32700, -32600, -32602), reply
        return reply["error"]["message"]
    assert reply["result"].get("isError"), reply
    return reply["result"]["content"][0]["text"]


def _over_a2a(wire, arguments):
    params = {"message": {"messageId": str(uuid4()), "role": "ROLE_USER", "parts": [{"data": "ARGUMENTS"}]}}
    skill = arguments.replace(b"{", b'{"operation": "create", ', 1)
    return _over_json_rpc(wire, "/a2a", {"A2A-Version": "1.0"}, "SendMessage", params, skill)


def _over_mcp(revision):
    params = {"name": "memory_handoff_create", "arguments": "ARGUMENTS"}
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": revision}
    if revision >= "2026":
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": params["name"]}
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
    return lambda wire, arguments: _over_json_rpc(wire, "/mcp", headers, "tools/call", params, arguments)


SENDERS = {"http": _over_http, "a2a": _over_a2a, "mcp": _over_mcp("2026-07-28"), "old mcp": _over_mcp("2025-11-25")}


@pytest.mark.parametrize("door", [*SENDERS, "cli"])
@pytest.mark.parametrize("fault", MALFORMED)
async def test_a_malformed_request_is_refused_and_writes_nothing(doors, wire, stored, door, fault):
    arguments, words = MALFORMED[fault]
    before = stored()

    if door == "cli":
        finished = await doors["cli"].run("create", doors["cli"].file(arguments))
        assert (finished.status, finished.stdout) == (1, "")
        message = finished.stderr
    else:
        message = SENDERS[door](wire, arguments)

    assert any(word in message for word in words), message
    assert "Traceback" not in message
    assert len(message) < 500
    assert stored() == before


PACKET = '{\n  "goal": "Réserver la salle 会议室",\n  "next_steps": ["Call"]\n}\n'
UNUSUAL_FILES = {
    "BOM": codecs.BOM_UTF8 + PACKET.encode(),
    "CRLF": PACKET.replace("\n", "\r\n").encode(),
    "UTF-16": PACKET.encode("utf-16"),
    "code fence": f"```json\n{PACKET}```\n".encode(),
}


@pytest.mark.parametrize("form", UNUSUAL_FILES)
async def test_a_file_in_an_unusual_form_reads_like_a_clean_one(doors, ana, form):
    cli = doors["cli"]
    saved = ana.get(reply_of(await cli.run("create", "--json", cli.file(UNUSUAL_FILES[form])))["code"])
    assert (saved.goal, saved.next_steps) == ("Réserver la salle 会议室", ["Call"])


def test_a_note_that_happens_to_be_json_is_kept_as_its_text(ana):
    config = '{"region": "eu", "replicas": 3}'
    assert [note.text for note in ana.get(ana.create(goal="Deploy", notes=[config]).code).notes] == [config]
