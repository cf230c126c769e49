"""Your account, and what is said before access ends or changes."""

import json
import re
from contextlib import closing
from functools import partial
from html import unescape

import pytest

from handoff import Client
from handoff.gateway.base.errors import Forbidden, Unauthenticated, Unconfirmed
from tests.adapters.auth.oauth_server.people import App, Browser
from tests.adapters.ui.people import Person, fields_in
from tests.support.provider import provider
from tests.support.receivers import receiving, response

__all__ = ["provider"]

ACCOUNT, PROJECT = "/ui/account", "/ui/p/team/project"


def person(served, name, role="admin", **token):
    return Person(served, name, "", follow_redirects=True, role=role, **token)


def client_of(served, who):
    return served.enter_context(Client(served.url, who.token))


def submit(who, page, *having, **typed):
    """Sends the one form that has all of these, as the page showed it."""
    (form,) = (each for each in re.findall(r"<form.*?</form>", page.text, re.S) if all(part in each for part in having))
    return who.post(unescape(re.search(r'action="([^"]+)"', form)[1]), data=fields_in(form) | typed)


def said(page):
    assert "Before you go on" in page.text
    return unescape(page.text)


def roles(client):
    return {member.name: member.role for member in client.member_list(project_id="team").items}


def events(who, path, **filters):
    return [json.loads(line) for line in who.look(f"{path}.jsonl", **filters).raise_for_status().text.splitlines()]


def test_a_person_in_no_project_revokes_and_forgets_their_own(served):
    solo, agent = person(served, "solo", project=None), served.client("solo", "codex", project=None)
    served.client("wes").memory_remember("Wes likes tea", scope="user")
    agent.memory_remember("I write British English", scope="user")
    app = App(solo)
    solo.follow_redirects = False
    connected, solo.follow_redirects = app.connect(), True
    assert agent.whoami().projects == []
    assert f'href="{ACCOUNT}"' in solo.look("/ui").text

    page = solo.look(f"{ACCOUNT}/memories")
    assert ("British" in page.text, "tea" in page.text.replace("team", "")) == (True, False)
    assert "No private memories" in solo.go_ahead(submit(solo, page, "Forget")).text
    assert agent.memory_list().items == []
    solo.go_ahead(submit(solo, solo.look(f"{ACCOUNT}/clients"), "ChatGPT"))
    assert not app.works(connected)
    solo.go_ahead(submit(solo, solo.look(ACCOUNT), "Revoke", "codex"))
    with pytest.raises(Unauthenticated):
        agent.whoami()


def test_the_account_leaves_out_project_memories_and_finds_clients_behind_many_tokens(serve):
    served = serve(max_page=2)
    for _ in range(3):
        served.token("ada")
    ada = person(served, "ada")
    client_of(served, ada).memory_remember("We deploy on Fridays", scope="project", project_id="team")
    assert "No private memories" in ada.look(f"{ACCOUNT}/memories").text
    assert "this session" in ada.look(f"{ACCOUNT}/clients").text
    assert ada.look(f"{PROJECT}/tokens").url.path == ACCOUNT


def test_revoking_a_token_names_all_that_ends_with_it_even_if_made_meanwhile(served):
    ada = person(served, "ada")
    client = client_of(served, ada)
    (first,) = client.token_list(kind="api").items
    client.token_create(name="B")
    asked = submit(ada, ada.look(ACCOUNT), first.token_id)
    for words in ("“B”", "“Browser”", "access that you are using now", "no other token to sign in with"):
        assert words in said(asked)

    late = served.enter_context(Client(served.url, client.token_create(name="C").token))
    again = ada.go_ahead(asked)
    assert "“C”" in said(again)
    assert late.whoami().subject == "ada"
    assert ada.go_ahead(again).url.path == "/signin"
    with pytest.raises(Unauthenticated):
        late.whoami()


def test_a_program_is_not_asked_but_told(served):
    ada, bo = served.client("ada", role="admin"), served.client("bo", role="admin")
    assert "You give up the admin role" in bo.member_add(subject="bo", role="reader").notices[0]
    (first,) = ada.token_list().items
    ada.token_create(name="B")
    assert "“B”" in ada.token_revoke(first.token_id).notices[0]


