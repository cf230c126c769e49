"""A developer switches between two coding agents in three repositories, and never says "complete"."""

from handoff.gateway.sessions.start import NOTHING_WAITING
from tests.gateway.sessions.observed import Observed, files, live

DAYS = [
    ("api", "Add retries to the payment webhook"),
    ("infra", "Rotate the staging cluster's certificates"),
    ("api", "Paginate the endpoint that lists orders"),
    ("web", "Rename the shopping cart to basket"),
    ("api", "Upgrade the library that scales images"),
    ("infra", "Move the nightly backup to another region"),
    ("web", "Translate the welcome page into French"),
]


class Session(Observed):
    def __init__(self, member, agent, clock, name):
        super().__init__(member, agent, clock)
        self.here = {"repository": {"name": name, "keys": [f"example.com/{name}"], "branch": "main"}}

    async def report(self, kind, **fields):
        return await self.calls.observation_add(observations=[self.step(kind, **fields)], **self.here)

    async def start(self):
        await self.report("session_start")
        return await self.calls.session_start(session_id=self.id, **self.here)

    async def works(self, prompt, path):
        await self.asked(prompt)
        self.clock.advance(minutes=20)
        await self.edits(path)


async def test_each_session_is_shown_the_last_work_in_its_repository_and_nothing_piles_up(team, clock):
    mornings, last = [], {}
    for day, (repository, goal) in enumerate(DAYS):
        agents = ("claude-code", "codex")[:: 1 if day % 2 else -1]
        first, second = (Session(team.owner, agent, clock, repository) for agent in agents)
        mornings.append(await first.start())
        if shown := mornings[-1].shown:
            assert shown.goal == last[repository]
        await first.works(goal, f"day{day}/first.py")
        if day == 2:
            workspace = {"repo": repository, "branch": "main"}
            await first.calls.create(
                goal=goal, files_touched=f"day{day}/first.py", workspace=workspace, session_id=first.id, **first.here
            )

        clock.advance(hours=1)  # The first agent has run into its limit, and never ends its session.
        assert (await second.start()).shown.goal == goal
        assert (await second.calls.resume(session_id=second.id, **second.here)).goal == goal
        await second.works("continue", f"day{day}/second.py")
        draft = await second.rescued("session_end")

        assert (draft.goal, files(draft)) == (goal, {f"day{day}/first.py", f"day{day}/second.py"})
        assert len(await live(team.owner)) <= 4
        last[repository] = goal
        clock.advance(hours=22)

    assert [day for day, told in enumerate(mornings) if told.text == NOTHING_WAITING] == [0, 1, 3]
    assert [day for day, told in enumerate(mornings) if told.shown] == [2, 4, 6]
    after_four_days = mornings[5].text
    assert DAYS[1][1] in after_four_days
    assert '"retry"' in after_four_days
    assert "memory_handoff_resume" not in after_four_days
