"""The dashboard in real Chromium, on the gateway that `handoff demo --ui` fills."""

from contextlib import AsyncExitStack
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from a2a.helpers import new_text_part
from a2a.types import SubscribeToTaskRequest, TaskState
from anyio import fail_after
from playwright.async_api import expect

from handoff import Client
from handoff.adapters.demo import story
from handoff.adapters.demo.clients import connect_over_a2a, send
from handoff.adapters.server.serving import Server
from tests.browser.hostile import plant
from tests.browser.inspection import MARKUP, faults_of, install_axe, walk
from tests.browser.pages import sign_in_with_token
from tests.support.servers import Served

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    clock = story.StoryClock()
    with Served(story.settings_for(tmp_path_factory.mktemp("dashboard")), clock) as served:
        server = Server(served.url, served.gateway, "")
        token = served.portal.call(story.play, server, clock)
        ana, coder = served.enter_context(Client(served.url, token)), served.client("ben", "coder", "demo")
        board = f"{served.url}/ui/p/{ana.whoami().projects[0].project_id}"
        hostile, url = plant(ana, coder)
        yield SimpleNamespace(
            served=served, server=server, token=token, ana=ana, coder=coder, board=board, hostile=hostile, link=url
        )


@pytest.fixture
async def page(browser, team):
    """Fails the test if any request leaves the gateway's origin."""
    asked = []
    browser.on("request", lambda request: asked.append(request.url))
    yield browser
    assert [url for url in asked if not url.startswith(f"{team.served.url}/")] == []


async def enter(page, url, token):
    await page.request.post(urljoin(url, "/signin"), form={"token": token}, max_redirects=0)
    await page.goto(url)


def button(within, name):
    return within.get_by_role("button", name=name).first


def link(within, name):
    return within.get_by_role("link", name=name).first


async def tab_to(target):
    for _ in range(80):
        await target.page.keyboard.press("Tab")
        if await target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"The keyboard does not reach {target}")


async def press(target):
    """Follows a link or submits a form, by keyboard alone."""
    await tab_to(target)
    async with target.page.expect_navigation():
        await target.page.keyboard.press("Enter")


async def test_a_person_answers_by_keyboard_alone_and_the_a2a_stream_moves_on(page, team):
    async with AsyncExitStack() as clients:
        planner = await connect_over_a2a(team.server, clients, "ana", "planner")
        stream = send(planner, new_text_part("Rename the basket"))
        task = (await anext(stream)).task
        team.coder.resume(task.id)
        team.coder.ask(task.id, "Cart or bag?")
        assert [event async for event in stream][-1].status_update.status.message.parts[0].text == "Cart or bag?"
        stream = planner.subscribe(SubscribeToTaskRequest(id=task.id))
        assert (await anext(stream)).task.status.state == TaskState.TASK_STATE_INPUT_REQUIRED

        await page.goto(team.board)
        await sign_in_with_token(page, team.token)
        await page.wait_for_url(team.board)
        await press(link(page, "Rename the basket"))
        await tab_to(page.get_by_role("textbox", name="answer"))
        await page.keyboard.type("Bag.")
        await page.keyboard.press("Tab")
        await page.keyboard.press("Enter")

        with fail_after(15):
            assert (await anext(stream)).status_update.status.state == TaskState.TASK_STATE_WORKING
        assert team.coder.get(task.id).messages[-1].parts[0].text == "Bag."
        team.coder.complete(task.id, "Renamed.")
        assert [event async for event in stream][-1].status_update.status.state == TaskState.TASK_STATE_COMPLETED


async def test_a_new_handoff_appears_without_a_reload_and_the_keyboard_keeps_its_place(page, team):
    async with page.expect_response("**/changes*"):
        await enter(page, team.board, team.token)
    await page.evaluate("window.sameDocument = true")
    await tab_to(older := link(page, "Add VAT numbers"))

    team.coder.create(goal="Rotate the warehouse keys")

    await expect(link(page, "Rotate the warehouse keys")).to_be_visible()
    await expect(older).to_be_focused()
    assert await page.evaluate("window.sameDocument")


async def test_a_draft_is_approved_by_keyboard_after_a_warning(page, team):
    draft = team.ana.create(goal="Tidy the changelog", save_intent="auto")
    await enter(page, team.board, team.token)

    await press(link(page, f"Review {draft.code}"))
    await expect(page.locator("main")).to_contain_text("Everyone in demo, and their agents, will be able to read")
    await press(button(page, "Approve"))

    await expect(page.get_by_role("status").first).to_be_visible()
    assert team.coder.get(draft.code).state == "open"


