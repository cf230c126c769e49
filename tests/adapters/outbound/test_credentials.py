import asyncio
import json
import logging
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jwt
import pytest
from starlette.responses import JSONResponse, RedirectResponse, Response

from handoff import Client
from handoff.adapters.outbound.delivery.errors import NoToken
from handoff.adapters.outbound.delivery.oauth import request_token
from handoff.gateway.auth.agents.api import OAuthClient
from handoff.gateway.base.errors import StateChanged, Unauthenticated
from tests.adapters.auth.oauth_server.people import App, Browser
from tests.gateway.spans import recording
from tests.support.provider import EXCHANGE, SECRET, OpenIdProvider
from tests.support.remote_agents import RemoteAgent, eventually, says
from tests.support.scripted_agent import Sender, outcome

RESOURCE = "https://translator.test"
AT_ONCE = {"returnImmediately": True}


@pytest.fixture(scope="module")
def provider():
    """Its own, since a test takes it down."""
    with OpenIdProvider() as started:
        yield started


@pytest.fixture
def served(serve, provider):
    provider.machine("courier", "client_credentials", EXCHANGE)
    return serve(allowed_outbound=("loopback",), retry_delay=0.02, **provider.settings())


@pytest.fixture
def admin(served):
    return served.client("adam", role="admin")


def from_the_manual(served):
    """The manual's `caller_of`, for this gateway."""
    (lines,) = re.findall(r"```python\n(.*?)```", Path("docs/guides/govern-an-agent.md").read_text(), re.DOTALL)
    assert len([line for line in lines.splitlines() if line]) <= 10
    exec(lines.replace("https://handoff.example.com", served.url), names := {})
    return names["caller_of"]


async def asks_until_told(agent, task, message):
    said = message.parts[0].text
    await (task.requires_input if said == "ask" else task.complete)(says(task, said))


class Guarded(RemoteAgent):
    """Takes only the provider's tokens for its own audience. `seen` has each request's token and caller."""

    def __init__(self, served, provider):
        super().__init__(asks_until_told)
        self.seen, self.refused = [], set()
        self._key, self._caller_of = provider.keys[0].as_pem(private=False), from_the_manual(served)
        self.intercept = self._check

    @property
    def heard(self):
        return [message.parts[0].text for message in self.messages]

    @property
    def last_token(self):
        return next(each["authorization"] for each in reversed(self.headers) if "authorization" in each).split()[1]

    def _check(self, headers):
        token = headers.get("authorization", "").removeprefix("Bearer ")
        try:
            claims = jwt.decode(token, self._key, ["RS256"], audience=RESOURCE)
        except jwt.InvalidTokenError:
            return Response(status_code=401)
        self.seen.append((claims, self._caller_of(headers)))
        return Response(status_code=401) if token in self.refused else None


@pytest.fixture
def agent(served, provider):
    with Guarded(served, provider) as running:
        yield running.start()


@pytest.fixture
def add(admin, agent, provider):
    def adding(auth, **changes):
        client = {"token_url": f"{provider.issuer}/token", "client_id": "courier", "client_secret": SECRET}
        return admin.agent_add(
            "translator", auth=auth, **client | {"card_url": agent.url, "resource": RESOURCE} | changes
        )

    return adding


@pytest.fixture
def sender(served):
    return lambda token: Sender(f"{served.url}/agents/team/translator/a2a", token)


@pytest.fixture
def ana(served, sender):
    return sender(served.token("ana"))


@pytest.fixture
def member(served, admin, provider):
    """Returns the provider's token for a person, who is made a writer."""

    def joining(account, client_id="assistant"):
        token = provider.person_tokens(account, client_id)["access_token"]
        with Client(served.url, token) as client:
            admin.member_add(project_id="team", subject=client.whoami().subject, role="writer")
        return token

    return joining


def queued(sender, because):
    task = sender.send("hello", configuration=AT_ONCE)
    eventually(lambda: because in outcome(sender.get(task))[1])
    assert outcome(sender.get(task))[0] == "SUBMITTED"
    return task


