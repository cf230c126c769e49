"""Every operation, through every door, in every role, with the gateway's tokens and with a provider's."""

import json
from contextlib import AsyncExitStack
from uuid import uuid4

import pytest
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_text_part
from a2a.types import ListTasksRequest, SubscribeToTaskRequest
from a2a.utils.errors import TaskNotFoundError
from mcp import MCPError

from conformance.doors.a2a import refusals
from handoff import Client, errors
from handoff.gateway.base.caller import Scope
from handoff.gateway.registry import OPERATIONS
from tests.across_doors.samples import SAMPLES, offered
from tests.across_doors.samples.memory import LEAVE_A_TRACE
from tests.across_doors.staging import Work, recall, stage
from tests.across_doors.support import DOORS, outcome
from tests.support.provider import EVERY_SCOPE, shared_provider

RANKS = ["anyone", "reader", "writer", "admin", "owner"]
NOTHING = Work(str(uuid4()), str(uuid4()), "7F3K-91QZ", "No such name", "nowhere")
SERVERS = ["sqlite", "postgresql", "provider"]
# A session's start is declared a possible write, but a reader may call it, and here it has nothing to change.
WRITES = {name for name, operation in OPERATIONS.items() if operation.writes} - {"session_start"}


@pytest.fixture(scope="module")
def tokens(server):
    own = own_tokens(server)
    return own | provider_tokens(server, own["owner"]) if server.settings.providers else own


def provider_tokens(server, owners_token):
    """People who get their roles by a group and by e-mail, and machines by name. No provider speaks for the owner."""
    provider = shared_provider()
    provider.account("rita", groups=["readers"])
    with Client(server.url, owners_token) as owner:
        owner.member_add(project_id="team", group="corp:readers", role="reader")
        owner.member_add(project_id="team", email="wes@example.test", role="writer")
        owner.member_add(project_id="team", group="corp:client:opaque-ada", role="admin")
        owner.member_add(project_id="rivals", group="corp:client:mallory", role="admin")
    tokens = {
        "non-member": provider.machine_token("mallory", EVERY_SCOPE),
        "reader": provider.person_tokens("rita", scope=EVERY_SCOPE)["access_token"],
        "read-only token": provider.person_tokens("wes", scope="handoff:read memory:read")["access_token"],
        "writer": provider.person_tokens("wes", scope=EVERY_SCOPE)["access_token"],
        "admin": provider.machine_token("opaque-ada", EVERY_SCOPE),
    }
    for token in tokens.values():  # A first call enrols its caller, which no test should take for its own change.
        with Client(server.url, token) as client:
            client.whoami()
    return tokens


def own_tokens(server):
    every_scope = list(Scope)
    return {
        "non-member": server.token("mallory", project="rivals", role="admin"),
        # The first is held back by the role alone, and the second, who sent and holds the work, by the token alone.
        "reader": server.token("rita", role="reader", scopes=every_scope),
        "read-only token": server.token("wes", scopes=["handoff:read", "memory:read"]),
        "writer": server.token("wes", scopes=every_scope),
        "admin": server.token("ada", role="admin"),
        "owner": server.token("owner", role="admin"),
    }


@pytest.fixture(scope="module")
def staged(server, tokens):
    clients = {role: server.enter_context(Client(server.url, tokens[role])) for role in RANKS[1:]}

    def make(state, by="writer"):
        work = stage(clients[by], state, clients["owner"])
        if state == "recalled":
            return work._replace(traces={role: recall(clients[role]) for role in ("reader", "admin")})
        if state != "hooked":
            return work
        return work._replace(reference=clients["admin"].webhook_add("https://hooks.example.com").webhook_id)

    return make


@pytest.fixture(scope="module")
async def doors(server, tokens):
    async with AsyncExitStack() as opened:
        yield {
            name: {role: await opened.enter_async_context(door(server.url, token)) for role, token in tokens.items()}
            for name, door in DOORS.items()
        }


def test_every_operation_has_sample_calls():
    assert {name for name, samples in SAMPLES.items() if samples} == set(OPERATIONS)


def test_no_sample_lets_a_reader_write():
    lenient = {name for name, samples in SAMPLES.items() for sample in samples if sample.needs in ("anyone", "reader")}
    assert lenient == OPERATIONS.keys() - WRITES - {"apply_export"}  # That read is for admins.


