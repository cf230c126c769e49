from contextlib import closing

import pytest

from handoff.gateway.admin.apply import entries
from handoff.gateway.auth.agents.api import AgentRequest
from handoff.gateway.base.errors import Conflict, Forbidden, InvalidInput, ProjectNotFound, TooLarge
from tests.across_doors.support import StoredRows
from tests.gateway.auth.conftest import sign_in  # noqa: F401

HOOK = "https://hooks.example.com/T0/hush"
STATIC = {
    "description": "Pays «invoices»",
    "skills": ["pay", {"name": "refund", "description": "In full", "tags": ["money"]}],
    "card_url": "https://payer.example.com/card",
    "instances": ["https://payer-2.example.com"],
    "confirmed_urls": ["https://api.example.com"],
    "credential": "hush-key",
    "header": "X-API-Key",
    "secrets": "mask",
    "public": True,
    "callers": ["ana", "group:okta:finance"],
    "workers": [],
    "tasks": "caller",
    "approval": True,
    "approvers": ["adam"],
    "max_active": 1,
    "max_daily": 2,
    "max_active_per_caller": 3,
    "max_daily_per_caller": 4,
}
OAUTH = {
    "card_url": "https://payer.example.com/card",
    "auth": "token_exchange",
    "token_url": "https://id.example.com/token",
    "client_id": "gateway",
    "client_secret": "hush-secret",
    "client_auth": "post",
    "audience": "payer",
    "resource": "https://payer.example.com",
    "scope": "pay refund",
}
KEEP = {"keep": True}
SHOP = {"adam": "admin", "ana": "writer", "ben": "writer", "cy": "writer", "rita": "reader"}


@pytest.fixture
def stored(settings, team):
    with closing(StoredRows(settings)) as rows:
        yield rows


def shop(**parts):
    return {"shop": parts}


def said(differences):
    return [f"{each.action} {each.kind} {each.name}" for each in differences]


async def exported(member, project="shop"):
    return (await member.apply_export(project_id=project)).projects[project]


def test_the_samples_here_have_every_field_of_agent_add():
    assert STATIC.keys() | OAUTH.keys() == set(entries.keys_of(AgentRequest))


@pytest.mark.parametrize("agent", [STATIC, OAUTH], ids=["static", "oauth"])
async def test_every_field_of_an_agent_survives_apply_export_and_apply_again(database, team, stored, agent):
    declared = shop(agents={"payer": agent}, webhooks=[{"url": HOOK, "format": "slack"}])
    first = await team.adam.apply(projects=declared)
    assert {field.name for field in first.changes[0].fields} == agent.keys()
    before, export = stored(), await team.adam.apply_export()

    secrets = {key: KEEP for key in AgentRequest.credentials if key in agent}
    assert export.projects["shop"]["agents"] == {"payer": agent | secrets}
    assert export.projects["shop"]["webhooks"] == [{"id": first.changes[1].webhook_id, "format": "slack"}]
    assert "hush" not in first.model_dump_json() + export.model_dump_json()
    for again in (declared, export.projects):
        applied = await team.adam.apply(projects=again, prune=True)
        assert (applied.changes, applied.withheld) == ([], [])
        assert stored() == before


NEEDING = {
    "credential": ["header"],
    "card_url": ["credential", "header", "secrets", "instances", "confirmed_urls"],
    "auth": [key for key in OAUTH if key != "card_url"],
}


@pytest.mark.parametrize("key", [key for key in STATIC | OAUTH if key not in ("client_id", "client_secret")])
async def test_a_field_that_is_left_out_goes_back_to_its_default(team, key):
    agent = STATIC if key in STATIC else OAUTH
    await team.adam.apply(projects=shop(agents={"payer": agent}))
    rest = {name: value for name, value in agent.items() if name not in (key, *NEEDING.get(key, ()))}

    unpruned = await team.adam.apply(projects=shop(agents={"payer": rest}))
    is_removal = key not in ("description", "skills", "public", "header")
    assert (key in (await exported(team.adam))["agents"]["payer"]) == is_removal
    (shown,) = unpruned.withheld if is_removal else unpruned.changes
    assert not next(field for field in shown.fields if field.name == key).after

    await team.adam.apply(projects=shop(agents={"payer": rest}), prune=True)
    assert (await exported(team.adam))["agents"]["payer"].keys() == rest.keys()
    assert not (await team.adam.apply(projects=shop(agents={"payer": rest}), prune=True)).changes