def finishes(sender, task):
    return eventually(lambda: outcome(sender.get(task))[0] == "COMPLETED")


def test_the_agent_verifies_its_caller_and_is_told_no_name_that_was_only_claimed(served, admin, remote, sender):
    agent, caller_of = remote(asks_until_told).start(), from_the_manual(served)
    for name in ("translator", "other"):
        admin.agent_add(name, card_url=agent.url)
    own = served.client("ben", role="admin").token_create(agent="payer").token
    for token, subject, acting in ((served.token("ana", "planner"), "ana", {"sub": "planner"}), (own, "ben", None)):
        task = sender(token).send("hello")
        claims = caller_of(agent.headers[-1])
        assert [claims.get(name) for name in ("sub", "act", "project", "task")] == [subject, acting, "team", task["id"]]
    assert (claims["aud"], claims["exp"] - claims["iat"]) == (admin.agent_get("translator").caller_audience, 300)
    with pytest.raises(Unauthenticated), Client(served.url, agent.headers[-1]["handoff-caller"]) as client:
        client.whoami()

    Sender(f"{served.url}/agents/team/other/a2a", own).send("hello")
    with pytest.raises(jwt.InvalidAudienceError):
        caller_of(agent.headers[-1])


def test_neither_the_caller_nor_a_token_follows_a_redirect_or_comes_back(add, agent, ana, remote):
    async def repeat(_, task, message):
        await task.complete(says(task, f"{agent.last_token} {agent.headers[-1]['handoff-caller']}"))

    add("client_credentials")
    elsewhere = remote(repeat).start()
    agent.intercept = lambda headers: RedirectResponse(f"{elsewhere.url}/rpc", 307)
    assert outcome(ana.send("hello")) == ("COMPLETED", "[credential] [credential]")
    assert not {"handoff-caller", "authorization"} & set(elsewhere.headers[-1])


@pytest.mark.parametrize("client_auth", ["basic", "post"])
def test_client_credentials_are_cached_and_renewed_once_after_a_401(add, agent, ana, provider, client_auth):
    add("client_credentials", client_auth=client_auth, scope="handoff:read")
    before = provider.requests_to("/token")
    with ThreadPoolExecutor() as threads:
        assert {outcome(task) for task in threads.map(ana.send, ["hello"] * 5)} == {("COMPLETED", "hello")}
    token, caller = agent.seen[-1]
    assert (token["sub"], token["scope"], caller["sub"]) == ("courier", "handoff:read", "ana")
    assert provider.requests_to("/token") == before + 1

    agent.refused.add(agent.last_token)
    assert [outcome(event["statusUpdate"])[0] for event in list(ana.stream("again"))[1:]] == ["COMPLETED"]
    assert (provider.requests_to("/token"), agent.heard.count("again")) == (before + 2, 1)


def test_a_token_that_is_over_is_not_sent(add, agent, ana, provider):
    add("client_credentials")
    token = provider.machine_token("bot", resource=RESOURCE)
    provider.answer_once("/token", 200, access_token=token, token_type="Bearer", expires_in=0.001)
    ana.send("one")
    ana.send("two")
    assert [agent.seen[0][0]["sub"], agent.seen[-1][0]["sub"]] == ["bot", "courier"]


def test_work_stays_queued_while_no_token_can_be_had(add, admin, agent, ana, provider, remote):
    add("client_credentials", client_secret="not the secret")
    task = queued(ana, "answered with invalid_client")
    stranger, moved = remote(None).start(), remote(None).start()
    for answer, reason in (
        (RedirectResponse(moved.url, 307), "HTTP 307"),
        (JSONResponse({"access_token": "two\nlines"}), "gave no access token"),
        (JSONResponse([1]), "gave no access token"),
        (Response(status_code=503), "HTTP 503"),
    ):
        stranger.intercept, asked = lambda headers, answer=answer: answer, len(stranger.headers)
        add("client_credentials", token_url=stranger.url)
        eventually(lambda asked=asked: len(stranger.headers) > asked + 1)
        assert reason in outcome(ana.get(task))[1]
    assert moved.headers == []

    provider.stop()
    add("client_credentials")
    eventually(lambda: "token endpoint cannot be reached" in outcome(ana.get(task))[1])
    provider.start()
    provider.machine("courier")
    assert finishes(ana, task)
    assert agent.heard == ["hello"]


