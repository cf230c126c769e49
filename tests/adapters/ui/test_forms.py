"""What holds for every form and page. A new form needs a line in `form_cases.py`."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html import unescape
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest
from starlette.routing import compile_path

from conformance.benchmark.processes import free_port
from handoff.adapters.ui.routes import routes
from handoff.adapters.ui.wording import plain
from handoff.gateway.base.settings import Settings
from tests.adapters.auth.oauth_server.people import Browser
from tests.adapters.ui.form_cases import CASES, FORMER, TEXT, World
from tests.adapters.ui.people import Person, fields_in
from tests.adapters.ui.replicas import Replica
from tests.support.servers import Clock

API_WORDS = re.compile(r"\b[a-z]+_[a-z_]+\b|\[\d+\]|(?:^|[.;] )[a-z]+: |nput should|tring should")
QUERY = ["budget", "version", "from_version", "to_version", "cursor", "state", "since", "days", "status", "type"]
ALSO_READ = ("share", "agent_call")  # For a preview, and for a conversation's state.
LOOPBACK = ("127.0.0.1",)
_numbers = count()


@pytest.fixture(scope="module")
def replicas(tmp_path_factory):
    settings, clock = Settings(tmp_path_factory.mktemp("forms"), port=0, allowed_outbound=LOOPBACK), Clock()
    with Replica(settings, clock) as one, Replica(settings, clock) as other:
        yield one, other


@pytest.fixture(scope="module")
def hook():
    """The address of a receiver that is gone for good."""

    class Gone(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_error(410)

    with HTTPServer(("127.0.0.1", 0), Gone) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/in"
        server.shutdown()


@pytest.fixture
def world(replicas, hook):
    return World(replicas[0], f"team{next(_numbers)}", hook)


def form_for(route, page):
    """The address and the fields of the page's form that posts to the route."""
    for form in re.findall(r"<form.*?</form>", page.text, re.S):
        action = unescape(re.search(r'action="([^"]*)"|$', form)[1] or "")
        if 'method="post"' in form and compile_path(route)[0].match(urlsplit(action).path):
            button = re.search(r'<button(?: class="[^"]*")? name="(\w+_id)" value="([^"]*)"', form)
            return action, fields_in(form) | (dict([button.groups()]) if button else {})
    pytest.fail(f"{page.url} has no form for {route}: {alert(page)}")


def filled_in(world, route):
    path, typed = CASES[route](world)
    page = world.person.get(path if path.startswith("/ui") else world.person.place + path)
    action, fields = form_for(FORMER.get(route, route), page)
    if route in FORMER:
        action = route.format(project=world.project)
    assert "_ticket" in fields, "Write the form with ui.form."
    return action, fields | typed, typed


def confirmation(page):
    effects = re.findall(r'name="confirmed_effects" value="(\w+)"', page.text)
    return fields_in(page.text[page.text.index("<main") :]) | {"confirmed_effects": effects} if effects else None


def alert(page):
    found = re.search(r'<p[^>]* role="alert">(.*?)</p>', page.text, re.S)
    return unescape(re.sub("<[^>]+>", "", found[1])) if found else ""


def holds(page, typed):
    return all(TEXT in unescape(page.text) for text in typed.values() if text == TEXT)


def click_twice(replicas, person, action, fields):
    """The second click reaches another replica while the first, which has acted, still waits for its reply."""
    one, other = replicas
    for each in replicas:
        each.called.clear()
        each.began.clear()
        each.acted.clear()
    one.held_until = other.began
    with ThreadPoolExecutor() as pool, closing(Browser(other)) as elsewhere:
        elsewhere.cookies.update(person.cookies)
        first = pool.submit(person.post, action, data=fields)
        assert one.acted.wait(30)
        second = elsewhere.post(action, data=fields)
        one.held_until = None
        return first.result(), second


def carried(response):
    """The notices and the secret, without the time at which they were signed."""
    return {name: value.rsplit(".", 2)[0] for name, value in response.cookies.items()}


def test_every_form_has_a_case(replicas):
    posted = {route.path for route in routes(replicas[0].gateway) if "POST" in route.methods}
    assert posted - {"/ui/{path:path}"} == set(CASES)