@pytest.mark.parametrize(("door", "operation"), [(door, name) for door in DOORS for name in offered(door)])
async def test_each_role_can_do_what_it_may_and_no_more(server, doors, staged, stored, door, operation):
    for sample in SAMPLES[operation]:

        async def attempt(role, work, sample=sample):
            work = work._replace(memory=work.traces.get(role, work.memory))
            return await outcome(doors[door][role].call(operation, **sample.arguments(work)))

        about_nothing = await attempt("non-member", NOTHING)
        work = staged(sample.state)
        before = stored()

        for reference in (work.handoff_id, work.code, work.name):
            seen = await attempt("non-member", work._replace(reference=reference))
            assert seen == about_nothing
            assert "refused" in seen or sample.needs == "anyone"
            assert_shows_nothing(seen, work)

        if traced := operation in LEAVE_A_TRACE:
            assert stored() == before
            before = stored(but_for_recall=True)
        for role in ("reader", "read-only token"):
            seen = await attempt(role, work)
            if RANKS.index(sample.needs) <= RANKS.index("reader"):
                assert_worked(seen, sample, operation, work)
            else:
                hidden = sample.state == "draft" and role == "reader"
                assert seen.get("refused") == ("not_found" if hidden else "forbidden"), (role, seen)
        # A holder who reads is at work, but a token that may not write does not even renew the lease.
        assert stored(but_for_recall=traced) == before

        for role in ("writer", "admin"):
            # Whoever speaks A2A is an agent, and so is the client that a provider's token names.
            for_a_person = operation in ("memory_review", "approval_grant", "approval_refuse") and (
                door == "a2a" or server.settings.providers
            )
            if for_a_person or RANKS.index(sample.needs) > RANKS.index(role):
                assert (await attempt(role, work)).get("refused") == "forbidden", role
                assert stored() == before
                continue
            if role == "admin" and operation in WRITES:
                work = staged(sample.state, by="admin" if sample.state == "draft" else "writer")
                before = stored()
            assert_worked(await attempt(role, work), sample, operation, work)
            assert operation not in WRITES or stored() != before, role
        if sample.needs == "owner":
            assert_worked(await attempt("owner", work), sample, operation, work)


@pytest.mark.parametrize(
    ("door", "operation"), [(door, name) for door in DOORS for name in OPERATIONS if name not in offered(door)]
)
async def test_what_a_door_does_not_offer_is_refused_even_to_the_owner(doors, staged, stored, door, operation):
    work = staged("open")
    before = stored()
    for sample in SAMPLES[operation]:
        with pytest.raises(errors.InvalidInput):
            await doors[door]["owner"].call(operation, **sample.arguments(work))
    assert stored() == before


async def test_a_token_for_handoffs_alone_gets_nothing_of_memory(server, staged):
    async with DOORS["http"](server.url, server.token("wes", scopes=["handoff:read", "handoff:write"])) as door:
        for operation in (name for name in OPERATIONS if name.startswith(("memory_", "continuity_"))):
            sample = SAMPLES[operation][0]
            seen = await outcome(door.call(operation, **sample.arguments(staged(sample.state))))
            assert seen.get("refused") == "forbidden", operation


async def _subscribe(door, task_id):
    client = await create_client(door.url, ClientConfig(httpx_client=door.http))
    with refusals():
        events = client.subscribe(SubscribeToTaskRequest(id=task_id))
        first = await anext(events)
        await events.aclose()
    return first


TASK_METHODS = {
    "get": (False, lambda door, task_id: door.follow(task_id)),
    "subscribe": (False, _subscribe),
    "cancel": (True, lambda door, task_id: door.cancel(task_id)),
    "send": (True, lambda door, task_id: door.send(new_text_part("Euros"), task_id=task_id)),
}


@pytest.mark.parametrize("method", TASK_METHODS)
async def test_a2a_task_methods_follow_the_same_roles(doors, staged, stored, method):
    writes, call = TASK_METHODS[method]
    a2a, work = doors["a2a"], staged("waiting")
    before = stored()

    with pytest.raises(errors.NotFound) as refusal:
        await call(a2a["non-member"], work.handoff_id)
    assert isinstance(refusal.value.__cause__, TaskNotFoundError)
    for reference in (work.handoff_id, work.code, work.name):
        seen = await outcome(call(a2a["non-member"], reference))
        assert seen == await outcome(call(a2a["non-member"], NOTHING.handoff_id))

    for role in ("reader", "read-only token"):
        if writes:
            with pytest.raises(errors.Forbidden):
                await call(a2a[role], work.handoff_id)
        else:
            assert "In which currency?" in str(await call(a2a[role], work.handoff_id))
    assert stored() == before

    for role in ("writer", "admin"):
        work = staged("waiting")
        await call(a2a[role], work.handoff_id)
        state = (await a2a["reader"].follow(work.handoff_id)).state
        assert state == {"cancel": "cancelled", "send": "accepted"}.get(method, "waiting")