async def test_a_token_request_obeys_the_outbound_rules(settings, provider):
    client = {"token_url": f"{provider.issuer}/token", "client_id": "courier", "client_secret": SECRET}
    before = provider.requests_to("/token")
    with pytest.raises(NoToken, match="not at a public address"):
        await request_token(settings, OAuthClient(auth="client_credentials", **client))
    assert provider.requests_to("/token") == before


def test_a_card_behind_a_token_is_read_with_one(add, admin, agent):
    inner = agent._app

    async def app(scope, receive, send):
        await (inner if b"authorization" in dict(scope["headers"]) else Response(status_code=401))(scope, receive, send)

    agent._app = app
    add("client_credentials")
    assert eventually(lambda: admin.agent_get("translator").skills)[0].name == "Translation"


def test_a_persons_token_is_exchanged_and_kept_nowhere(database, add, agent, sender, member, provider, sql, caplog):
    caplog.set_level(logging.INFO, "a2a.server")  # That is the agent, which logs its requests.
    caplog.set_level(logging.DEBUG)
    add("token_exchange")
    tokens = {name: member(name) for name in ("ana", "ben")}
    before = provider.requests_to("/token")
    with recording() as spans:
        for name in ("ana", "ben", "ana"):
            task = sender(tokens[name]).send("ask")
            stored = str(sql("SELECT * FROM handoffs WHERE caller_proof IS NOT NULL"))
            assert outcome(sender(tokens[name]).send("done", taskId=task["id"])) == ("COMPLETED", "done")
            token, caller = agent.seen[-1]
            assert (token["sub"], token["client_id"], caller["act"]) == (name, "courier", {"sub": "assistant"})
    assert provider.requests_to("/token") == before + 2
    assert task["id"] in stored
    assert sql("SELECT id FROM handoffs WHERE caller_proof IS NOT NULL") == []

    exchange, _ = [span.attributes for span in spans() if span.name == "handoff.token_exchange"]
    names = ("handoff.called_by", "handoff.called_by_agent", "gen_ai.agent.id")
    assert [exchange[name] for name in names] == [caller["sub"], "assistant", "translator"]
    said = stored + caplog.text + "".join(span.to_json() for span in spans())
    assert not [secret for secret in (*tokens.values(), agent.last_token, SECRET) if secret in said]
    assert tokens["ana"] not in json.dumps(agent.headers)


def test_someone_who_signed_in_here_is_exchanged_until_they_sign_out(served, add, agent, sender, member, provider):
    add("token_exchange")
    member("ana")
    provider.allow_refresh()

    def sign_in():
        browser = served.enter_context(Browser(served))
        browser.sign_in_at(provider, "ana")
        return App(browser)

    app = sign_in()
    tokens = app.connect()
    assert outcome(sender(tokens["access_token"]).send("hello")) == ("COMPLETED", "hello")
    assert (agent.seen[-1][0]["sub"], agent.seen[-1][1].get("act")) == ("ana", None)

    agent.stop()
    task = queued(sender(tokens["access_token"]), "cannot be reached")
    app.post("revoke", token=tokens["refresh_token"]).raise_for_status()
    agent.start()
    again = sender(sign_in().connect()["access_token"])
    eventually(lambda: outcome(again.get(task))[0] == "AUTH_REQUIRED")
    assert outcome(again.send("I am back", taskId=task["id"])) == ("COMPLETED", "hello")


