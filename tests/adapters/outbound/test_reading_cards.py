import json
from uuid import uuid4

import pytest
from starlette.responses import JSONResponse, PlainTextResponse

from conformance.benchmark.processes import free_port
from handoff.adapters.outbound.delivery import cards
from handoff.adapters.outbound.delivery.errors import DeliveryError
from handoff.adapters.outbound.http import http_client
from handoff.agent_card.reading import parse
from handoff.agent_card.signing import Signer
from handoff.gateway.auth.agents.api import Remote
from handoff.gateway.base.settings import Settings
from tests.support.remote_agents import RemoteAgent, says

KEY = "ghp_" + "a1B2" * 9
RPC = "https://agent.example/rpc"
CARD = {
    "name": "Translator",
    "supportedInterfaces": [{"url": RPC, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
}


@pytest.fixture(scope="module")
def agent():
    with RemoteAgent(None) as running:
        yield running.start()


@pytest.fixture
def read(agent, tmp_path):
    async def reading(card, credential=None, extended=None):
        async def app(scope, receive, send):
            body = card if scope["method"] == "GET" else {"jsonrpc": "2.0", "id": uuid4().hex, "result": extended}
            await JSONResponse(body)(scope, receive, send)

        agent._app = app
        settings = Settings(tmp_path, allowed_outbound=("loopback",))
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        remote = Remote(subject="s", name="translator", card_url=agent.url, headers=headers, terms="")
        async with http_client(settings, headers=headers) as http:
            return await cards.read(http, remote, settings)

    return reading


async def test_prose_is_masked_and_what_routes_work_is_exact(read):
    exact = {
        "supportedInterfaces": [
            {"url": f"{RPC}?key={KEY}", "protocolBinding": "JSONRPC", "protocolVersion": "1.0", "tenant": "a/b"}
        ],
        "capabilities": {"streaming": False, "extensions": [{"uri": "urn:x", "params": {"none": None}}]},
        "defaultInputModes": ["text"],
    }
    skill = {"id": "fr", "examples": [f"Use {KEY}", "You sent open-sesame"]}
    report = await read(CARD | exact | {"description": f"Key: {KEY}", "skills": [skill]}, "open-sesame")

    full = report["full_card"]
    assert {name: full.pop(name) for name in exact} == exact
    assert KEY not in json.dumps(report)
    assert full["skills"][0]["examples"][1] == "You sent [credential]"


async def test_an_extended_card_adds_to_the_public_one_but_does_not_say_where_work_goes(agent, read):
    interfaces = [{"url": agent.url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}]
    public = CARD | {"supportedInterfaces": interfaces, "capabilities": {"streaming": True, "extendedAgentCard": True}}
    report = await read(public, extended=CARD | {"skills": [{"id": "legal"}]})

    assert report["full_card"] == public | {"skills": [{"id": "legal"}]}
    assert report["public_card"] == public | {"skills": []}


@pytest.mark.parametrize(
    "old",
    [
        {},
        {"protocolVersion": "0.2.5", "authentication": {"schemes": ["Bearer"], "credentials": None}},
        {"protocolVersion": None, "preferredTransport": None, "capabilities": None, "skills": None, "provider": None},
        {"skills": [None, {"id": "a", "tags": None, "examples": "Hello", "security": None}], "version": 1.5},
        {"protocol_version": "0.2", "preferred_transport": "json-rpc", "provider": "Acme", "supportedInterfaces": []},
        {"securitySchemes": ["bearer"], "security": "none", "capabilities": {"streaming": "true"}},
    ],
)
async def test_a_card_from_before_0_3_is_called_as_0_3(read, old):
    report = await read({"name": "Old", "url": RPC} | old)
    expected = {"url": RPC, "protocolBinding": "JSONRPC", "protocolVersion": "0.3"}
    assert report["full_card"]["supportedInterfaces"] == [expected]


@pytest.mark.parametrize(
    ("card", "named"),
    [
        (CARD | {"name": None}, "`name`"),
        (CARD | {"skills": [{"id": "a"}, {"tags": [{"key": KEY}]}]}, "`skills[1].tags[0]` must be a string"),
        (CARD | {"capabilities": {"streaming": KEY}}, "`capabilities.streaming` must be true or false"),
        (CARD | {"capabilities": {"extensions": [{"params": {"n": 10**309}}]}}, "`params`"),
        (CARD | {"defaultInputModes": ["x" * 300_000]}, "`defaultInputModes` is too large"),
        (CARD | {"defaultInputModes": ["\0"]}, "defaultInputModes[0]"),
        ({"name": "A", "url": f"/rpc?key={KEY}"}, "endpoint, `url`"),
        ({"name": "A", "url": "agent.example:443", "preferredTransport": "GRPC"}, "`preferredTransport`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_real_fault_names_its_field_and_quotes_no_value(read, card, named):
    with pytest.raises(DeliveryError) as raised:
        await read(card)
    assert raised.value.kind == "away"
    assert named in raised.value.reason
    assert KEY not in raised.value.reason


async def test_skills_that_do_not_fit_are_left_out(read):
    skills = [{"id": str(number), "description": "word " * 1000} for number in range(200)]
    kept = (await read(CARD | {"skills": skills}))["full_card"]["skills"]
    assert 40 < len(kept) < 60
    assert kept == skills[: len(kept)]


async def test_a_key_set_that_is_down_is_told_from_an_agent_that_is(read):
    card = Signer(b"a" * 32).sign(parse(CARD), f"http://127.0.0.1:{free_port()}")
    with pytest.raises(DeliveryError, match=r"`jku`.*cannot be reached"):
        await read(card)


@pytest.mark.parametrize(("status", "fault"), [(404, "answered HTTP 404"), (200, "is not JSON")])
async def test_a_url_that_gives_no_card_is_named_without_its_query(agent, tmp_path, status, fault):
    agent._app = PlainTextResponse("<html>", status)
    settings = Settings(tmp_path, allowed_outbound=("loopback",))
    remote = Remote(subject="s", name="translator", card_url=f"{agent.url}?code=open-sesame", headers={}, terms="")
    async with http_client(settings) as http:
        with pytest.raises(DeliveryError) as raised:
            await cards.read(http, remote, settings)
    assert f"{agent.url}/.well-known/agent-card.json {fault}" in raised.value.reason
    assert "sesame" not in raised.value.reason


def test_work_reaches_an_agent_that_has_a_0_2_card(serve):
    async def greet(agent, task, message):
        await task.complete(says(task, "Bonjour"))

    with RemoteAgent(greet, version="0.3") as old:
        card = {"name": "Old", "url": f"{old.url}/rpc", "protocolVersion": "0.2.5", "capabilities": None}
        endpoint = old.start()._app
        old._app = lambda scope, *rest: (JSONResponse(card) if scope["method"] == "GET" else endpoint)(scope, *rest)
        ana = serve(allowed_outbound=("loopback",)).client("ana", role="admin")
        ana.agent_add("old", card_url=old.url)
        assert ana.get(ana.create(goal="Greet", target_agent="old").code, wait=20).result == "Bonjour"