async def test_other_spellings_of_the_present_state_change_nothing(team, stored):
    await team.adam.agent_add(name="Payer", card_url="https://a.example.com", credential="k", callers=["ben", "ana"])
    before = stored()
    agent = {"card_url": "https://a.example.com", "credential": "Bearer k", "callers": ["ana", "ben", "ana"]}
    agent |= {"workers": ["*"], "approval": False, "tasks": "project", "max_daily": 0, "secrets": "pass", "skills": []}
    applied = await team.adam.apply(projects={"Shop": {"agents": {"payer": agent}}}, prune=True)
    assert (applied.changes, stored()) == ([], before)


async def test_a_stated_default_lifts_a_rule_without_prune(team):
    await team.adam.agent_add(name="payer", callers=["ana"])
    await team.adam.apply(projects=shop(agents={"payer": {"callers": ["*"]}}))
    assert (await team.ben.create(goal="Pay", target_agent="payer")).state == "open"


async def test_a_new_credential_is_a_change_and_a_kept_one_goes_to_no_other_host(team, stored):
    agent = {"card_url": "https://a.example.com", "credential": "one"}
    await team.adam.apply(projects=shop(agents={"payer": agent}))
    (change,) = (await team.adam.apply(projects=shop(agents={"payer": agent | {"credential": "two"}}))).changes
    assert [(field.name, field.before, field.after) for field in change.fields] == [("credential", True, True)]

    before, moved = stored(), {"card_url": "https://b.example.com", "credential": KEEP}
    with pytest.raises(InvalidInput, match="Say where to read it"):
        await team.adam.apply(projects=shop(agents={"payer": moved}))
    assert stored() == before
    await team.adam.apply(projects=shop(agents={"payer": moved | {"credential": "two"}}))
    assert (await team.adam.agent_get(name="payer")).has_credential


@pytest.mark.parametrize(
    ("agent", "change", "works"),
    [
        (OAUTH, {"scope": "pay"}, True),
        (OAUTH, {"auth": "client_credentials", "client_auth": "basic"}, True),
        (OAUTH, {"token_url": "https://other.example.com/token"}, False),
        (OAUTH, {"token_url": None}, False),
        (OAUTH, {"card_url": "https://other.example.com"}, False),
        (STATIC, {"card_url": "https://payer.example.com/v2"}, True),
        (STATIC, {"header": "X-Other"}, False),
        (STATIC, {"header": None}, False),
    ],
)
async def test_a_kept_secret_stays_with_its_address_and_a_given_one_moves(team, stored, agent, change, works):
    await team.adam.apply(projects=shop(agents={"payer": agent}))
    changed = {key: value for key, value in (agent | change).items() if value is not None}
    keeping = shop(agents={"payer": changed | {key: KEEP for key in AgentRequest.credentials if key in agent}})
    if works:
        await team.adam.apply(projects=keeping, prune=True)
    else:
        before = stored()
        with pytest.raises(InvalidInput):
            await team.adam.apply(projects=keeping, prune=True)
        assert stored() == before
    assert len((await team.adam.apply(projects=shop(agents={"payer": changed}), prune=True)).changes) == (not works)
    assert not (await team.adam.apply(projects=keeping, prune=True)).changes


async def test_one_kind_of_proof_replaces_another_without_prune(team):
    remote = {"card_url": OAUTH["card_url"]}
    for proof, auth in [({"credential": "k"}, "static"), (OAUTH, "token_exchange")] * 2 + [({"auth": "none"}, "none")]:
        applied = await team.adam.apply(projects=shop(agents={"payer": remote | proof}))
        assert (len(applied.changes), applied.withheld) == (1, [])
        assert (await team.adam.agent_get(name="payer")).auth == auth


async def test_a_dry_run_gives_the_real_difference_and_changes_nothing(database, team, stored):
    queued = await team.ben.create(goal="Pay", target_agent="payer")
    declared = shop(members={"dee": "reader"}, agents={"payer": {"callers": ["ana"]}}, webhooks=[{"url": HOOK}])
    declared["new"] = {}
    before = stored()

    tried = await team.owner.apply(projects=declared, dry_run=True)

    assert stored() == before
    assert not (await team.adam.webhook_list()).items
    assert any(notice.startswith("If applied") and "Declined 1" in notice for notice in tried.notices)
    assert [change.secret for change in tried.changes] == [None] * 4
    done = await team.owner.apply(projects=declared)
    assert said(done.changes) == said(tried.changes)
    assert done.changes[2].secret.startswith("whsec_")
    assert (await team.ben.get(queued)).state == "declined"