@pytest.mark.parametrize(("name", "way_back"), [("ada", "Only another admin"), ("owner", "handoff member add owner")])
@pytest.mark.parametrize(("button", "after"), [("Change", "reader"), ("Remove", None)])
def test_giving_up_your_own_role_is_said_first(served, name, way_back, button, after):
    who, bo = person(served, name), served.client("bo", role="admin")
    asked = submit(who, who.look(PROJECT), button, f'value="{name}"', role="reader")
    assert way_back in said(asked)
    assert roles(bo)[name] == "admin"
    who.go_ahead(asked)
    assert roles(bo).get(name) == after


def test_the_last_admin_is_refused_and_the_owner_is_asked_and_can_return(served):
    owner, ada = person(served, "owner"), person(served, "ada")
    ada.go_ahead(submit(ada, ada.look(PROJECT), "Remove", 'value="owner"'))
    assert "without an admin" in submit(ada, ada.look(PROJECT), "Change", role="reader").text
    client_of(served, owner).member_add(subject="owner", role="admin", project_id="team")
    client_of(served, owner).member_remove(subject="ada", project_id="team")
    asked = submit(owner, owner.look(PROJECT), "Change", role="reader")
    assert "left without an admin" in said(asked)
    submit(owner, owner.go_ahead(asked), "Change", role="admin")
    assert roles(client_of(served, owner)) == {"owner": "admin"}


def test_work_taken_up_meanwhile_is_named_before_its_holder_is_removed(served):
    ada, bo = person(served, "ada"), served.client("bo")
    made = bo.create(goal="Ship")
    asked = submit(ada, ada.look(PROJECT), "Remove", 'value="bo"')
    assert "releases" not in said(asked)
    bo.resume(made.handoff_id)
    again = ada.go_ahead(asked)
    assert "releases 1 handoff(s) held by bo" in said(again)
    assert bo.get(made.handoff_id).state == "accepted"
    ada.go_ahead(again)
    assert client_of(served, ada).get(made.handoff_id).state == "open"


@pytest.mark.parametrize("whom", [{"subject": "bo"}, {"email": "bo@example.com"}, {"group": "corp:ops"}])
@pytest.mark.parametrize("button", ["Change", "Remove"])
@pytest.mark.parametrize("meanwhile", ["admin", None])
def test_a_stale_member_form_changes_nothing(served, whom, button, meanwhile):
    ada, cy, (name,) = person(served, "ada"), served.client("cy", role="admin"), whom.values()
    cy.member_add(**whom, role="writer")
    page = ada.look(PROJECT)
    cy.member_add(**whom, role=meanwhile) if meanwhile else cy.member_remove(**whom)
    refused = submit(ada, page, button, f'value="{name}"', role="reader")
    assert refused.status_code == 409
    assert ("now has the admin role" if meanwhile else "is no longer in") in refused.text
    assert roles(cy).get(name) == meanwhile


def test_a_pasted_list_is_read_as_the_command_reads_it_and_demotes_nobody_unasked(served):
    ada, bo = person(served, "ada"), served.client("bo", role="admin")
    submit(ada, ada.look(PROJECT), ">Invite<", email='"Silva, Ana" <Ana@example.com>; ben@example.com\r\n')
    assert {"ana@example.com", "ben@example.com"} < roles(bo).keys()
    assert "bo from admin to writer" in said(submit(ada, ada.look(PROJECT), "Add member", subject="cy\r\nbo"))
    assert "cy" not in roles(bo)


def test_a_promoted_admin_is_told_that_their_token_lacks_the_scope(served):
    ada, bo = served.client("ada", role="admin"), person(served, "bo", "writer")
    assert "lacks the" not in bo.look(PROJECT).text
    assert "No token of bo has the scopes" in ada.member_add(subject="bo", role="admin").notices[0]
    assert "lacks the <code>admin</code> scope" in bo.look(PROJECT).text
    assert "lacks the admin scope" in client_of(served, bo).whoami().notices[0]


