"""Which work a new session is shown, and a resume with no reference takes."""

import pytest

from handoff.gateway.base.errors import NothingToResume
from tests.gateway.sessions.observed import GOAL, Observed
from tests.gateway.sessions.test_start import on


class InWorktree(Observed):
    def __init__(self, team, clock, branch, agent="claude-code", folder=None):
        super().__init__(team.owner, agent, clock)
        self.place = on(branch)
        self.workspace = {"repo": "shop", "branch": branch, "cwd": f"/src/{folder or branch}"}

    async def report(self, kind, **fields):
        self.clock.advance(seconds=1)
        steps = [self.step(kind, **fields)]
        return await self.calls.observation_add(observations=steps, workspace=self.workspace, **self.place)

    async def works(self, goal=GOAL, path="webhook.py"):
        await self.asked(goal)
        await self.edits(path)
        return self

    async def starts(self):
        return await self.calls.session_start(session_id=self.id, workspace=self.workspace, **self.place)

    async def resumes(self, *reference, **fields):
        return await self.calls.resume(*reference, **fields, **self.place)


async def fix_a_typo(team, clock):
    return await finish(await InWorktree(team, clock, "main").works("Fix the typo in the README", "README.md"))


async def finish(session):
    await session.report("command", command="pytest", text="3 passed", failed=False)
    await session.report("command", command="git commit -am Typo", failed=False)
    await session.report("stop")
    return await session.rescued("session_end")


@pytest.mark.parametrize("ending", ["limit", "killed"])
@pytest.mark.parametrize("way", ["start", "resume"])
async def test_a_finished_fix_does_not_outrank_a_task_that_was_cut_off(team, clock, ending, way):
    cut_off = await InWorktree(team, clock, "main").works()
    if ending == "limit":
        await cut_off.report("stop", failed=True, text="rate_limit")
    typo = await fix_a_typo(team, clock)
    new = InWorktree(team, clock, "main", "codex")

    if way == "start":
        told = await new.starts()
        assert told.shown.goal == GOAL
        assert f"{typo.code} (the user's own, probably finished)" in told.text
    else:
        assert (await new.resumes()).goal == GOAL


async def test_a_save_from_halfway_is_finished_with_the_rest_of_its_work(team, clock):
    session = await InWorktree(team, clock, "main").works()
    saved = await session.calls.create(goal=GOAL, **session.place)
    await session.edits("retry.py")
    await finish(session)

    told = await InWorktree(team, clock, "main", "codex").starts()

    assert told.shown is None
    assert f"{saved.code} (the user's own, probably finished)" in told.text


async def test_a_save_from_halfway_stays_with_the_session_that_works_on(team, clock):
    session = await InWorktree(team, clock, "retries").works()
    await session.calls.create(goal=GOAL, **session.place)
    await session.edits("retry.py")
    new = InWorktree(team, clock, "main", "codex")

    with pytest.raises(NothingToResume, match="another worktree"):
        await new.resumes()
    assert (await new.starts()).shown is None


async def test_an_investigation_that_was_killed_is_newer_than_an_older_save(team, clock):
    await team.owner.create(goal="Rename the cart", **on("main"))
    killed = await InWorktree(team, clock, "main").asked("Find out why refunds are slow")
    for path in ("refunds.py", "ledger.py", "db.py"):
        await killed.report("tool", tool="Read", paths=[path])

    assert (await InWorktree(team, clock, "main", "codex").resumes()).goal == "Find out why refunds are slow"


async def test_finished_work_is_still_resumed_when_there_is_no_other(team, clock):
    typo = await fix_a_typo(team, clock)
    new = InWorktree(team, clock, "main", "codex")

    assert (await new.starts()).shown is None
    assert (await new.resumes()).code == typo.code


@pytest.mark.parametrize("branch", ["retries", None])
async def test_another_worktrees_running_session_is_announced_and_left_alone(database, team, clock, branch):
    await (await InWorktree(team, clock, branch).works()).report("stop")
    new = InWorktree(team, clock, "main", "codex")
    for peek in (True, False):
        with pytest.raises(NothingToResume, match=f"at work in another worktree{', on retries' if branch else ''}"):
            await new.resumes(peek=peek)

    told = await new.starts()

    assert told.shown is None
    assert "another worktree is working on it), " in told.text
    assert ('on branch "retries"' if branch else "on no branch") in told.text
    assert (await new.resumes(told.announced[0])).goal == GOAL


async def test_what_a_running_session_accepted_stays_with_it(team, clock):
    running = await InWorktree(team, clock, "retries").asked("Continue")
    saved = await team.owner.create(goal=GOAL, **on("retries"))
    await running.resumes(saved)
    new = InWorktree(team, clock, "main", "codex")

    assert (await new.starts()).shown is None
    with pytest.raises(NothingToResume, match=saved.code):
        await new.resumes()
    assert (await new.resumes(force=True)).code == saved.code


async def test_this_worktrees_older_work_comes_before_a_running_session(team, clock):
    await InWorktree(team, clock, "main").works("Rename the cart", "cart.py")
    await InWorktree(team, clock, "retries").works()
    asking = await InWorktree(team, clock, "main", "codex").works("Look around", "notes.md")

    resumed = await asking.resumes()

    assert resumed.goal == "Rename the cart"
    assert any("left alone" in notice and "retries" in notice for notice in resumed.notices)


@pytest.mark.parametrize("ending", ["limit", "exit", "silence", "save"])
async def test_another_worktrees_work_is_offered_once_its_session_lets_go(team, clock, ending):
    there = await InWorktree(team, clock, "retries").works()
    if ending == "limit":
        await there.report("stop", failed=True, text="rate_limit")
        await there.report("notification", text="Waiting for your input")
    elif ending == "exit":
        await there.report("session_end")
    elif ending == "save":
        await there.calls.create(goal=GOAL, **there.place)
        await there.report("tool", tool="memory_handoff_create")
        await there.report("stop")
    else:
        clock.advance(minutes=31)
    new = InWorktree(team, clock, "main", "codex")

    assert (await new.starts()).shown.goal == GOAL
    assert (await new.resumes()).goal == GOAL


async def test_a_switch_of_branch_is_no_other_worktree(team, clock):
    await InWorktree(team, clock, "retries", folder="shop").works()

    assert (await InWorktree(team, clock, "main", "codex", folder="shop").starts()).shown.goal == GOAL
