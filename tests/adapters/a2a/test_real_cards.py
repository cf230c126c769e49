"""What an agent's card at the gateway shows, and to whom."""

import json
from dataclasses import replace

import httpx
import pytest
from a2a import types
from google.protobuf.json_format import MessageToDict, ParseDict
from starlette.responses import JSONResponse

from handoff.agent_card import extension
from handoff.agent_card.reading import parse
from handoff.agent_card.verifying import keys_in, verify
from tests.support.remote_agents import RemoteAgent, eventually

AT = "/agents/team/translator"
CARD = "/.well-known/agent-card.json"
KEY = "ghp_" + "a1B2" * 9
OWN = {
    "name": "Traductrice",
    "description": "Turns documents into French.",
    "version": "2.1",
    "provider": {"organization": "Acme", "url": "https://acme.test"},
    "documentationUrl": "https://acme.test/docs",
    "iconUrl": "https://acme.test/icon.png",
    "defaultInputModes": ["text/plain", "application/pdf"],
    "defaultOutputModes": ["text/plain"],
    "skills": [
        {
            "id": "to-french",
            "name": "Translation",
            "description": "Keeps the layout.",
            "tags": ["locale"],
            "examples": ["Translate the greeting"],
            "inputModes": ["application/pdf"],
        }
    ],
}
GLOSSARY = {"uri": "urn:acme:glossary", "required": True, "params": {"terms": 3}}


@pytest.fixture
def settings(settings):
    return replace(settings, allowed_outbound=("loopback",), retry_delay=0.02)


@pytest.fixture
def agent():
    with RemoteAgent(None) as remote:
        remote.card.ClearField("skills")
        ParseDict(OWN | {"capabilities": {"streaming": False, "extensions": [GLOSSARY]}}, remote.card)
        remote.card.supported_interfaces[0].url += f"?key={KEY}"
        remote.card.security_schemes["theirs"].http_auth_security_scheme.scheme = "basic"
        remote.card.skills[0].security_requirements.add().schemes["theirs"].list.append("translate")
        yield remote


@pytest.fixture
def adam(served):
    return served.client("adam", role="admin")


def get(served, token=None, path=AT + CARD, **headers):
    return httpx.get(served.url + path, headers=headers | ({"Authorization": f"Bearer {token}"} if token else {}))


def unsigned(response):
    return response.json() | {"signatures": None}


async def test_a_member_gets_the_agents_own_card_at_once_with_the_gateways_way_in(
    served, adam, agent, connect, binding
):
    ana, token = await connect(served, "ana", at=AT), served.token("rita", role="reader")
    placeholder = MessageToDict(parse(get(served).json()))
    adam.agent_add("translator", card_url=agent.start().url)
    fetched = get(served, token).json()
    extended = await ana.sdk.get_extended_agent_card(types.GetExtendedAgentCardRequest())

    able = placeholder["capabilities"]
    expected = OWN | {name: placeholder[name] for name in ("supportedInterfaces", "securitySchemes")}
    expected["securityRequirements"] = placeholder["securityRequirements"]
    expected["capabilities"] = able | {"extensions": [GLOSSARY, *able["extensions"]]}
    for card in (MessageToDict(parse(fetched)), MessageToDict(extended)):
        assert verify(card, keys_in(get(served, path="/.well-known/jwks.json").json()))
        assert card | {"signatures": None} == expected | {"signatures": None}
    assert (able["streaming"], able["pushNotifications"], able["extensions"][0]["uri"]) == (True, True, extension.URI)
    assert fetched["url"] == f"{served.url}{AT}/a2a"


async def test_a_0_3_client_and_the_older_path_get_it_too(served, adam, agent, connect):
    adam.agent_add("translator", card_url=agent.start().url)
    ana = await connect(served, "ana", at=AT)
    assert (await ana.rpc("agent/getAuthenticatedExtendedCard"))["result"]["skills"] == OWN["skills"]
    for path in ("/.well-known/agent.json", "/a2a/.well-known/agent.json"):
        assert (await ana.http.get(path)).json()["skills"] == OWN["skills"]


def test_outsiders_cannot_tell_whether_the_agent_exists(database, served, adam, agent):
    tokens = [None, "hof_wrong", "nonsense", served.token("eve", project="other")]
    tokens.append(served.token("mem", scopes=["memory:read"]))

    def answers():
        responses = [get(served, token) for token in tokens]
        return [(each.status_code, unsigned(each), dict(each.headers) | {"date": None}) for each in responses]

    before = answers()
    adam.agent_add("translator", card_url=agent.start().url)
    assert get(served, served.token("ana")).json()["name"] == "Traductrice"
    assert answers() == before == [before[0]] * len(tokens)
    assert before[0][0] == 200