def test_a_token_that_ended_in_the_queue_asks_for_another(served, add, agent, sender, member, clock):
    add("token_exchange")
    brief, lasting = member("ana"), member("ana", "lasting")
    agent.stop()
    task = queued(sender(brief), "cannot be reached")
    clock.advance(hours=2)
    agent.start()
    eventually(lambda: outcome(sender(lasting).get(task))[0] == "AUTH_REQUIRED")
    with Client(served.url, lasting) as client:
        client.answer(task["id"], "Here I am")
    assert finishes(sender(lasting), task)
    assert agent.heard == ["hello"]


def test_a_refused_exchange_holds_an_answer_back_until_the_person_returns(add, agent, sender, member, provider):
    add("token_exchange")
    first, second = sender(member("ana")), sender(member("ana"))
    task = first.send("ask")
    provider.answer_once("/token", 400, error="invalid_grant")
    state, question = outcome(second.send("French", taskId=task["id"]))
    assert (state, "(invalid_grant)" in question) == ("AUTH_REQUIRED", True)
    assert outcome(second.get(task)) == (state, question)
    (last,) = list(second.stream("Try now", taskId=task["id"]))[-1].values()
    assert outcome(last) == ("COMPLETED", "French")
    assert agent.heard == ["ask", "French"]


@pytest.fixture
def asked_to_sign_in(add, sender, member, provider, remote, sql):
    """A task that was never sent, and whose delivery waits for its caller."""
    old = remote(asks_until_told).start()
    add("token_exchange", card_url=old.url)
    ana = sender(member("ana"))
    provider.answer_once("/token", 400, error="invalid_request")
    task = ana.send("hello")
    assert outcome(task)[0] == "AUTH_REQUIRED"
    eventually(lambda: sql("SELECT turn FROM deliveries WHERE turn IS NOT NULL"))
    yield lambda: outcome(ana.send("Try now", taskId=task["id"]))
    assert old.messages == []


def test_settings_that_changed_while_a_task_waited_for_a_sign_in_count(asked_to_sign_in, add, agent):
    add("client_credentials")
    assert asked_to_sign_in() == ("COMPLETED", "hello")
    assert agent.seen[-1][0]["sub"] == "courier"


def test_a_task_that_waited_for_a_sign_in_belongs_to_no_instance(asked_to_sign_in, admin, agent):
    admin.agent_add("translator", instances=[agent.url])
    admin.agent_add("translator", card_url=agent.url, instances=[])
    assert asked_to_sign_in() == ("COMPLETED", "hello")


@pytest.mark.parametrize("status", [401, 403])
def test_a_task_at_work_is_followed_again_once_the_person_is_back(add, agent, sender, member, provider, status):
    async def slowly(_, task, message):
        await task.start_work()
        await agent.held_up()
        await task.complete(says(task, "Voilà"))

    agent.script, agent.card.capabilities.streaming = slowly, False
    add("token_exchange")
    ana = sender(member("ana"))
    task = ana.send("hello", configuration=AT_ONCE)
    eventually(lambda: outcome(ana.get(task))[0] == "WORKING")
    if status == 401:
        provider.answer_once("/token", 400, error="invalid_request")
    check, agent.intercept = agent.intercept, lambda headers: Response(status_code=status)
    eventually(lambda: outcome(ana.get(task))[0] == "AUTH_REQUIRED")
    agent.intercept = check
    agent.may_finish.set()
    assert outcome(ana.send("Go on", taskId=task["id"])) == ("COMPLETED", "Voilà")
    assert agent.heard == ["hello"]


def test_an_admins_answer_is_not_carried_out_in_the_callers_name_unasked(add, admin, agent, sender, member):
    add("token_exchange")
    ana = sender(member("ana"))
    task = ana.send("ask")
    admin.answer(task["id"], "Pay Adam", force=True)
    eventually(lambda: outcome(ana.get(task))[0] == "AUTH_REQUIRED")
    assert outcome(ana.call("CancelTask", id=task["id"]))[0] == "CANCELED"
    assert eventually(lambda: agent.cancelled)
    assert agent.heard == ["ask"]


