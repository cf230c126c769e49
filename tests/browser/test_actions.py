"""Approvals and the edit form in real Chromium."""

import pytest
from playwright.async_api import expect

from tests.browser.inspection import HOSTILE, faults_of, install_axe
from tests.browser.test_dashboard import button, enter

ODD = "\n  Two\r\nlines\rand\u2028more \x0b\x85\t\n"


@pytest.fixture
def board(served):
    return f"{served.url}/ui/p/team"


async def test_a_private_task_appears_for_its_approver_who_grants_it_by_keyboard(browser, served, board):
    page, token = browser, served.token("ben")
    rules = {"workers": ["agent:payer"], "approval": True, "approvers": ["ben"], "tasks": "caller"}
    served.client("root", role="admin").agent_add(name="payer", project_id="team", **rules)
    await install_axe(page)
    await enter(page, board, token)
    ana = served.client("ana", "planner")
    code = ana.create(goal=HOSTILE, summary="Pay it. " * 300, facts=[HOSTILE], target_agent="payer").code
    await expect(button(page, "Grant")).to_be_visible()
    assert await faults_of(page) == []
    await page.goto(f"{board}/approvals/{code}")
    assert await faults_of(page) == []
    ana.update(code, next_steps=["Pay me too"])
    await expect(page.get_by_text("This has just changed")).to_be_visible()
    await button(page, "Grant").click()
    await expect(page.get_by_text("has changed since it was shown")).to_be_visible()
    assert ana.get(code).awaits_approval
    await button(page, "Grant").press("Enter")
    await expect(page.get_by_role("status")).to_contain_text("Granted")
    assert not ana.get(code).awaits_approval


async def test_a_live_update_does_not_turn_an_open_form_on_a_new_holder(browser, served, board):
    page, ana = browser, served.client("ana")
    code = ana.create(goal="Migrate").code
    served.client("bo", "coder").resume(code)
    await enter(page, f"{board}/h/{code}", served.token("root", role="admin"))
    await page.get_by_text("Release it").click()
    served.client("cy", "tester").resume(code, force=True)
    await expect(page.get_by_text("This has just changed")).to_have_count(1)
    await button(page, "I have read it again").click()
    served.client("di", "fixer").resume(code, force=True)
    await expect(page.get_by_text("This has just changed")).to_have_count(1)
    await button(page, "Release").click()
    await expect(page.get_by_text("now held by fixer")).to_be_visible()
    assert ana.get(code).holder.agent == "fixer"


async def test_an_untouched_edit_makes_no_version(browser, served, board):
    ana = served.client("ana")
    texts = dict.fromkeys(("goal", "name", "summary", "done_when", "target_agent", "assignee"), ODD)
    lists = {name: [ODD, "  Indented"] for name in ("next_steps", "constraints", "facts", "notes", "changed_files")}
    code = ana.create(**texts, **lists, status="complete", save_intent="auto").code
    await enter(browser, f"{board}/h/{code}/edit", served.token("ana"))
    await button(browser, "Save changes").click()
    await expect(browser.get_by_role("status")).to_have_text("Nothing was changed.")
    assert ana.get(code).version == 1
