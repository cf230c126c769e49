import asyncio

import pytest

from handoff import errors
from handoff.gateway.app import Gateway
from handoff.gateway.telemetry import metrics
from tests.gateway.governance.conftest import refused
from tests.gateway.spans import recording
from tests.gateway.team import Member


def send(member):
    return member.create(goal="Go", target_agent="bot")


async def test_tasks_at_a_time(database, team, bot):
    await team.adam.agent_add(name="bot", max_active=3, max_active_per_caller=2)
    first, _ = await send(team.ana), await send(team.ana)
    assert await refused(send(team.ana)) == "max_active_per_caller"
    await send(team.ben)
    assert await refused(send(team.cy)) == "max_active"

    await bot.resume(first)
    with pytest.raises(errors.Conflict):
        await team.ana.update(first, target_agent="another")
    saved = await bot.create(goal="Go on", target_agent="bot", supersedes_handoff_id=first.code)
    await team.ana.cancel(saved)
    await send(team.ana)


async def test_tasks_a_day_are_counted_across_replicas(database, team, bot, settings, clock):
    await team.adam.agent_add(name="bot", max_daily=7, max_daily_per_caller=5)
    async with Gateway(settings, clock) as replica:
        sends = [send(Member(gateway, team.ana.caller)) for gateway in (team.gateway, replica) * 5]
        outcomes = await asyncio.gather(*sends, return_exceptions=True)
    over = [each for each in outcomes if isinstance(each, errors.RateLimited)]
    assert (len(over), over[0].details["rule"], 0 < over[0].details["retry_after"] <= 86_401) == (
        5,
        "max_daily_per_caller",
        True,
    )
    await send(team.ben), await send(team.ben)
    assert await refused(send(team.cy)) == "max_daily"
    clock.advance(days=1)
    await send(team.ana)


@pytest.mark.parametrize(
    "metadata",
    [
        {"usage": {"input_tokens": 120, "output_tokens": 30}},
        {"token_usage": {"prompt_tokens": 120, "completion_tokens": 30, "total_tokens": 150}},
        {"adk_usage_metadata": {"promptTokenCount": 120.0, "candidatesTokenCount": 30.0}},
        {
            "gen_ai.usage.input_tokens": 120,
            "gen_ai.usage.output_tokens": 30,
            "usage": {"inputTokens": -1, "outputTokens": 1e30},
        },
    ],
)
async def test_the_report_and_the_trace_give_what_happened(database, team, bot, clock, metadata):
    with recording() as spans:
        done, failed, cancelled, _ = [await send(member) for member in (team.ana, team.ana, team.ana, team.ben)]
        await bot.resume(done), await bot.resume(failed)
        await bot.fail(failed, text="No"), await team.ana.cancel(cancelled)
        clock.advance(seconds=100)
        await bot.complete(done, artifacts=[{"parts": [{"text": "Done"}], "metadata": metadata}])

    ana, ben = (await team.adam.agent_usage(name="Bot")).items
    assert (ana.caller, ana.calls, ana.completed, ana.failed, ana.input_tokens, ana.output_tokens) == (
        "ana",
        3,
        1,
        1,
        120,
        30,
    )
    assert (ana.longest_seconds >= 100, ana.mean_seconds >= 50, ana.mean_seconds < ana.longest_seconds) == (True,) * 3
    assert (ben.calls, ben.mean_seconds) == (1, None)
    assert (await team.ben.agent_usage()).items == [ben]
    assert (await team.adam.agent_usage(until="2d")).items == []
    assert all(each.day for each in (await team.adam.agent_usage(daily=True)).items)
    held = [span.attributes for span in spans() if span.name == "invoke_agent bot"]
    assert [each.get("gen_ai.usage.input_tokens") for each in held] == [None, 120]


async def test_the_agent_label_of_metrics_is_bounded(team, monkeypatch):
    seen = []
    monkeypatch.setattr(metrics, "_recorders", [lambda instrument, value, labels: seen.append((instrument, labels))])
    monkeypatch.setattr(metrics, "_agent_labels", set())
    monkeypatch.setattr(metrics, "_MOST_AGENT_LABELS", 2)
    await team.ana.create(goal="Go", target_agent="unlisted")
    for name in "abca":
        await team.ana.agent_add(name=name)
        await team.ana.create(goal="Go", target_agent=name)
    assert [labels[0] for instrument, labels in seen if instrument is metrics.AGENT_CALLS] == [
        "shop/a",
        "shop/b",
        "other",
        "shop/a",
    ]