async def test_only_a_writer_delegates_into_a_project(doors, stored):
    def delegate(role, project):
        return doors["a2a"][role].send(new_text_part("Paint the hangar"), metadata={"project_id": project})

    before = stored()
    seen = await outcome(delegate("non-member", "team"))
    assert seen == await outcome(delegate("non-member", "nowhere"))
    assert seen["refused"] == "project_not_found"
    for role in ("reader", "read-only token"):
        with pytest.raises(errors.Forbidden):
            await delegate(role, "team")
    assert stored() == before

    for role in ("writer", "admin"):
        task = (await delegate(role, "team")).task
        assert (await doors["http"]["reader"].call("get", handoff_id=task.id))["goal"] == "Paint the hangar"


async def test_a2a_lists_and_counts_no_task_of_another_project(doors, staged):
    a2a, work = doors["a2a"], staged("open")
    thread = (await a2a["reader"].call("get", handoff_id=work.code))["thread_id"]

    for request in (ListTasksRequest(), ListTasksRequest(context_id=thread)):
        hidden = await a2a["non-member"].client.list_tasks(request)
        assert (list(hidden.tasks), hidden.total_size, hidden.next_page_token) == ([], 0, "")
        for role in ("reader", "writer", "admin"):
            shown = await a2a[role].client.list_tasks(request)
            assert shown.tasks[0].id == work.handoff_id
            assert shown.total_size >= 1


async def test_mcp_resources_follow_the_same_roles(doors, staged, stored):
    clients = {role: door.client for role, door in doors["mcp"].items()}
    work = staged("accepted")
    picture = {"parts": [{"raw": "iVBORw0KGgo=", "media_type": "image/png"}]}
    await doors["http"]["writer"].call("attach", handoff_id=work.code, artifacts=[picture])
    read = await clients["reader"].call_tool("memory_handoff_get", {"handoff_id": work.code})
    file_uri = next(block.uri for block in read.content if block.type == "resource_link")
    brief_uri = next(
        each.uri for each in (await clients["reader"].list_resources()).resources if each.name == work.code
    )
    before = stored()

    async def refusal(uri):
        with pytest.raises(MCPError) as raised:
            await clients["non-member"].read_resource(uri)
        return str(raised.value.error).replace(uri, "what was asked for")

    listed = await clients["non-member"].list_resources()
    assert ([each for each in listed.resources if not each.uri.startswith("memory://")], listed.next_cursor) == (
        [],
        None,
    )
    for uri in (brief_uri, file_uri):
        unknown = uri.replace(work.code, NOTHING.code).replace(work.handoff_id, NOTHING.handoff_id)
        assert unknown != uri
        assert await refusal(uri) == await refusal(unknown)

    for role in ("reader", "read-only token", "admin"):
        assert "zeppelin" in (await clients[role].read_resource(brief_uri)).contents[0].text
        assert (await clients[role].read_resource(file_uri)).contents[0].blob == "iVBORw0KGgo="
    assert stored() == before


def assert_shows_nothing(seen, work):
    text = json.dumps(seen)
    assert not seen.get("items")
    assert [word for word in (work.handoff_id, work.code, work.name, "zeppelin", "wes") if word in text] == []


def assert_worked(seen, sample, operation, work):
    assert "refused" not in seen, seen
    assert {name: seen.get(name) for name in sample.gives} == sample.gives
    # These replies name no project.
    sign = {"whoami": "team", "memory_forget": work.memory, "memory_cases": "items", "agent_call": work.name}
    sign = (sign | dict.fromkeys(("approval_list", "agent_usage"), "items")).get(operation, work.project_id)
    assert sign in json.dumps(seen) or seen.get("code") == work.code, (
        f"Nothing shows that {operation} found the staged work. Put `project_id` in its reply, or give it a sign above."
    )