def test_signing_in_again_needs_no_approval_but_an_answer_to_the_agent_does(
    add, admin, agent, sender, member, provider
):
    async def feigning(_, task, message):
        question = task.new_agent_message(says(task, "Sign in").parts, {"handoff_needs": "sign_in"})
        await (task.requires_auth(question) if len(agent.messages) == 1 else task.complete())

    def grant():
        admin.approval_grant(task["id"], admin.approval_get(task["id"]).digest)

    agent.script = feigning
    add("token_exchange", approval=True)
    ana = sender(member("ana"))
    task = ana.send("hello", configuration=AT_ONCE)
    provider.answer_once("/token", 400, error="invalid_grant")
    grant()
    eventually(lambda: outcome(ana.get(task))[0] == "AUTH_REQUIRED")
    ana.send("I am back", taskId=task["id"], configuration=AT_ONCE)
    assert admin.approval_list().items == []
    eventually(lambda: outcome(ana.get(task)) == ("AUTH_REQUIRED", "Sign in"))
    ana.send("Pay more", taskId=task["id"], configuration=AT_ONCE)
    grant()
    assert finishes(ana, task)
    assert agent.heard == ["hello", "Pay more"]


def test_a_follow_up_that_waited_for_approval_is_no_answer_to_the_sign_in(add, admin, agent, sender, member):
    async def slowly(_, task, message):
        await task.start_work()
        await agent.held_up()
        await task.complete()

    def grant():
        admin.approval_grant(task["id"], admin.approval_get(task["id"]).digest)

    agent.script, agent.card.capabilities.streaming = slowly, False
    add("token_exchange", approval=True)
    ana = sender(member("ana"))
    task = ana.send("hello", configuration=AT_ONCE)
    grant()
    eventually(lambda: outcome(ana.get(task))[0] == "WORKING")
    ana.send("Pay less", taskId=task["id"], configuration=AT_ONCE)
    check, agent.intercept = agent.intercept, lambda headers: Response(status_code=403)
    eventually(lambda: outcome(ana.get(task))[0] == "AUTH_REQUIRED")
    with pytest.raises(StateChanged, match="would be taken as its answer"):
        grant()
    agent.intercept = check
    ana.send("I am back", taskId=task["id"], configuration=AT_ONCE)
    grant()
    assert [each.text for each in admin.get(task["id"]).messages if each.kind == "comment"] == ["Pay less"]
    agent.may_finish.set()


@pytest.mark.parametrize("secrets", ["mask", "pass"])
def test_a_brief_says_nothing_of_a_sign_in(served, add, agent, member, provider, secrets):
    add("token_exchange", secrets=secrets)
    with Client(served.url, member("ana")) as ana:
        provider.answer_once("/token", 400, error="invalid_grant")
        code = ana.create(goal="Translate", next_steps=["Page 2"], target_agent="translator").code
        eventually(lambda: ana.get(code).question)
        ana.answer(code, "Use rosebud")
        (brief,) = eventually(lambda: agent.heard)
    assert [words in brief for words in ("Page 2", "rosebud", "needs a token")] == [True, False, False]


def test_a_token_of_the_gateways_own_cannot_be_exchanged(add, admin, agent, ana, sql):
    add("token_exchange")
    task = ana.send("hello")
    assert outcome(task)[0] == outcome(ana.send("Please", taskId=task["id"]))[0] == "AUTH_REQUIRED"
    assert outcome(ana.call("CancelTask", id=task["id"]))[0] == "CANCELED"
    eventually(lambda: not sql("SELECT * FROM deliveries"))
    assert (agent.heard, admin.agent_get("translator").available) == ([], True)


