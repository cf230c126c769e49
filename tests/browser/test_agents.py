"""Running an agent from the dashboard, in real Chromium and against a real A2A agent."""

import pytest
from a2a.helpers import get_message_text, new_text_part
from playwright.async_api import expect

from handoff.gateway.base.settings import Settings
from tests.browser.inspection import HOSTILE, faults_of, install_axe
from tests.browser.test_dashboard import button, enter, link, press
from tests.support.remote_agents import RemoteAgent, eventually, says
from tests.support.servers import Clock, Served

SECRET = "plain-words-as-a-key"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = Settings(tmp_path_factory.mktemp("agents"), port=0, allowed_outbound=("loopback",), retry_delay=0.02)
    with Served(settings, Clock()) as served:
        yield served


async def translate(agent, task, message):
    said = get_message_text(message)
    if said == "Good morning":
        await task.add_artifact([new_text_part("Bonjour, ")], "answer", last_chunk=False)
        await agent.held_up()
        await task.add_artifact([new_text_part("le monde")], "answer", append=True, last_chunk=True)
    if said.startswith("You"):
        await task.requires_input(says(task, "Tu or vous?"))
    else:
        usage = {"input_tokens": 10, "output_tokens": 3}
        await task.complete(task.new_agent_message([new_text_part(f"Done: {said}")], metadata=usage))


async def say(page, text):
    await page.locator("#say-message").fill(text)
    async with page.expect_navigation():
        await button(page, "Send").click()


async def test_an_admin_adds_limits_tries_approves_and_reads_usage(browser, site):
    page, board = browser, f"{site.url}/ui/p/team"
    ana, ben, cy = site.token("ana", role="admin"), site.client("ben"), site.token("cy")
    with RemoteAgent(translate) as remote:
        remote.start()
        await enter(page, f"{board}/agents", ana)
        await press(link(page, "Add an agent"))
        await page.get_by_label("Name", exact=True).fill("translator")
        await page.get_by_label("Card URL").fill(remote.url)
        await page.get_by_label("Fixed token").fill(SECRET)
        await press(button(page, "Add agent"))
        await expect(page.locator("main")).to_contain_text("Turns documents into French.")
        await expect(page.locator("#handoff-url")).to_have_text(f"{site.url}/agents/team/translator")

        await press(link(page, "Try it"))
        before_the_limit = page.url
        await enter(page, before_the_limit, cy)
        await page.get_by_label("Message").fill("Let me in")
        other = await (await page.context.browser.new_context()).new_page()
        await enter(other, before_the_limit, ana)
        await press(link(other, "Settings"))
        assert SECRET not in await other.content()
        await other.get_by_label("Who may call it").fill("ana\nben")
        await press(button(other, "Save"))
        await other.close()
        await button(page, "Send").click()
        await expect(page.get_by_role("alert")).to_contain_text("cy may not send work to translator")
        await expect(page.locator("main")).to_contain_text("Let me in")
        assert remote.messages == []

        await enter(page, before_the_limit, ana)
        await say(page, "Good morning")
        talk = page.locator("#talk")
        await expect(talk).to_contain_text("Bonjour,")
        await expect(talk).not_to_contain_text("le monde")
        remote.may_finish.set()
        await expect(talk).to_contain_text("Bonjour, le monde")
        await expect(talk).to_contain_text("completed")
        for text in ("You there", "Vous", "You again"):
            await say(page, text)
            await expect(page.get_by_label("Message" if text == "Vous" else "Your answer")).to_be_visible()
            await expect(talk).to_contain_text("Done: Vous" if text == "Vous" else text)
        await press(button(page, "Cancel task"))
        await button(page, "Go ahead").click()
        await expect(talk).to_contain_text("cancelled")
        eventually(lambda: remote.cancelled)
        assert len({each.context_id for each in remote.messages}) == 1
        assert remote.headers[-1]["authorization"] == f"Bearer {SECRET}"

        await link(page, "Settings").click()
        await page.get_by_label("Approval", exact=True).select_option("true")
        await button(page, "Save").click()
        await link(page, "Try it").click()
        await say(page, "Mine")
        await expect(talk).to_contain_text("It waits for approval")
        waiting = ben.agent_call("translator", "Thank you")
        await link(page, "the board").click()
        await expect(page.get_by_label("Needs a person")).to_contain_text("Thank you")
        await press(button(page, "Grant"))
        assert ben.agent_call(handoff_id=waiting.handoff_id).answer == "Done: Thank you"

    await link(page, "Agents").click()
    await link(page, "translator").click()
    rows = [await row.locator("td").all_inner_texts() for row in await page.locator("#usage tbody tr").all()]
    # Ana's four calls: two completed, one cancelled, and one that still waits.
    assert [row[:4] + row[6:] for row in rows] == [["ana", "4", "2", "0", "20", "6"], ["ben", "1", "1", "0", "10", "3"]]
    await expect(page.locator("#usage .totals")).to_have_text("5 sent 3 completed 0 failed")


async def test_the_agent_pages_hold_empty_full_and_with_long_text(browser, site):
    page, agents = browser, f"{site.url}/ui/p/long/agents"
    ana, name = site.client("dee", project="long", role="admin"), "W" * 60 + "<b>"
    await install_axe(page)
    await enter(page, agents, site.token("dee", project="long", role="admin"))
    with RemoteAgent(translate) as remote, RemoteAgent(translate) as down:
        remote.start()
        ana.agent_add("empty")
        texts = {"description": HOSTILE, "skills": [HOSTILE[:100]], "callers": ["dee", "W" * 90], "max_daily": 1000}
        ana.agent_add(name, card_url=remote.url, instances=[down.url], credential=SECRET, **texts)
        thread = ana.agent_call(name, HOSTILE).conversation
        ana.agent_call(name, "You there", conversation=thread)
        alike = [f"release-checker-for-the-{region}-region" for region in ("eastern", "western")]
        for each in alike:
            ana.create(goal="Check", target_agent=each)
        steps = ["", "/new", "/show?name=empty", "/try?name=empty"]
        for step in (*steps, *(f"/{each}?name={name}&thread={thread}" for each in ("show", "edit", "try"))):
            assert (await page.goto(agents + step)).status == 200
            await page.evaluate("document.querySelectorAll('main details').forEach(each => each.open = true)")
            assert await faults_of(page) == [], step
        await page.goto(f"{agents}/show?name={name}")
        await expect(page.locator("#agent-heading")).to_contain_text("1 of 2 failing")
        down.start()
        await expect(page.locator("#agent-heading")).to_contain_text("available")
    await page.goto(agents)
    assert set(await page.locator(".flows span").all_inner_texts()) >= set(alike)
