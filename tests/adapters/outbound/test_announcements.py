"""What a project's webhooks are told, in each format, and for how long."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base import errors
from tests.adapters.outbound.test_notifications import receiver, sending, settings, team
from tests.gateway.team import Member, Team
from tests.releases.kept import FOLDER, KEY

__all__ = ["receiver", "settings", "team"]

LOUD = (
    "<!channel> <@U123> <at>Ana</at> *now* [pay](https://pay.test) <https://pay.test|here> www.pay.test &amp; "
    "{{DATE(2026-01-01T00:00:00Z)}} \u202e\x1b"
)


async def heard(gateway, team, receiver):
    """All that is announced up to now, as (type, goal)."""
    await team.owner.create(goal="The end", project_id="shop")
    told = []
    async with sending(gateway):
        while (post := (await receiver.next()).json)["data"]["goal"] != "The end":
            assert post["data"].get("awaits_approval", False) == (post["type"] == "handoff.approval")
            told.append((post["type"].removeprefix("handoff."), post["data"]["goal"]))
    return told


async def grant(member, work):
    await member.approval_grant(work, digest=(await member.approval_get(work)).digest)


async def test_work_that_needs_approval_is_assigned_only_once_it_is_granted(database, gateway, team, receiver):
    await team.adam.agent_add(name="payer", workers=["ben"], approval=True)
    await team.adam.webhook_add(url=receiver.url)

    refused = await team.ana.create(goal="Refused", target_agent="payer")
    await team.adam.approval_refuse(refused, reason="No")
    granted = await team.ana.create(goal="Granted", target_agent="payer")
    await grant(team.adam, granted)
    await team.ana.comment(granted, text="And more")
    await grant(team.adam, granted)
    moved = await team.ana.create(goal="Moved")
    await team.ana.update(moved, target_agent="payer")
    await team.ana.update(moved, target_agent="other")
    draft = await team.ana.create(goal="Draft", target_agent="payer", save_intent="auto")
    await team.ana.approve(draft)

    assert await heard(gateway, team, receiver) == [
        ("approval", "Refused"),
        *(("approval", "Granted"), ("assigned", "Granted"), ("approval", "Granted")),
        *(("opened", "Moved"), ("approval", "Moved"), ("assigned", "Moved")),
        ("approval", "Draft"),
    ]


async def test_a_private_task_is_not_announced_while_it_waits_or_after(gateway, team, receiver):
    await team.adam.agent_add(name="payer", workers=["ben"], approval=True, tasks="caller")
    await team.adam.webhook_add(url=receiver.url)
    work = await team.ana.create(goal="Private", target_agent="payer")
    await grant(team.adam, work)
    await team.ben.using("payer").resume(work)
    await team.ben.using("payer").ask(work, text="Which?")
    assert await heard(gateway, team, receiver) == []


@pytest.mark.parametrize("leaving", ["member_remove", "offboard"])
async def test_a_webhook_outlives_its_makers_token_and_membership(gateway, team, receiver, leaving):
    hook = await team.adam.webhook_add(url=receiver.url)
    await team.join("alma", role="admin")
    await team.owner.token_revoke(token_id=team.adam.caller.token_id)
    where = {"project_id": "shop"} if leaving == "member_remove" else {}
    gone = await getattr(team.owner, leaving)(subject="adam", **where)
    assert hook.webhook_id in " ".join(gone.notices)
    await team.ana.create(goal="Afterwards")
    assert await heard(gateway, team, receiver) == [("opened", "Afterwards")]


async def test_so_does_one_that_the_first_release_stored(settings):
    settings.home.mkdir()
    shutil.copy(FOLDER / "0.1.0/handoff.db", settings.home)
    kept = json.loads((FOLDER / "0.1.0/sqlite.json").read_text("utf-8"))
    async with Gateway(replace(settings, encryption_key=KEY), lambda: kept["written_at"]) as gateway:
        owner, ben = Team(gateway).owner, Member(gateway, await gateway.authenticate(kept["tokens"]["ben"], "http"))
        (hook,) = (await ben.webhook_list(project_id="team")).items
        await owner.offboard(subject=hook.created_by)
        turn = await owner.outbox_turn(subscription_id=hook.subscription_id, lease="mine")
    assert (hook.format, turn.notification.announcement.type[:8]) == ("standard", "handoff.")


def strings(value, kind=None):
    """Each string in a message, with the type of the element that holds it."""
    if isinstance(value, dict):
        return [found for each in value.values() for found in strings(each, value.get("type"))]
    if isinstance(value, list):
        return [found for each in value for found in strings(each, kind)]
    return [(kind, value)] if isinstance(value, str) else []


async def question_in(form, gateway, team, receiver, goal, question):
    hook = await team.adam.webhook_add(url=receiver.url, format=form)
    assert [each.format for each in (hook, *(await team.rita.webhook_list()).items)] == [form, form]
    work = await team.ana.create(goal=goal, assignee="ben")
    await team.ben.resume(work)
    await team.ben.ask(work, text=question)
    async with sending(gateway):
        await receiver.next()
        return work, await receiver.next()


@pytest.mark.parametrize(("form", "plain"), [("slack", "plain_text"), ("teams", "TextRun")])
async def test_agents_words_stay_plain_text(gateway, team, receiver, form, plain):
    work, post = await question_in(form, gateway, team, receiver, f"Goal {LOUD}", f"Really? {LOUD}")
    theirs = [(kind, text) for kind, text in strings(post.json) if "channel" in text]
    assert [(kind, text.split()[0]) for kind, text in theirs] == [(plain, "Goal"), (plain, "Question:")]
    for _, text in theirs:
        assert not re.search(r"<[!@/\w]|://|www\.|[\u202e\x1b]", text)
        assert "{{" not in text if form == "teams" else "&lt;!channel&gt;" in text and "&amp;amp;" in text
        assert "*now* [pay]" in text
    assert post.json["text" if form == "slack" else "summary"] == f"{work.code} has a question"
    assert b"Open in Handoff" not in post.body


@pytest.mark.parametrize("form", ["slack", "teams"])
@pytest.mark.parametrize("filler", ["&", "😀", '"', "<a", "://"])
async def test_a_long_question_is_cut_to_the_services_limits(gateway, team, receiver, form, filler):
    _, post = await question_in(form, gateway, team, receiver, filler * 200, filler * 20_000)
    longest = max((text for _, text in strings(post.json)), key=len)
    assert 2500 < len(longest.encode()) <= 3000
    assert re.fullmatch(r"Question: (&(amp|lt);|[^&])*…", longest) or form == "teams"
    assert len(post.body.decode().encode("utf-16")) < 28_000


@pytest.mark.parametrize("form", ["slack", "teams"])
async def test_a_message_links_to_the_dashboard(serve, receiver, form):
    served = serve(public_url="https://handoff.test/gateway")
    adam = served.client("adam", role="admin")
    adam.webhook_add(receiver.url, format=form)
    work = adam.create(goal="Price the hangar")
    posted, url = (await receiver.next()).json, f"https://handoff.test/gateway/ui/p/team/h/{work.handoff_id}"
    if form == "slack":
        assert posted["blocks"][-1]["text"]["text"] == f"<{url}|Open in Handoff>"
    else:
        assert [action["url"] for action in posted["attachments"][0]["content"]["actions"]] == [url]


async def test_a_wrong_format_is_named(team):
    with pytest.raises(errors.InvalidInput, match=r"format.*slack"):
        await team.adam.webhook_add(url="https://hooks.test/a", format="discord")
    for form, notices in (("standard", 1), ("slack", 0)):  # Nothing is sent here.
        made = await team.adam.webhook_add(url="https://hooks.slack.com/services/a", format=form)
        assert sum("format `slack`" in notice for notice in made.notices) == notices


async def test_nothing_is_told_of_the_time_before_a_draft_was_approved(gateway, team, receiver):
    await team.adam.webhook_add(url=receiver.url)
    draft = await team.ana.create(goal="Draft", save_intent="auto")
    await team.ana.resume(draft)
    await team.ana.ask(draft, text="Should this be shared?")
    await team.ana.release(draft)
    await team.ana.approve(draft)
    assert await heard(gateway, team, receiver) == [("opened", "Draft")]
