import json

import httpx
import jsonschema
import pytest
from a2a.types import AgentCard
from google.protobuf.json_format import ParseDict

from conformance.benchmark.processes import free_port
from handoff.adapters.cli import main
from handoff.agent_card import extension
from handoff.agent_card.building import public_card
from handoff.agent_card.signing import Signer
from handoff.agent_card.verifying import keys_in, verify

CARD = "/.well-known/agent-card.json"
KEYS = "/.well-known/jwks.json"


@pytest.fixture
def card_command(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main(["card", *map(str, words)])
        return ended.value.code, "".join(capsys.readouterr())

    return run


def rpc(served, token, method, params=None, path="/a2a", **headers):
    headers |= {"Authorization": f"Bearer {token}", "A2A-Version": "1.0"}
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
    return httpx.post(served.url + path, json=call, headers=headers).json()["result"]


def test_replicas_agree_on_the_key_the_tag_and_the_public_url(serve):
    one, other = (serve(public_url="https://h.example/x").url for _ in range(2))
    path = "/agents/my%20team/coder" + CARD
    first = httpx.get(one + path)
    card = first.json()
    assert verify(card, keys_in(httpx.get(other + KEYS).json())).algorithm == "ES256"
    assert httpx.get(other + path, headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
    assert httpx.get(one + path, headers={"If-Modified-Since": first.headers["Last-Modified"]}).status_code == 304
    assert httpx.get(one + CARD, headers={"If-None-Match": first.headers["ETag"]}).status_code == 200
    urls = {card["url"], *(entry["url"] for entry in card["supportedInterfaces"])}
    assert urls == {"https://h.example/x/agents/my%20team/coder/a2a"}
    assert httpx.get(f"{one}/agents/team/{'x' * 256}{CARD}").status_code == 404


def test_only_members_see_an_agents_skills(served):
    served.client("ana").agent_add("coder", description="Writes Go", skills=["review"])
    path = "/agents/team/coder"
    member, outsider = (
        rpc(served, token, "GetExtendedAgentCard", path=f"{path}/a2a")
        for token in (served.token("ben"), served.token("eve", project="other"))
    )
    assert (member["description"], member["skills"][0]["id"]) == ("Writes Go", "review")
    assert verify(member, keys_in(httpx.get(served.url + KEYS).json()))
    unsigned = [card | {"signatures": []} for card in (outsider, httpx.get(served.url + path + CARD).json())]
    assert ParseDict(unsigned[0], AgentCard()) == ParseDict(unsigned[1], AgentCard(), ignore_unknown_fields=True)


def test_the_scopes_on_the_card_are_enough_to_delegate(served):
    scopes = httpx.get(served.url + CARD).json()["securityRequirements"][0]["schemes"]["bearer"]["list"]
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "Count the cafés"}]}
    params = {"message": message, "configuration": {"returnImmediately": True}}
    task = rpc(served, served.token("ana", scopes=scopes), "SendMessage", params)["task"]
    assert task["status"]["state"] == "TASK_STATE_SUBMITTED"


def test_the_extension_fits_its_published_schema_and_hides_the_lease_id(served):
    sent = served.client("ana").create(goal="Fix the login test", next_steps=["Freeze the clock"])
    lease = served.client("ben", agent="coder").resume(sent.code).lease
    task = rpc(served, served.token("ana"), "GetTask", {"id": sent.handoff_id}, **{"A2A-Extensions": extension.URI})
    [declared] = httpx.get(served.url + CARD).json()["capabilities"]["extensions"]
    data = task["metadata"][declared["uri"]]
    jsonschema.validate(data, httpx.get(declared["params"]["schema"]).json())
    assert (data["state"], data["packet"]["next_steps"]) == ("accepted", ["Freeze the clock"])
    assert data["lease"]["holder"] == {"subject": "ben", "agent": "coder"}
    assert data["lease"]["expires_at"]
    assert lease not in json.dumps(task)


def test_the_command_shows_a_card_and_says_what_a_signature_proves(served, card_command, tmp_path):
    status, shown = card_command("show", f"{served.url}/agents/team/coder/")
    assert (status, f"{served.url}/agents/team/coder/a2a" in shown) == (0, True)
    status, said = card_command("verify", served.url)
    assert (status, "no more than the connection" in said) == (0, True)

    thumbprint = json.loads(card_command("verify", served.url + CARD, "--json")[1])["thumbprint"]
    assert json.loads(card_command("verify", served.url, "--thumbprint", thumbprint, "--json")[1])["trust"] == "pinned"
    assert card_command("verify", served.url, "--thumbprint", "another")[0] == 1

    saved, keys = tmp_path / "card.json", tmp_path / "keys.json"
    saved.write_text(card_command("show", served.url, "--json")[1], encoding="utf-16")
    keys.write_bytes(httpx.get(served.url + KEYS).content)
    assert "--keys" in card_command("verify", saved)[1]
    assert [card_command("verify", saved, "--keys", given)[0] for given in (keys, served.url + KEYS)] == [0, 0]


def test_a_key_set_on_another_origin_is_not_trusted(served, serve, card_command):
    status, said = card_command("verify", serve(public_url=served.url).url)
    assert (status, "names no key set on the server" in said) == (1, True)


@pytest.mark.parametrize("base_url", ["http://[", "nowhere", "\ud800"])
def test_a_malformed_key_set_url_is_refused_in_words(settings, card_command, tmp_path, base_url):
    card = Signer(b"a" * 32).sign(public_card("https://h.example", settings), base_url)
    (saved := tmp_path / "card.json").write_text(json.dumps(card))
    status, said = card_command("verify", saved, "--thumbprint", "any")
    assert (status, said.startswith("invalid_input: The key set")) == (1, True), said


def test_the_command_names_what_went_wrong(served, card_command):
    assert "that its server runs" in card_command("show", f"http://127.0.0.1:{free_port()}")[1]
    assert "not an Agent Card" in card_command("show", served.url + KEYS)[1]
    assert "Check the URL" in card_command("show", f"{served.url}/nothing")[1]
    assert "whole URL" in card_command("show", "http://[")[1]


def test_every_example_on_the_gateways_card_works_as_the_text_that_it_is(served):
    token, answers = served.token("ana"), {}
    for skill in httpx.get(served.url + "/.well-known/agent.json").json()["skills"]:
        for example in skill["examples"]:
            message = {"messageId": example, "role": "ROLE_USER", "parts": [{"text": example}]}
            sent = rpc(served, token, "SendMessage", {"message": message, "configuration": {"returnImmediately": True}})
            answers.setdefault(skill["id"], []).append(sent.get("task") or sent["message"]["parts"][1]["data"])

    assert answers["delegate"][0]["status"]["state"] == "TASK_STATE_SUBMITTED"
    assert [made["state"] for made in answers["create"]] == ["open", "open"]
    code = answers["create"][0]["code"]
    assert answers["get"][0]["next_steps"] == ["Freeze the clock"]
    assert code in [found["code"] for found in answers["search"][0]["items"]]
    assert (answers["resume"][0]["code"], answers["resume"][0]["state"]) == (code, "accepted")