async def test_webhooks_on_one_host_differ_and_unsent_events_are_named(serve):
    served = serve(allowed_outbound=("127.0.0.1",))
    ada = person(served, "ada")
    async with receiving() as receiver:
        receiver.usual = response(410)
        for name in ("#releases", "#alerts"):
            ada.fill(f"{PROJECT}/webhooks", url=f"{receiver.url}/s3cret", name=name)
        page = ada.look(f"{PROJECT}/webhooks")
        served.client("wes").create(goal="Ship")
        asked = submit(ada, page, "Remove", "#alerts")
        assert "Up to 1 event(s)" in said(asked)
        assert "s3cret" not in page.text + asked.text
        ada.go_ahead(asked)
    assert [hook.name for hook in client_of(served, ada).webhook_list().items] == ["#releases"]


def test_signing_out_is_in_the_trail_as_the_persons_own_act(served):
    ada, bo = person(served, "ada"), person(served, "bo")
    bo.press(bo.get("/signout").text, "Sign out")
    assert [event["subject"] for event in events(ada, f"{PROJECT}/audit", action="token_revoke")] == ["bo"]


def test_an_admin_finds_the_tokens_and_sign_ins_that_open_the_project_and_no_others(served):
    ada = person(served, "ada")
    before = person(served, "bo", project="secret-plan")
    person(served, "Bo", project="secret-plan")
    client_of(served, ada).member_add(subject="bo")
    bo, mine = person(served, "bo", project="secret-plan"), client_of(served, before)
    elsewhere = mine.token_create(project_id="secret-plan", only_project=True)
    mine.token_revoke(elsewhere.token_id)
    made = mine.token_create()
    bo.go_ahead(bo.fill(f"{ACCOUNT}/tokens/revoke", token_id=made.token_id))
    client_of(served, ada).member_remove(subject="bo")
    mine.token_create()

    seen = events(ada, f"{PROJECT}/audit", subject="bo")
    assert [event["action"] for event in seen] == ["sign_in", "token_create", "token_revoke"]
    assert made.token_id in ada.look(f"{PROJECT}/audit", access="true").text
    assert "secret-plan" not in ada.look(f"{PROJECT}/audit.csv").text
    own = events(bo, f"{ACCOUNT}/activity")
    assert {event["detail"].get("member", event["subject"]) for event in own} == {"bo"}
    assert [event["action"] for event in own].count("token_create") == 5
    owner = person(served, "owner", project=None)
    assert len(events(owner, f"{ACCOUNT}/activity", action="sign_in")) == 5
    with pytest.raises(Forbidden):
        served.client("bo", project="secret-plan", only_project=True).audit(access=True)


def test_a_providers_person_is_found_by_address_and_asked_before_removing_their_own_group(serve, provider):
    served = serve(**provider.settings())
    ada = person(served, "ada")
    client_of(served, ada).member_add(group="corp:leads", role="admin")
    provider.account("o'neil", groups=["leads"])
    lead = served.enter_context(closing(Browser(served)))
    lead.sign_in_at(provider, "o'neil")

    for name in ("O'Neil@example.test", "o-neil@example.test"):
        assert "sign_in" in [event["action"] for event in events(ada, f"{PROJECT}/audit", subject=name)]
    assert events(ada, f"{PROJECT}/audit", subject="neil@example.test") == []
    assert "You leave team" in said(submit(lead, lead.get(PROJECT), "Remove", 'value="corp:leads"'))


def test_a_program_can_ask_first_too(served):
    ada, bo = served.client("ada", role="admin"), served.client("bo")
    made = ada.token_create()
    for act in (partial(ada.token_revoke, made.token_id), partial(ada.member_remove, subject="bo")):
        with pytest.raises(Unconfirmed) as asked:
            act(confirmed_effects=[])
        assert bo.whoami().projects
        act(confirmed_effects=list(asked.value.details["effects"]))
    assert (len(ada.token_list().items), bo.whoami().projects) == (1, [])