async def test_a_conflict_is_resolved_by_keyboard(page, team):
    old = team.ana.memory_remember("The default branch is master")
    new = team.coder.memory_remember("The default branch is main")
    await enter(page, f"{team.board}/memory", team.token)

    await press(link(page, "Conflicts"))
    await press(button(page.locator(".card", has_text="branch is master"), "Take new"))

    await expect(page.get_by_role("status").first).to_be_visible()
    assert [team.ana.memory_get(each.memory_id).status for each in (old, new)] == ["superseded", "active"]


async def test_a_link_is_shared_and_revoked_by_keyboard(page, team, chromium):
    code = team.ana.create(goal="Plan the stocktake").code
    await enter(page, f"{team.board}/h/{code}", team.token)

    await press(link(page, "Share"))
    await press(button(page, "Create link"))
    url = await page.get_by_text(f"{team.served.url}/s/").first.inner_text()
    await page.reload()
    assert url not in await page.content()
    assert len(team.ana.link_list(handoff_id=code).items) == 1
    await press(link(page, "Overview"))
    async with await chromium() as another:
        stranger = await another.new_page()
        await stranger.goto(url)
        await expect(stranger.locator("main")).to_contain_text("Plan the stocktake")
        await press(button(page, "Revoke"))
        await press(button(page, "Go ahead"))

        assert not (await stranger.reload()).ok
        assert "stocktake" not in await stranger.content()


async def test_the_demo_has_each_kind_of_need(page, team):
    await enter(page, team.board, team.token)

    for need in ("Questions", "Drafts to review", "Lapsed leases", "About to expire", "Failed deliveries"):
        await expect(page.get_by_role("heading", name=need)).to_be_visible()


async def test_every_page_is_accessible_fits_a_phone_and_keeps_hostile_text_as_text(page, team):
    await install_axe(page)
    await page.goto(team.board)
    faults, showing = {"sign-in": await faults_of(page)}, []
    await enter(page, team.board, team.token)

    async for url in walk(page, team.board, f"{team.board}/h/{team.hostile}", team.link):
        faults[url] = await faults_of(page)
        if MARKUP in await page.locator("main").text_content():
            showing.append(url.removeprefix(team.board))

    assert {url: found for url, found in faults.items() if found} == {}
    assert {"", f"/h/{team.hostile}", "/agents", "/memory", team.link} <= set(showing)
    await page.evaluate("document.querySelector('main').append(document.createElement('input'))")
    assert "label: <input>" in await faults_of(page)  # The check can fail.


async def test_a_reader_sees_no_control_that_they_cannot_use(page, team):
    await enter(page, team.board, team.served.token("cy", project="demo", role="reader"))
    forms = {}

    async for url in walk(page, team.board, f"{team.board}/h/{team.hostile}"):  # It fails on a refused link.
        forms[url] = await page.locator("main form[method=post]").evaluate_all("all => all.map(form => form.action)")

    assert len(forms) > 5
    offered = {action.removeprefix(team.board) for actions in forms.values() for action in actions}
    assert offered == {"/memory/traces"}  # A recall.


async def test_a_non_member_sees_nothing(page, team):
    await enter(page, team.board, team.served.token("dee", project="other"))
    handoff = f"/h/{team.hostile}"
    theirs = [team.board + path for path in ("", "/changes", "/agents", "/memory", "/project", "/connect", handoff)]

    for url in (*theirs, f"{team.served.url}/ui/p/other{handoff}"):
        assert (await page.goto(url)).status == 404
        assert "demo" not in (shown := await page.locator("body").text_content())
        assert MARKUP not in shown


async def test_a_change_needs_the_csrf_token_and_this_origin(page, team):
    code = team.ana.create(goal="Order more labels", save_intent="auto").code
    await enter(page, f"{team.board}/h/{code}/approve", team.token)
    action, fields = await button(page, "Approve").evaluate(
        "button => [button.form.action, Object.fromEntries(new FormData(button.form, button))]"
    )

    async def post(origin, **changes):
        return (await page.request.post(action, form=fields | changes, headers={"Origin": origin})).status

    assert await post(team.served.url, csrf="0" * 64) == 403
    assert await post("https://elsewhere.invalid") == 403
    assert team.ana.get(code).state == "draft"
    assert await post(team.served.url) == 200
    assert team.ana.get(code).state == "open"