@pytest.mark.parametrize("route", CASES)
def test_a_form_outlasts_its_session_acts_once_and_is_refused_in_plain_words(replicas, world, route):
    one, other = replicas
    action, fields, typed = filled_in(world, route)
    person = world.person

    person.cookies.clear()
    one.called.clear()
    sign_in = person.post(action, data=fields).headers["location"]
    assert "back at your form" in person.get(sign_in).text
    back = person.get(person.sign_in(person.token, **dict(parse_qsl(urlsplit(sign_in).query))).headers["location"])
    assert "nothing was done" in alert(back)
    assert holds(back, typed)
    assert [each.name for each in one.called if each.writes and each.name not in ALSO_READ] == []
    fields["csrf"] = fields_in(back.text)["csrf"]

    first, second = click_twice(replicas, person, action, fields)
    if confirming := confirmation(first):
        assert holds(person.post(action, data=confirming | {"declined": "yes"}), typed)
        first, second = click_twice(replicas, person, action, fields := confirming)
    assert first.status_code in (200, 303), alert(first)
    late = person.post(action, data=fields)
    for again in (second, late):
        assert (again.status_code, again.headers.get("location")) == (first.status_code, first.headers.get("location"))
        assert (again.text, carried(again)) == (first.text, carried(first))
    assert {each.name for each in one.called} > {"whoami"}
    assert [each.name for each in other.called] == ["whoami"]

    for bad in ("", "x" * 300):
        spoiled = {name: bad for name in fields if name not in ("csrf", "form") and not name.startswith("_")}
        refused = person.post(action, data=fields | spoiled)
        assert refused.status_code < 500
        assert not API_WORDS.search(alert(refused)), alert(refused)


def test_no_query_value_replaces_a_page(replicas, world):
    ids = world.ids()
    pages = [route.path for route in routes(replicas[0].gateway) if "GET" in route.methods]
    refusals = 0
    for route in pages:
        if route.endswith(("/changes", "{path:path}", "{ending}", "/file", "/events")):
            continue
        path = route.format(**ids)
        plain_page = world.person.get(path, params={"name": "helper"})
        if plain_page.status_code == 303:
            continue
        assert "cannot be shown" not in plain_page.text, (route, alert(plain_page))
        for bad in ("nonsense", "999999"):
            page = world.person.get(path, params={"name": "helper", **dict.fromkeys(QUERY, bad)})
            assert re.search("<h1.*?</h1>", page.text, re.S)[0] == re.search("<h1.*?</h1>", plain_page.text, re.S)[0]
            assert page.status_code == plain_page.status_code or alert(page), route
            assert not API_WORDS.search(alert(page)), (route, alert(page))
            refusals += page.status_code != 200
    assert refusals > 10


def test_a_bad_value_leaves_the_other_filters_and_refuses_a_download(world):
    world.ada.memory_remember("Deploys go out on Tuesday.")
    world.ada.memory_remember("Invoices are in euros.")
    page = world.person.look("/memory", query="invoices", cursor="nonsense")
    assert (page.status_code, "euros" in page.text, "Tuesday" in page.text) == (400, True, False)
    export = world.person.look("/project/audit.csv", since="nonsense")
    assert (export.status_code, "content-disposition" in export.headers) == (400, False)


def test_a_refusal_names_the_row_as_the_form_does_and_the_form_can_be_corrected(world):
    person = world.person
    action, fields = form_for("/ui/p/{project}/new", person.look("/new"))
    reason = next(name for name in fields if name.startswith("decisions-0-") and name != "decisions-0-text")
    fields |= {"goal": "Ship", "decisions-1-text": "", reason.replace("0", "1"): "It is cheaper"}
    refused = person.post(action, data=fields)
    assert alert(refused) == "Decision 2: fill this in."
    assert person.post(action, data=fields | {"decisions-1-text": "Use ships"}).status_code == 303


def test_quoted_text_is_not_reworded():
    quoted = "It now asks: “Drop expires_at. Try memory_recall. Or not?”"
    assert plain(f"{quoted} Move expires_at. Try `memory_recall`.", {"expires_at": "Ends"}) == f"{quoted} Move “Ends”."


