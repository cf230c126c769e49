"""The account's pages in real Chromium: empty, full and with hostile text."""

from playwright.async_api import expect

from tests.browser.inspection import HOSTILE, faults_of, install_axe, walk
from tests.browser.test_dashboard import button, enter, link, press


async def test_the_account_is_accessible_and_works_by_keyboard_for_a_person_in_no_project(browser, served):
    account, faults = f"{served.url}/ui/account", {}
    await install_axe(browser)
    await enter(browser, f"{served.url}/ui", served.token("solo", project=None, role="admin"))
    await press(link(browser, "Your account"))
    await press(link(browser, "Private memories"))
    faults["empty"] = await faults_of(browser)
    agent = served.client("solo", "codex", project=None, name=HOSTILE[:100] + "W" * 90)
    agent.memory_remember(HOSTILE, scope="user")

    async for url in walk(browser, account):
        faults[url] = await faults_of(browser)
    await browser.goto(f"{account}/memories")
    await press(button(browser, "Forget"))
    await press(button(browser, "Go ahead"))
    assert agent.memory_list().items == []
    await press(link(browser, "Tokens"))
    await press(button(browser, "Revoke <script>"))
    faults["confirm"] = await faults_of(browser)
    await press(button(browser, "Go ahead"))

    await expect(browser.get_by_role("status")).to_contain_text("Revoked")
    assert {f"{account}/{page}" for page in ("clients", "memories", "activity")} < faults.keys()
    assert {url: found for url, found in faults.items() if found} == {}
