"""A handoff's story in real Chromium: a conversation, a tree of parts, what changed, and an ending."""

from playwright.async_api import expect

from handoff.gateway.handoffs import changes
from tests.adapters.outbound.conftest import behind, scripted, server
from tests.browser.hostile import LABEL
from tests.browser.inspection import HOSTILE, faults_of, install_axe
from tests.support.scripted_agent import chunks, status, task

__all__ = ["behind", "scripted", "server"]


def answer(call):
    if "taskId" not in call["params"]["message"]:
        return [task("INPUT_REQUIRED", "For which quarter?")]
    thought = {"text": "The totals come first.", "metadata": {"thought": True}}
    return [
        *chunks([thought, "Sales ", "rose by ", f"a tenth. {HOSTILE}"]),
        *chunks([{"text": "month,total\nJuly,12", "filename": "totals.csv"}], "file"),
        status("COMPLETED", "The report is done."),
    ]


def stories(team):
    """Returns the address of each view, by name."""
    ana, ben, board = team.ana.http, team.ben.http, f"{team.served.url}/ui/p/{team.id}"
    (asked,) = team.ana.stream("Write the sales report")
    list(team.ana.stream("The third", taskId=asked["task"]["id"]))
    first = ana.create(goal="Move the shop", constraints=["Keep the API"], message=changes.as_message("UEsFBg==")).code
    ben.resume(first)
    top = ben.create(goal="Move the shop", summary=HOSTILE, supersedes_handoff_id=first).code
    ana.resume(top)
    done, deep = (ana.create(goal=goal, parent_handoff_id=top).code for goal in ("Copy the orders", HOSTILE))
    for code in (done, deep):
        ben.resume(code)
    ben.complete(done, "Copied")
    ben.create(goal="Check the totals", parent_handoff_id=deep, target_agent=LABEL)
    ended = ana.create(goal="Drop the old table", next_steps=["Run it"]).code
    link = ana.share(ended).url
    ana.cancel(ended, HOSTILE)
    return {
        "conversation": f"{board}/h/{asked['task']['id']}",
        "tree": f"{board}/h/{top}",
        "changed": f"{board}/h/{top}/versions",
        "only-version": f"{board}/h/{ended}/versions",
        "search": f"{board}?q=images+totals",
        "ended-link": link,
    }


async def test_each_view_is_accessible_and_works_by_keyboard_on_a_phone(browser, behind, scripted):
    team = behind(scripted(answer))
    views = stories(team)
    await install_axe(browser)
    await browser.request.post(f"{team.served.url}/signin", form={"token": team.ana.token}, max_redirects=0)
    for name, url in views.items():
        assert (await browser.goto(url)).status == 200
        assert await faults_of(browser) == [], name

    await browser.goto(views["conversation"])
    async with browser.expect_download() as download:
        await browser.get_by_role("link", name="Download totals.csv").press("Enter")
    assert (await (await download.value).path()).read_text() == "month,total\nJuly,12"

    await browser.goto(views["tree"])
    sign, picture = browser.get_by_text("Scroll sideways"), browser.get_by_label("Picture of the lineage")
    for width, is_cut in ((1280, False), (375, True)):
        await browser.set_viewport_size({"width": width, "height": 800})
        assert await picture.evaluate("it => it.scrollWidth > it.clientWidth") == await sign.is_visible() == is_cut
    await browser.get_by_role("link", name="What changed from").press("Enter")
    await expect(browser.get_by_role("heading", name="not repeated, and still hold")).to_be_visible()
