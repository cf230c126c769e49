"""Second clicks, typed text and live updates, in real Chromium."""

import asyncio
import threading
from itertools import count

import pytest
from playwright.async_api import expect

from handoff.gateway.base.settings import Settings
from tests.adapters.ui.form_cases import TEXT, World
from tests.adapters.ui.replicas import Replica
from tests.browser.inspection import faults_of, install_axe
from tests.browser.pages import sign_in_with_token
from tests.support.servers import Clock

expect.set_options(timeout=15_000)
_numbers = count()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Replica(Settings(tmp_path_factory.mktemp("forms"), port=0), Clock()) as running:
        yield running


@pytest.fixture(scope="module")
async def running(chromium):
    async with await chromium() as browser:
        yield browser


@pytest.fixture
def world(served):
    return World(served, f"team{next(_numbers)}", None)


@pytest.fixture
async def visit(running, world):
    """Opens a page of the world's project. A script error fails the test."""
    faults, pages = [], []

    async def open_page(path="", **options):
        page = await (await running.new_context(**options)).new_page()
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(str(error)))
        await install_axe(page)
        await page.request.post(f"{world.served.url}/signin", form={"token": world.person.token}, max_redirects=0)
        await page.goto(f"{world.served.url}{world.person.place}{path}")
        return page

    yield open_page
    for page in pages:
        await page.goto("about:blank")
    assert faults == []


def box(page, code=None):
    return page.locator(f"form[action$='{code or ''}/answer'] textarea")


async def send(field):
    async with field.page.expect_navigation():
        await field.locator("xpath=ancestor::form").get_by_role("button").first.click()


async def click_twice(served, button):
    """The first reply is held back until the second click has arrived, so the browser drops it."""
    served.acted.clear()
    served.held_until = threading.Event()
    await button.focus()
    await button.page.keyboard.press("Enter")
    assert await asyncio.to_thread(served.acted.wait, 30)
    served.began.clear()
    await button.page.keyboard.press("Enter")
    assert await asyncio.to_thread(served.began.wait, 30)
    served.held_until.set()
    served.held_until = None


@pytest.mark.parametrize("scripts", [True, False])
async def test_two_clicks_make_one_link_which_is_shown(served, world, visit, scripts):
    code = world.open()
    page = await visit(f"/h/{code}/share", java_script_enabled=scripts)
    await click_twice(served, page.locator("form[action$='/share'] button"))
    await expect(page.locator("main")).to_contain_text(f"{served.url}/s/")
    assert len(world.ada.link_list(handoff_id=code).items) == 1


async def test_an_answer_sent_twice_is_reported_once_and_the_other_box_keeps_its_text(served, world, visit):
    one, other = world.asking(), world.asking()
    page = await visit()
    await box(page, other).fill(TEXT)
    await box(page, one).fill("Yes")
    await click_twice(served, page.locator(f"form[action$='{one}/answer'] button"))
    await expect(page.get_by_role("status")).to_contain_text(f"Answered {one}")
    await expect(box(page, other)).to_have_value(TEXT)
    await expect(page.get_by_role("alert")).to_have_count(0)


async def test_a_question_appears_while_someone_types_and_they_type_on(world, visit):
    first = world.asking()
    page = await visit()
    await box(page, first).press_sequentially("Yes ahead")
    for _ in " ahead":
        await page.keyboard.press("ArrowLeft")
    second = world.asking()
    await expect(box(page, second)).to_be_visible()
    await page.keyboard.type(", go")
    await expect(box(page, first)).to_have_value("Yes, go ahead")


@pytest.mark.parametrize("path", ["", "/h/{}"])
async def test_typed_text_stays_tied_to_its_question_and_updates_outlast_the_refusal(world, visit, path):
    code = world.asking()
    page = await visit(path.format(code))

    async def ask_instead(question):
        """The page's update is held back, so that it sees one question become the other."""
        await page.route("**/ui/p/**", lambda route: held.append(route), times=1)
        while await page.evaluate("refreshing") and not held:
            await asyncio.sleep(0.01)
        world.ada.answer(code, "No")
        world.coder.ask(code, question)
        while not held:
            await asyncio.sleep(0.01)
        await held.pop().continue_()
        await expect(page.locator("main")).to_contain_text(question)

    held = []
    await box(page).fill("Yes, go ahead")
    await ask_instead("May I DROP the old table?")
    await expect(page.locator(".changed")).to_contain_text("question changed")
    await expect(page.locator(".changed")).to_contain_text("May I add an index?")
    assert await faults_of(page) == []
    await send(box(page))
    await expect(box(page)).to_have_value("Yes, go ahead")
    assert world.ada.get(code).state == "waiting"

    await ask_instead("May I rename it?")
    await page.get_by_role("button", name="Use my text for what is shown now").click()
    await send(box(page))
    assert world.ada.get(code).messages[-1].parts[0].text == "Yes, go ahead"


async def test_text_whose_box_has_gone_stays_on_the_page(world, visit):
    code = world.asking()
    page = await visit(f"/h/{code}")
    await box(page).fill(TEXT)
    world.ada.answer(code, "No")
    await expect(page.get_by_role("alert")).to_contain_text(TEXT)
    await expect(box(page)).to_have_count(0)


async def test_an_ended_session_keeps_every_box_through_signing_in(world, visit):
    one, other = world.asking(), world.asking()
    page = await visit()
    await box(page, other).fill("Later")
    await box(page, one).fill(TEXT)
    await page.context.clear_cookies()
    world.open()
    await expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
    await send(box(page, one))
    await sign_in_with_token(page, world.person.token)
    await expect(box(page, one)).to_have_value(TEXT)
    assert world.ada.get(one).state == "waiting"
    await send(box(page, one))
    assert world.ada.get(one).messages[-1].parts[0].text == TEXT
    await page.get_by_role("link", name="Board").first.click()
    await expect(box(page, other)).to_have_value("Later")


@pytest.mark.parametrize("scripts", [True, False])
async def test_going_back_from_a_confirmation_keeps_the_text(world, visit, scripts):
    world.coder.resume(world.open(name="release"))
    page = await visit("/new", java_script_enabled=scripts)
    await page.get_by_label("Goal", exact=True).fill(text := f"\n{TEXT}\n\nÜber")
    await page.get_by_label("Name", exact=True).fill("Release")
    for button in ("Create handoff", "Go back"):
        await page.get_by_role("button", name=button).click()
    await expect(page.get_by_label("Goal", exact=True)).to_have_value(text)
    for button in ("Create handoff", "Go ahead"):
        await page.get_by_role("button", name=button).click()
    await expect(page.get_by_role("status").first).to_contain_text("Saved as")