def test_wrong_tokens_count_as_failed_sign_ins_but_still_get_a_card(serve):
    served = serve(max_failed_sign_ins=2)
    assert [get(served, "hof_wrong").status_code for _ in range(4)] == [200] * 4
    assert get(served, "hof_wrong", "/a2a/tasks").status_code == 429


def test_no_shared_cache_keeps_an_agents_card_and_no_cache_keeps_a_stale_one(served, adam):
    token = served.token("ana")
    responses = [get(served)]
    for words in ("Writes Go", "Writes Rust"):
        adam.agent_add("translator", description=words)
        for condition, validator in (("If-None-Match", "ETag"), ("If-Modified-Since", "Last-Modified")):
            fresh = get(served, token, **{condition: responses[-1].headers[validator]})
            assert fresh.json()["description"] == words
        responses.append(fresh)
    responses.append(get(served, token, **{"If-None-Match": fresh.headers["ETag"]}))

    assert responses[-1].status_code == 304
    for response in responses:
        assert response.headers["Cache-Control"] == "private, max-age=0"
        assert "Authorization" in response.headers["Vary"]


def test_anyone_reads_a_public_agents_public_card_and_only_members_its_extended_one(database, served, adam, agent):
    agent.card.capabilities.extended_agent_card = True
    extended = MessageToDict(agent.card) | {"description": "For partners", "skills": [{"id": "legal", "name": "Legal"}]}
    answer = JSONResponse({"jsonrpc": "2.0", "id": "1", "result": extended})
    agent.intercept = lambda headers: answer if headers.get("authorization") == "Bearer open-sesame" else None
    adam.agent_add("translator", card_url=agent.start().url, credential="open-sesame", public=True)

    for token in (None, "hof_wrong", served.token("eve", project="other")):
        card = get(served, token).json()
        assert (card["description"], card["skills"]) == (OWN["description"], OWN["skills"])
    card = get(served, served.token("ana")).json()
    assert (card["description"], card["skills"][0]["id"]) == ("For partners", "legal")

    adam.agent_add("translator", public=False)
    assert get(served).json()["name"] == "translator"


def test_neither_the_agents_address_nor_a_secret_in_its_card_is_shown(served, adam, agent):
    agent.card.skills[0].examples.append(f"Log in with {KEY}")
    agent.card.capabilities.extensions[0].params["key"] = KEY
    adam.agent_add("translator", card_url=agent.start().url, public=True)
    for token in (None, served.token("ana")):
        shown = get(served, token).text
        assert "Log in with" in shown
        assert KEY not in shown
        assert agent.url not in shown


def test_an_agent_that_moves_or_is_down_shows_no_other_agents_card(served, adam, agent):
    token = served.token("ana")
    adam.agent_add("translator", card_url=agent.start().url, public=True)
    assert get(served, token).json()["name"] == "Traductrice"
    agent.stop()
    adam.agent_add("translator")
    eventually(lambda: adam.agent_get("translator").last_error)
    assert get(served, token).json()["name"] == "Traductrice"

    adam.agent_add("translator", card_url=agent.url + "/new", description="Being moved")
    assert get(served, token).json()["description"] == "Being moved"
    assert "Being moved" not in get(served).text


def test_a_local_agents_card_has_what_the_directory_says(served, adam):
    adam.agent_add("Translator", description="Into French", skills=[{"name": "prose", "tags": ["fr"]}])
    card = get(served, served.token("ana")).json()
    assert (card["name"], card["description"]) == ("Translator", "Into French")
    assert [(skill["id"], skill["tags"][0]) for skill in card["skills"]] == [("prose", "fr"), ("delegate", "handoff")]
    assert "French" not in get(served).text
    adam.agent_add("Translator", public=True)
    assert get(served).json() == card


def test_a_sparse_0_2_card_is_served_as_one_that_old_and_new_clients_read(served, adam, agent):
    from a2a.compat.v0_3.types import AgentCard

    old = {"name": "Old", "url": agent.url, "protocolVersion": "0.2.5", "description": None, "provider": "Acme"}
    agent.start()._app = JSONResponse(old | {"skills": [{"id": "a"}], "authentication": {"schemes": ["Bearer"]}})
    adam.agent_add("translator", card_url=agent.url)
    card = get(served, served.token("ana")).json()
    assert AgentCard.model_validate(card).name == parse(card).name == "Old"
    assert agent.url not in json.dumps(card)
