"""Adding, editing, removing and trying agents, with another actor between showing a form and sending it."""

import re
from html import unescape
from uuid import uuid4

import pytest
from a2a.helpers import get_message_text

from handoff import Client
from handoff.gateway.base.errors import StateChanged
from handoff.gateway.base.settings import Settings
from tests.adapters.ui.people import Person, fields_in
from tests.support.remote_agents import RemoteAgent, eventually, says
from tests.support.servers import Clock, Served

SECRET = "plain-words-as-a-key"


@pytest.fixture(scope="module")
def gateway_served(tmp_path_factory):
    settings = Settings(tmp_path_factory.mktemp("agents"), port=0, allowed_outbound=("loopback",), retry_delay=0.02)
    with Served(settings, Clock()) as served:
        yield served


async def ask_twice(agent, task, message):
    if len(agent.messages) < 3:
        await task.requires_input(says(task, f"Question {len(agent.messages)}?"))
    else:
        await task.complete(says(task, "Finished"))


@pytest.fixture
def remote():
    with RemoteAgent(ask_twice) as agent:
        yield agent.start()


@pytest.fixture
def member(gateway_served):
    """Makes people of one new project. `api` is the same person over HTTP."""
    project = uuid4().hex[:8]

    def make(name, role="admin"):
        person = Person(
            gateway_served, name + project, f"/ui/p/{project}", follow_redirects=True, project=project, role=role
        )
        person.api = gateway_served.enter_context(Client(gateway_served.url, person.token))
        return person

    return make


def edit(person, **typed):
    return person.press(person.look("/agents/edit", name="sdk").text, "Save", **typed)


def test_every_setting_goes_through_the_form_and_an_untouched_one_changes_nothing(member, remote):
    ana = member("ana")
    typed = {"callers": "bo, cy\r\nagent:bot", "workers": "", "tasks": "caller", "approval": "true", "approvers": "di"}
    typed |= {"max_active": "1", "max_daily": "2", "max_active_per_caller": "3", "max_daily_per_caller": "4"}
    typed |= {"secrets": "mask", "public": "true", "instances": f"{remote.url}/2", "confirmed_urls": remote.url}
    typed |= {
        "auth": "client_credentials",
        "token_url": f"{remote.url}/token",
        "client_id": "gw",
        "client_auth": "post",
    }
    typed |= {"audience": "a", "resource": "urn:r", "scope": "s t", "description": "Mine", "skills": "x\r\ny"}
    form = ana.look("/agents/new").text
    added = ana.press(form, "Add agent", name="a/b ü", card_url=remote.url, client_secret=SECRET, **typed)
    assert "is in the directory" in added.text
    form = ana.look("/agents/edit", name="a/b ü").text
    assert {name: fields_in(form)[name] for name in typed} == typed | {"callers": "agent:bot\r\nbo\r\ncy"}
    assert SECRET not in form + added.text
    assert "You changed nothing" in ana.press(form, "Save").text
    assert ana.api.agent_get("a/b ü").has_credential


def test_a_blank_credential_is_kept_and_a_typed_one_outlasts_a_refusal_unseen(member, remote):
    ana = member("ana")
    typed = {"name": "sdk", "card_url": remote.url, "credential": SECRET, "header": "X-Key"}
    refused = ana.press(ana.look("/agents/new").text, "Add agent", **typed, max_daily="many")
    assert refused.status_code == 400 and SECRET not in refused.text
    ana.press(refused.text, "Add agent", max_daily="9")
    edit(ana, max_daily="5")
    agent = ana.api.agent_get("sdk")
    assert (agent.max_daily, agent.from_card) == (5, ["description", "skills"])
    ana.api.agent_call("sdk", "Hello")
    assert remote.headers[-1]["x-key"] == SECRET

    asked = edit(ana, max_daily="", credential="second-" + SECRET)
    assert "limit of 5 tasks a day is lifted" in asked.text and SECRET not in asked.text
    assert "Saved." in ana.press(asked.text, "Go ahead").text
    ana.api.agent_call("sdk", "Again")
    assert {each["x-key"] for each in remote.headers if "handoff-caller" in each} == {SECRET, "second-" + SECRET}


def test_a_name_beside_the_star_is_refused_and_a_typed_credential_can_be_dropped(member):
    ana = member("ana")
    refused = ana.press(ana.look("/agents/new").text, "Add agent", name="sdk", callers="*\r\nbo", credential=SECRET)
    assert "limit nothing" in refused.text
    ana.press(refused.text, "Add agent", callers="bo", drop_credential="on")
    assert ana.api.agent_get("sdk").callers == ["bo"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"callers": "*"}, "Every writer in the project can then send it work"),
        ({"callers": "bo\r\neve"}, "eve can then send it work"),
        ({"workers": "*"}, "can then act as it"),
        ({"tasks": "project"}, "Every member can then read"),
        ({"approval": "false"}, "need no approval"),
        ({"approvers": ""}, "Every admin"),
        ({"max_active": "3"}, "rises to 3"),
        ({"secrets": "pass"}, "unmasked"),
        ({"public": "true"}, "without a token"),
        ({"instances": "URL/2"}, "can then go to URL/2"),
        ({"confirmed_urls": "URL/3"}, "can then go to URL/3"),
        ({"card_url": "URL/4"}, "can then go to URL/4"),
        ({"auth": "none"}, "credential will be erased"),
    ],
)
def test_harm_is_said_first_and_done_only_once_confirmed(member, remote, typed, said):
    ana = member("ana")
    policy = {"callers": ["bo"], "workers": ["bo"], "tasks": "caller", "approval": True, "approvers": ["bo"]}
    before = ana.api.agent_add("sdk", card_url=remote.url, credential=SECRET, secrets="mask", max_active=2, **policy)
    asked = edit(ana, **{name: text.replace("URL", remote.url) for name, text in typed.items()})
    assert said.replace("URL", remote.url) in asked.text
    assert ana.api.agent_get("sdk").revision == before.revision
    assert "Saved." in ana.press(asked.text, "Go ahead").text
    assert ana.api.agent_get("sdk").revision != before.revision