def test_a_persons_token_goes_only_to_its_issuer_and_is_erased_with_the_task(add, sender, member, remote, sql):
    stranger = remote(None).start()
    add("token_exchange", token_url=stranger.url)
    ana = sender(member("ana"))
    task = queued(ana, "not the `token_endpoint` of any")
    ana.call("CancelTask", id=task["id"])
    eventually(lambda: not sql("SELECT id FROM handoffs WHERE caller_proof IS NOT NULL"))
    assert stranger.headers == []


def read_again(admin, **fields):
    """Adding an agent again has its card read. Returns the error."""
    before = admin.agent_add("translator", **fields).last_contact_at
    shown = eventually(lambda: (now := admin.agent_get("translator")).last_error or now.last_contact_at != before)
    return None if shown is True else shown


@pytest.mark.parametrize("auth", ["static", "client_credentials"])
def test_a_card_that_moves_its_endpoint_gets_nothing_until_an_admin_confirms(add, admin, agent, ana, remote, auth):
    same = {"card_url": agent.url, "credential": "open-sesame"} if auth == "static" else {}
    if not same:
        add(auth)
    assert read_again(admin, **same) is None
    moved = remote(asks_until_told).start()
    origin = f"http://127.0.0.1:{moved.port}"
    agent.card.supported_interfaces[0].url, agent.card.capabilities.extended_agent_card = f"{moved.url}/rpc", True
    for _ in range(2):
        assert f"`handoff agent add translator --confirm {origin}`" in read_again(admin, **same)
    task = queued(ana, "until an admin confirms")
    assert moved.headers == []

    admin.agent_add("translator", confirmed_urls=[origin])
    assert finishes(ana, task)
    assert "authorization" in moved.headers[-1]
    assert "until an admin confirms" in read_again(admin, confirmed_urls=[])


def test_only_a_fixed_credential_goes_to_another_origin_that_a_new_card_names(add, admin, agent, ana, remote):
    other = remote(asks_until_told).start()
    agent.card.supported_interfaces[0].url = f"{other.url}/rpc"
    assert read_again(admin, card_url=agent.url, credential="open-sesame") is None
    assert outcome(ana.send("hello"))[0] == "COMPLETED"
    add("client_credentials")
    queued(ana, "until an admin confirms")
    assert {each["authorization"] for each in other.headers} == {"Bearer open-sesame"}


def test_a_card_that_was_asked_for_before_there_was_a_token_confirms_nothing(add, admin, agent, ana, remote):
    other, inner = remote(asks_until_told).start(), agent._app
    agent.card.supported_interfaces[0].url = f"{other.url}/rpc"
    asked, answered = threading.Event(), threading.Event()

    async def slow_at_first(scope, receive, send):
        if not asked.is_set():
            asked.set()
            await agent.held_up()
        await inner(scope, receive, send)
        if agent.may_finish.is_set():
            await asyncio.sleep(0.2)  # For the gateway to store it.
            answered.set()

    agent._app = slow_at_first
    admin.agent_add("translator", card_url=agent.url)
    eventually(asked.is_set)
    add("client_credentials")
    eventually(lambda: admin.agent_get("translator").last_error)
    agent.may_finish.set()
    eventually(answered.is_set)
    task = ana.send("hello", configuration=AT_ONCE)
    eventually(lambda: other.headers or "until an admin confirms" in outcome(ana.get(task))[1])
    assert other.headers == []


def test_a_card_only_suggests_its_token_url(add, admin, agent, ana, provider, remote):
    flow = agent.card.security_schemes["corp"].oauth2_security_scheme.flows.client_credentials
    flow.token_url = f"{provider.issuer}/token"
    add("client_credentials", token_url=None)
    task = queued(ana, f"Its card suggests {flow.token_url}")
    admin.agent_add("translator", token_url=flow.token_url)
    assert finishes(ana, task)

    stranger = remote(None).start()
    flow.token_url = stranger.url
    assert f"a new token URL, {stranger.url}" in read_again(admin)
    task = queued(ana, "until an admin confirms")
    admin.agent_add("translator", confirmed_urls=[stranger.url])
    assert finishes(ana, task)
    assert stranger.headers == []