@pytest.mark.parametrize("dry_run", [False, True])
async def test_a_late_refusal_undoes_all_that_came_before(database, team, stored, dry_run):
    declared = {"new": {"members": {"dee": "admin"}}} | shop(agents={"a": {}, "b": {"approval": True}})
    before = stored()
    with pytest.raises(InvalidInput, match="no `workers`") as refused:
        await team.owner.apply(projects=declared, dry_run=dry_run)
    assert refused.value.details["path"] == ["projects", "shop", "agents", "b", "approval"]
    assert stored() == before


async def test_it_leaves_the_events_of_the_single_operations(team):
    await team.owner.project_create(name="one")
    await team.owner.member_add(project_id="one", group="okta:x", role="writer")
    await team.owner.member_add(project_id="one", subject="dee", email="eve@corp.com", role="writer")
    await team.owner.agent_add(project_id="one", name="payer", callers=["dee"])
    await team.owner.webhook_add(project_id="one", url=HOOK)
    members = dict.fromkeys(("group:okta:x", "dee", "eve@corp.com"), "writer")
    parts = {"members": members, "agents": {"payer": {"callers": ["dee"]}}, "webhooks": [{"url": HOOK}]}
    await team.owner.apply(projects={"two": parts})

    trails = [(await team.owner.audit(project_id=name)).items for name in ("one", "two")]
    one, two = ([(e.action, e.subject, e.detail | {"subscription_id": 0}) for e in trail] for trail in trails)
    assert one == two
    assert len(one) == 7


async def test_only_prune_removes_and_only_in_the_projects_that_are_named(team):
    await team.adam.agent_add(name="old")
    await team.adam.webhook_add(url=HOOK)
    await team.adam.member_add(email="dee@corp.com", group="okta:x")
    await team.ana.using("listed-itself").claim()
    held = await team.ana.create(goal="Held")
    await team.cy.resume(held)
    declared = shop(members={"ana": "writer", "ben": "writer", "rita": "reader"})
    gone = ["member dee@corp.com", "member group:okta:x", "member cy", "agent old", "webhook https://hooks.example.com"]

    kept = await team.adam.apply(projects=declared)
    assert (kept.changes, said(kept.withheld)) == ([], [f"remove {each}" for each in gone])
    pruned = await team.adam.apply(projects=declared, prune=True)

    assert (said(pruned.changes), pruned.withheld) == (said(kept.withheld), [])
    assert await exported(team.adam) == {"members": declared["shop"]["members"] | {"adam": "admin", "owner": "admin"}}
    assert [agent.name for agent in (await team.adam.agent_list()).items] == ["listed-itself"]
    assert (await team.ana.get(held)).state == "open"
    assert (await team.olga.whoami()).projects


async def test_without_a_members_table_nobody_is_pruned(team):
    assert not (await team.adam.apply(projects=shop(), prune=True)).changes


async def test_a_webhooks_format_changes_only_by_replacing_it(team):
    made = await team.adam.webhook_add(url=HOOK)
    declared = shop(webhooks=[{"url": HOOK, "format": "teams"}])
    assert said((await team.adam.apply(projects=declared)).withheld) == ["change webhook https://hooks.example.com"]
    assert [each.subscription_id for each in (await team.adam.webhook_list()).items] == [made.webhook_id]
    await team.adam.apply(projects=declared, prune=True)
    assert [each.format for each in (await team.adam.webhook_list()).items] == ["teams"]


async def test_an_address_stays_applied_once_its_invitation_is_taken_up(team, sign_in, stored):  # noqa: F811
    declared = shop(members=SHOP | {"Dee@Corp.com": "reader", "subject:bot@corp.com": "writer"})
    await team.adam.apply(projects=declared)
    dee = await sign_in("dee")
    before = stored()

    for again in (declared, (await team.adam.apply_export()).projects):
        assert not (await team.adam.apply(projects=again, prune=True)).changes
    assert stored() == before
    assert [project.role for project in (await dee.whoami()).projects] == ["reader"]
    with pytest.raises(InvalidInput, match="same member"):
        await team.adam.apply(projects=shop(members={"dee@corp.com": "reader", dee.caller.subject: "admin"}))


