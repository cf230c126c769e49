from dataclasses import replace

import pytest

from handoff.gateway.base.errors import Forbidden, InvalidInput, NotFound

CARD = "http://127.0.0.1/card.json"  # Only stored: nothing is delivered in these tests.


@pytest.fixture
def settings(settings):
    return replace(settings, allowed_outbound=("loopback",))


async def found(member, query=None, **arguments):
    return [agent.name for agent in (await member.agent_list(query=query, **arguments)).items]


async def test_agents_are_found_by_name_or_skill_in_ones_own_projects(database, team):
    await team.ana.agent_add(name="Polyglot", skills=["Translating contracts"])
    await team.ana.agent_add(name="lawyer", description="Reviews a contract")
    await team.join("dee", agent="codex")
    await team.ana.create(goal="Fix login", target_agent="codex-cli")
    await team.ana.create(goal="Mine alone", target_agent="codex", visibility="private")

    assert await found(team.rita) == ["codex", "lawyer", "Polyglot"]
    assert await found(team.rita, "contract") == ["Polyglot", "lawyer"]
    assert await found(team.rita, "poly") == ["Polyglot"]
    assert await found(team.rita, cursor=(await team.rita.agent_list(limit=2)).next_cursor) == ["Polyglot"]
    assert (await team.rita.agent_get(name="Codex CLI")).handoffs.open == 1
    assert await found(team.olga) == []
    with pytest.raises(NotFound):
        await team.olga.agent_get(name="codex")


async def test_only_an_admin_adds_changes_or_removes_a_remote_agent(team):
    with pytest.raises(Forbidden):
        await team.ana.agent_add(name="far", card_url=CARD)
    assert await found(team.ana) == []
    await team.adam.agent_add(name="far", card_url=CARD)
    for change in (team.ana.agent_add, team.ana.agent_remove):
        with pytest.raises(Forbidden):
            await change(name="far")
    await team.adam.agent_remove(name="far")
    assert await found(team.ana) == []


async def test_a_public_agents_revision_is_the_same_when_it_is_read_back(team):
    added = await team.adam.agent_add(name="far", card_url=CARD, public=True)
    assert (await team.adam.agent_get(name="far")).revision == added.revision


async def test_a_credential_is_never_shown_and_does_not_follow_to_another_host(team, sql):
    added = await team.adam.agent_add(name="far", card_url=CARD, credential="open-sesame\n")
    assert added.has_credential
    assert "sesame" not in added.model_dump_json() + str(sql("SELECT * FROM agents") + sql("SELECT * FROM events"))
    assert (await team.adam.agent_add(name="far", card_url=CARD + "?v=2")).has_credential
    assert not (await team.adam.agent_add(name="far", card_url="http://127.0.0.2/card.json")).has_credential


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"name": " "}, "name"),
        ({"card_url": "card.json"}, "card_url"),
        ({"credential": "x"}, "card_url"),
        ({"card_url": CARD, "credential": "x\r\nCookie: y"}, "credential"),
        ({"card_url": CARD, "credential": "x", "header": "Host"}, "header"),
    ],
)
async def test_bad_input_names_its_field_and_adds_nothing(team, arguments, field):
    with pytest.raises(InvalidInput, match=f"^{field}"):
        await team.adam.agent_add(**{"name": "far"} | arguments)
    assert await found(team.adam) == []


async def test_only_a_new_remote_agent_passes_secrets_unasked(team, sql):
    assert (await team.adam.agent_add(name="far", card_url=CARD)).secrets == "pass"
    assert (await team.adam.agent_add(name="shy", card_url=CARD, secrets="mask")).secrets == "mask"
    assert (await team.adam.agent_add(name="shy", card_url=CARD + "?v=2")).secrets == "mask"
    assert (await team.adam.agent_add(name="near", secrets="mask")).secrets == "mask"
    assert (await team.adam.agent_add(name="near", card_url=CARD)).secrets == "pass"

    sql("UPDATE agents SET secrets = NULL")  # As an upgrade leaves them.
    assert (await team.adam.agent_add(name="far", card_url=CARD + "?v=2")).secrets == "mask"
    assert (await team.adam.agent_add(name="far", secrets="pass")).secrets == "pass"