def test_a_program_is_not_asked_but_told_and_may_name_a_revision(member):
    api = member("ana").api
    first = api.agent_add("sdk", max_daily=1)
    assert api.agent_add("sdk", max_daily=0, revision=first.revision).notices == [
        "Its limit of 1 tasks a day is lifted."
    ]
    for stale in (api.agent_add, api.agent_remove):
        with pytest.raises(StateChanged):
            stale("sdk", revision=first.revision)


def test_an_edit_never_undoes_another_admins(member, remote):
    ana, bob = member("ana"), member("bob")
    ana.api.agent_add("sdk", card_url=remote.url)
    form, overview = (ana.look(f"/agents/{page}", name="sdk").text for page in ("edit", "show"))
    edit(bob, callers="only-bob")
    refused = ana.press(form, "Save", description="Ana's words")
    assert refused.status_code == 409 and "Changed meanwhile" in refused.text
    assert ana.api.agent_get("sdk").description != "Ana's words"
    assert ana.press(overview, "Remove agent").status_code == 409
    ana.press(refused.text, "Save")
    agent = ana.api.agent_get("sdk")
    assert (agent.description, agent.callers) == ("Ana's words", ["only-bob"])

    form = ana.look("/agents/edit", name="sdk").text
    bob.api.agent_remove("sdk")
    refused = ana.press(form, "Save", description="Later words")
    assert "removed meanwhile" in refused.text and ana.api.agent_list().items == []
    ana.press(refused.text, "Add agent")
    agent = ana.api.agent_get("sdk")
    assert (agent.description, agent.callers) == ("Later words", ["only-bob"])


def test_replacing_an_agent_declining_its_queue_and_removing_its_live_work_are_said_first(member):
    ana, wes = member("ana"), member("wes", "writer")
    form = wes.look("/agents/new").text
    assert "Card URL" not in form
    wes.press(form, "Add agent", name="sdk", description="First")
    asked = ana.press(ana.look("/agents/new").text, "Add agent", name="SDK", description="Second")
    assert "sdk is listed already" in asked.text and ana.api.agent_get("sdk").description == "First"
    for goal in ("One", "Two"):
        made = wes.api.create(goal=goal, target_agent="sdk")
    wes.api.resume(made.handoff_id, agent="sdk")
    assert "1 queued task(s) will be declined" in edit(ana, callers="").text
    asked = ana.press(ana.look("/agents/show", name="sdk").text, "Remove agent")
    assert "holds 1 handoff(s)" in asked.text and "1 open handoff(s)" in asked.text
    effects = re.findall(r'name="confirmed_effects" value="(\w+)"', asked.text)
    assert "was removed" in ana.press(asked.text, "Go ahead", confirmed_effects=effects).text
    assert member("rae", "reader").look("/agents/new").status_code == 403


def showing(person, url, words):
    return eventually(lambda: words in (text := person.get(url).text) and text)


def test_an_answer_lands_only_on_the_question_that_was_shown(member, remote):
    ana = member("ana")
    ana.api.agent_add("sdk", card_url=remote.url)
    url = ana.press(ana.look("/agents/try", name="sdk").text, "Send", message="Begin").url
    shown = showing(ana, url, "Your answer")
    second = ana.api.agent_call(message="Elsewhere", conversation=fields_in(shown)["conversation"])
    refused = ana.press(shown, "Send", message="Yes, go ahead")
    assert refused.status_code == 409 and "Question 2?" in refused.text
    assert fields_in(refused.text)["message"] == "Yes, go ahead"
    ana.api.agent_call(message="Elsewhere too", conversation=second.conversation)
    assert "no longer waits" in ana.press(refused.text, "Send").text
    assert [get_message_text(each) for each in remote.messages] == ["Begin", "Elsewhere", "Elsewhere too"]


def test_an_agent_that_is_down_says_why_and_gets_the_message_later(member, remote):
    ana = member("ana")
    remote.stop()
    added = ana.press(ana.look("/agents/new").text, "Add agent", name="sdk", card_url=remote.url)
    assert ana.api.agent_get("sdk").last_error.split("`")[0] in unescape(added.text)
    url = ana.press(ana.look("/agents/try", name="sdk").text, "Send", message="Begin").url
    showing(ana, url, "cannot be reached")
    remote.start()
    showing(ana, url, "Question 1?")