async def test_a_pruned_member_keeps_their_groups_role_unless_barred(team, sign_in):  # noqa: F811
    members = SHOP | {"group:okta:x": "reader"}
    await team.adam.apply(projects=shop(members=members | {"dee@corp.com": "admin"}))
    dee = await sign_in("dee", "okta:x")

    await team.adam.apply(projects=shop(members=members), prune=True)
    assert [project.role for project in (await dee.whoami()).projects] == ["reader"]
    assert not (await team.adam.apply(projects=shop(members=members), prune=True)).changes

    await team.adam.apply(projects=shop(members=members | {"dee@corp.com": "barred"}))
    await team.adam.apply(projects=shop(members=members), prune=True)
    assert not (await (await sign_in("dee", "okta:x")).whoami()).projects
    assert (await exported(team.adam))["members"][dee.caller.subject] == "barred"


async def test_nobody_locks_themselves_out(team, sign_in, stored):  # noqa: F811
    await team.adam.member_add(group="okta:ops", role="admin")
    dee = await sign_in("dee", "okta:ops")
    before = stored()
    for caller, members in [
        (team.adam, {"adam": "writer"}),
        (team.adam, {"adam": "barred"}),
        (team.owner, {"owner": "reader"}),
        (dee, {"group:okta:ops": "writer"}),
        (dee, SHOP),
    ]:
        with pytest.raises(Conflict, match="your own admin role"):
            await caller.apply(projects=shop(members=members), prune=True)
    with pytest.raises(Forbidden, match="another admin"):
        await dee.apply(projects=shop(members={"dee@corp.com": "admin"}))
    assert stored() == before


async def test_the_owner_outside_a_project_sets_its_members_and_must_join_for_the_rest(team):
    await team.adam.agent_add(name="payer")
    await team.adam.member_remove(subject="owner")

    export = await team.owner.apply_export()
    assert export.projects["shop"] == {"members": SHOP}
    assert not (await team.owner.apply(projects=export.projects, prune=True)).changes
    with pytest.raises(Conflict, match="without an admin"):
        await team.owner.apply(projects=shop(members={"ana": "writer"}), prune=True)
    with pytest.raises(Forbidden, match='owner = "admin"'):
        await team.owner.apply(projects=shop(agents={"other": {}}))
    await team.owner.apply(projects=shop(members={"owner": "admin"}, agents={"other": {}}))
    assert (await exported(team.adam))["agents"].keys() == {"payer", "other"}


async def test_an_admin_reaches_only_the_projects_that_they_administer(team, stored):
    await team.owner.member_add(project_id="elsewhere", subject="adam", role="writer")
    await team.owner.project_create(name="hidden")
    before = stored()
    told = {}
    for name, refusal in [("elsewhere", Forbidden), ("hidden", ProjectNotFound), ("absent", ProjectNotFound)]:
        with pytest.raises(refusal) as refused:
            await team.adam.apply(projects=shop(agents={"payer": {}}) | {name: {}})
        told[name] = refused.value.message.replace(name, "NAME")
    assert stored() == before
    assert told["hidden"] == told["absent"]
    await team.gateway.check_store()
    trail = (await team.owner.audit(project_id="elsewhere")).items
    assert [(each.subject, each.detail["operation"]) for each in trail if each.action == "refused"] == [
        ("adam", "apply")
    ]
    assert (await team.adam.apply_export()).projects.keys() == {"shop"}
    one = await team.adam.apply(projects=shop(agents={"payer": {}}) | {"hidden": {}}, project_id="shop")
    assert said(one.changes) == ["add agent payer"]


async def test_a_personal_projects_agents_are_exported_and_applied(team):
    await team.owner.apply(projects={"personal": {"agents": {"helper": {"skills": ["sums"]}}}})
    export = await team.owner.apply_export()
    assert export.projects["personal"] == {"agents": {"helper": {"skills": ["sums"]}}}
    assert not (await team.owner.apply(projects=export.projects, prune=True)).changes


async def test_the_number_of_entries_is_bounded(team, settings):
    with pytest.raises(TooLarge, match="max_items"):
        await team.adam.apply(projects=shop(members={f"m{n}": "reader" for n in range(settings.max_items)}))