def test_a_dropped_reply_s_secret_is_shown_for_ten_minutes_and_is_not_stored(database, serve, clock, sql, hook):
    one, other = serve(allowed_outbound=LOOPBACK), serve()
    ada = Person(one, "ada", role="admin")
    action, fields = form_for("/ui/p/{project}/project/webhooks", ada.look("/project/webhooks"))
    fields["url"] = hook
    ada.post(action, data=fields)
    ada.cookies.delete("handoff-secret")
    ada.base_url, ada.follow_redirects = other.url, True

    secret = re.search(r'id="secret">([^<]+)', ada.post(action, data=fields).text)[1]
    assert secret not in str(sql("SELECT * FROM submissions"))
    clock.advance(minutes=11)
    late = ada.post(action, data=fields).text
    assert "its secret is not shown again" in late
    assert secret not in late
    assert len(one.client("ada", role="admin").webhook_list().items) == 1


def test_a_form_whose_replica_died_is_not_carried_out_again_or_denied(served, clock, sql):
    ada = Person(served, "ada")
    action, fields = form_for("/ui/p/{project}/memory/new", ada.look("/memory/new"))
    ada.post(action, data=fields | {"content": TEXT})
    sql("UPDATE submissions SET sealed = NULL")
    clock.advance(minutes=2)
    again = ada.post(action, data=fields | {"content": TEXT})
    assert "may have been carried out" in alert(again)
    assert TEXT in unescape(again.text)


def test_a_second_click_on_leaving_a_project_is_not_refused(world):
    world.served.token("other-admin", project=world.project, role="admin")
    action, fields, _ = filled_in(world, "/ui/p/{project}/project/members/remove")
    fields |= {"subject": world.admin, "expected_role": "admin"}
    first = world.person.post(action, data=fields)
    if confirming := confirmation(first):
        first = world.person.post(action, data=(fields := confirming))
    second = world.person.post(action, data=fields)
    assert (second.status_code, carried(second)) == (303, carried(first))


def test_text_that_comes_back_keeps_the_hidden_values_that_it_was_typed_under(world):
    action, fields, _ = filled_in(world, route := "/ui/p/{project}/h/{ref}/answer")
    world.ada.answer(code := action.split("/")[-2], "No")
    world.coder.ask(code, "May I DROP the old table?")
    back = world.person.post(action, data=fields | {"declined": "yes"})
    refused = world.person.post(action, data=form_for(route, back)[1])
    assert (refused.status_code, TEXT in unescape(refused.text)) == (409, True)
    assert world.person.post(action, data=form_for(route, refused)[1]).status_code == 303


def test_a_kept_form_is_for_its_own_account_alone(world):
    action, fields, _ = filled_in(world, "/ui/p/{project}/new")
    world.person.cookies.clear()
    forged = world.person.post(action, data=fields | {"_ticket": "made up"})
    assert forged.headers["location"] == "/signin"
    kept = dict(parse_qsl(urlsplit(world.person.post(action, data=fields).headers["location"]).query))["next"]
    theirs = Person(world.served, "eve", project=world.project).get(kept)
    assert theirs.status_code == 404
    assert TEXT not in unescape(theirs.text)


def test_a_live_update_does_not_use_up_a_secret(world):
    action, fields, _ = filled_in(world, "/ui/p/{project}/project/webhooks")
    shows = world.person.post(action, data=fields).headers["location"]
    assert 'id="secret"' not in world.person.get(shows, headers={"Handoff-Refresh": "1"}).text
    assert 'id="secret"' in world.person.get(shows).text


def test_behind_a_path_prefix_a_form_is_kept_confirmed_and_gone_back_to(serve):
    port = free_port()
    world = World(serve(port=port, public_url=f"http://127.0.0.1:{port}/gate"), "team", None)
    world.coder.resume(world.open(name="release"))
    person = world.person

    def as_a_proxy(request):
        assert request.url.path.startswith("/gate/")
        request.url = request.url.copy_with(raw_path=request.url.raw_path.removeprefix(b"/gate"))

    person.event_hooks["request"], person.follow_redirects = [as_a_proxy], True
    page = person.get("/gate/ui/p/team/new")
    person.cookies.clear()
    page = person.press(page.text, "Create handoff", goal=TEXT, name="Release")
    page = person.press(page.text, "Sign in", token=person.token)
    page = person.press(person.press(page.text, "Create handoff").text, "Go back")
    assert 'data-here="/gate/ui/p/team/new"' in page.text
    assert fields_in(page.text)["goal"] == TEXT.replace("\n", "\r\n")
    assert "Saved as" in person.press(person.press(page.text, "Create handoff").text, "Go ahead").text