async def test_a_local_agent_cannot_pass_secrets(team):
    with pytest.raises(InvalidInput, match=r"^secrets: .* local agent"):
        await team.adam.agent_add(name="near", secrets="pass")
    assert await found(team.adam) == []


async def test_only_an_admin_sets_secrets_or_public_or_changes_what_the_public_reads(database, team):
    assert not (await team.ana.agent_add(name="near", description="Writes Go")).public
    for setting in ({"public": True}, {"public": False}, {"secrets": "mask"}):
        with pytest.raises(Forbidden):
            await team.ana.agent_add(name="near", **setting)
    await team.adam.agent_add(name="near", public=True)

    assert (await team.ana.agent_add(name="near", description="Writes Go")).public is True
    with pytest.raises(Forbidden):
        await team.ana.agent_add(name="near", description="Our plans")
    with pytest.raises(Forbidden):
        await team.ana.agent_remove(name="near")
    assert (await team.rita.agent_get(name="near")).description == "Writes Go"
    assert (await team.adam.agent_add(name="near", public=False)).public is False
    trail = await team.adam.audit(project_id="shop", action="agent_add")
    assert sorted(event.detail["public"] for event in trail.items) == [False, False, True, True]


OAUTH = {
    "auth": "token_exchange",
    "token_url": "http://127.0.0.1/token",
    "client_id": "gateway",
    "client_auth": "post",
    "audience": "api://far",
    "resource": "https://far.test",
    "scope": "read write",
}


async def test_an_admin_reads_each_setting_back_and_can_clear_it(database, team):
    settings = OAUTH | {"instances": ["http://127.0.0.2/card.json"], "confirmed_urls": ["https://far.test"]}
    added = await team.adam.agent_add(name="far", card_url=CARD, client_secret="open-sesame", **settings)
    assert await team.adam.agent_add(name="far", card_url=CARD, client_secret="open-sesame", **settings) == added
    assert (await team.adam.agent_get(name="far")).model_dump(include=set(settings)) == settings
    assert not any((await team.ana.agent_get(name="far")).model_dump(include=set(settings)).values())
    assert added.has_credential
    assert "sesame" not in added.model_dump_json()

    cleared = await team.adam.agent_add(name="far", instances=[], confirmed_urls=[], scope="", resource="")
    assert (cleared.instances, cleared.confirmed_urls, cleared.scope, cleared.resource) == ([], [], None, None)
    assert cleared.audience == OAUTH["audience"]
    static = await team.adam.agent_add(name="far", credential="open-sesame", header="X-API-Key")
    assert (static.auth, static.header, static.token_url) == ("static", "X-API-Key", None)
    assert not (await team.adam.agent_add(name="far", auth="none")).has_credential


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"token_url": "http://127.0.0.2/token"}, "client_secret"),
        ({"token_url": "token"}, "token_url"),
        ({"audience": "", "resource": ""}, "audience"),
        ({"client_id": ""}, "client_id"),
        ({"auth": "static"}, "credential"),
        ({"auth": "none", "scope": "read"}, "scope"),
        ({"auth": "client_credentials", "credential": "x"}, "credential"),
        ({"instances": ["far.test"]}, "instances"),
        ({"confirmed_urls": ["far.test"]}, "confirmed_urls"),
    ],
)
async def test_a_bad_connection_setting_is_named_and_changes_nothing(team, change, field):
    added = await team.adam.agent_add(name="far", card_url=CARD, client_secret="open-sesame", **OAUTH)
    with pytest.raises(InvalidInput, match=f"^{field}"):
        await team.adam.agent_add(name="far", **change)
    assert await team.adam.agent_get(name="far") == added
