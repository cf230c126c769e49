import itertools

import pytest

from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.packet import rescued
from handoff.gateway.sessions.rescue.wording import EXCHANGE, looks_finished

GOAL = "Fix the flaky login test before the release"
numbers = itertools.count()


def seen(kind, **fields):
    ids = {"observation_id": f"o{next(numbers)}", "session_id": "s", "agent": "codex"}
    return Observation(**ids, at="2026-03-01T12:00:00Z", kind=kind, **fields)


def said(text, **fields):
    return seen("prompt", text=text, **fields)


def edit(path="auth.py", **fields):
    return seen("edit", paths=[path], **fields)


def ran(command, failed=False, text=""):
    return seen("command", command=command, failed=failed, text=text)


def plan(**fields):
    return seen("plan", plan=[{"text": text, "status": status} for text, status in fields.items()])


def task(key, status, text=""):
    return seen("plan", plan=[{"key": key, "status": status, "text": text}])


def test_an_investigation_leaves_a_draft_only_if_it_was_cut_off():
    looked = [said(GOAL), ran("pytest"), edit(failed=True), plan(Look="completed")]
    assert rescued([*looked, seen("stop")]) is None
    assert rescued([said(GOAL)]) is None
    assert rescued(looked).goal == rescued([said(GOAL), seen("stop", failed=True)]).goal == GOAL


def test_the_goal_is_the_last_request_with_what_it_points_back_to():
    review = seen("assistant", text="I found:\n1. The token never expires.\n2. Logout keeps the cookie.")
    steps = [said("/clear"), said("hi"), said(GOAL), review, seen("stop"), said("Please fix 2"), edit(), said("yes")]
    assert rescued(steps).goal.splitlines() == [
        "Please fix 2",
        "In reply to the agent's: 2. Logout keeps the cookie.",
        "Files changed for it: auth.py",
        f"Asked before: {GOAL}",
    ]


def test_a_chore_is_the_next_step_and_not_the_goal():
    packet = rescued([said(GOAL), edit(), seen("stop"), said("commit and push")])
    assert packet.goal == f"{GOAL}\nThe user then said: commit and push"
    assert packet.next_steps == ["Do what the user last asked: commit and push"]


def test_a_plan_that_the_user_refused_is_said_to_be():
    refused = seen("tool", tool="ExitPlanMode", failed=True, text="The user doesn't want to proceed.")
    packet = rescued([said(GOAL), seen("tool", tool="Write", paths=["/home/.claude/plans/a.md"]), refused])
    assert packet.next_steps[0].endswith("it asked the user to allow its plan, which they declined; wrote a.md.")


@pytest.mark.parametrize("opening", [[], [said("Read the approved plan at /a/approved-plan.md and implement it.")]])
def test_a_plan_alone_is_the_goal_and_the_planning_is_no_step(opening):
    approved = seen("tool", holds="plan", text="# Round totals\nCents are lost.\n1. Use Decimal")
    packet = rescued([*opening, seen("tool", tool="Write", paths=["/home/.claude/plans/a.md"]), approved])
    assert (packet.goal, packet.summary) == ("Carry out the plan: Round totals. Cents are lost. 1. Use Decimal", None)
    assert packet.next_steps == ["From the plan, unless it is done: Use Decimal"]
    assert packet.decisions[0].text.endswith("Round totals: Cents are lost. 1. Use Decimal")


def test_a_chain_of_follow_ups_keeps_what_began_it():
    steps = [said(GOAL), edit(), said("Use a fake clock in the fixtures"), edit(), said("and tidy it"), said("why?")]
    assert rescued(steps).goal.endswith(f"The work began with: {GOAL}")


def test_a_pass_from_before_the_last_request_is_no_fact():
    packet = rescued([said(GOAL), edit(), ran("pytest"), seen("stop"), said("The tests fail in CI, please look")])
    assert (packet.facts, [check.result for check in packet.validation]) == ([], ["passed"])


@pytest.mark.parametrize("text", ["It is defined but never called.", "It starts, and always fails."])
def test_a_description_is_no_rule(text):
    assert rescued([said(text), edit()]).constraints == []


DONE = [said(GOAL), edit(), ran("pytest"), ran("git commit -am x"), seen("stop")]


def test_a_commit_finishes_work_until_more_is_asked():
    assert looks_finished(rescued([*DONE, said("Thanks!")]).summary)
    assert not looks_finished(rescued([*DONE, said("Why does logout take so long?"), seen("stop")]).summary)


def test_a_new_task_ends_the_plan_and_the_rules_of_the_last_but_not_standing_ones():
    rules = said("Make sure that CI is green. Never touch billing.")
    task = "Translate the landing page into French"
    packet = rescued([rules, seen("tool", holds="plan", text="1. Freeze the clock"), *DONE, said(task), edit()])
    assert (packet.goal, packet.constraints, packet.decisions) == (task, ["Never touch billing."], [])
    after_a_save = rescued([*DONE, said(task), edit()], Packet(goal="Ship login"))
    assert (after_a_save.goal, after_a_save.notes[0].text) == (task, "Ship login")


def test_a_draft_of_the_first_release_is_still_understood():
    finished = "This looks finished: the session committed and pushed its changes, and stopped with no plan open."
    assert looks_finished(finished)
    earlier = Packet(goal=GOAL, summary=f"User: is a word of mine\nThe user's last request: Log out\n{finished}")
    assert rescued([edit()], earlier).summary.splitlines() == [
        "User: is a word of mine",
        EXCHANGE,
        "The user's last request: Log out",
    ]


@pytest.mark.parametrize(
    "going_on",
    [
        "continue",
        "yes",
        "Please continue from where you left off.",
        "Can you pick up where Claude Code left off?",
        "/handoff-resume 7F3K-91QZ",
        "请继续",
    ],
)
def test_asking_to_go_on_is_neither_the_goal_nor_the_last_request(going_on):
    asked = "Now make the logout test pass as well"
    earlier = rescued([said(GOAL), edit(), said(asked)])
    resumed = rescued([said(going_on), edit(), seen("stop", failed=True, text="Usage limit")], earlier)
    assert resumed.summary == f"The session was cut off: Usage limit\n{EXCHANGE}\nUser: {going_on}"
    assert (resumed.goal, resumed.next_steps) == (earlier.goal, earlier.next_steps)
    assert rescued([said(going_on), edit()]).goal == "Continue the changes to auth.py"
    assert rescued([said(going_on), said(GOAL), edit()]).goal == GOAL
    assert rescued([said(GOAL), edit(), said(going_on)]).goal == GOAL


@pytest.mark.parametrize("asked", ["Continue the migration", "Fix resume", "Continue with the dark-mode work"])
def test_a_request_that_says_what_to_go_on_with_is_one(asked):
    assert rescued([said(asked), edit()]).goal == asked


def test_a_subagent_can_finish_one_of_the_sessions_tasks():
    finished = seen("plan", plan=[{"key": "1", "status": "completed"}], by_subagent=True)
    packet = rescued([task("1", "pending", "A"), task("2", "pending", "B"), finished])
    assert (packet.next_steps, packet.completed) == (["B"], ["A"])


def test_a_subagent_gives_no_goal_rule_or_plan_but_its_edits_count():
    its_plan = seen("plan", plan=[{"text": "Search"}], by_subagent=True)
    order = said("Explore the repository. Never edit anything.", by_subagent=True)
    packet = rescued([order, said(GOAL), its_plan, edit(by_subagent=True), seen("stop")])
    assert (packet.goal, packet.constraints, packet.next_steps) == (GOAL, [], [])
    assert [file.path for file in packet.changed_files] == ["auth.py"]


@pytest.mark.parametrize(
    "rule",
    [
        "Never touch the billing tables.",
        "Don\u2019t add dependencies",
        "use pnpm, not npm",
        "Can you fix it, but don't commit?",
        "No toques la base de datos.",
        "Ne modifie pas les migrations.",
        "Bitte keine neuen Pakete.",
        "Не трогай миграции.",
        "不要修改数据库。",
        "テストは消さないでください。",
    ],
)
def test_a_standing_rule_is_kept_in_the_users_words(rule):
    assert rescued([said(f"{GOAL}. {rule}"), edit(), said("go on")]).constraints == [rule]


@pytest.mark.parametrize(
    "text",
    ["I don't know why.", "Must it be so?", "never mind", "```\nmust be int\n```", "don't change anything, just look"],
)
def test_what_only_sounds_like_a_rule_or_held_for_one_turn_is_none(text):
    assert rescued([said(GOAL), said(text), said("go on"), edit()]).constraints == []


def test_a_finished_item_is_never_pending():
    packet = rescued([plan(A="pending", B="pending"), plan(A="completed", B="pending", C="in_progress", D="dropped")])
    assert (packet.next_steps, packet.completed) == (["C", "B"], ["A"])
    made = [task("1", "pending", "A"), task("2", "pending", "B")]
    packet = rescued(
        [*made, task("1", "completed"), task("2", "completed"), task("2", "pending"), task("9", "pending")]
    )
    assert (packet.next_steps, packet.completed) == (["B"], ["A"])


@pytest.mark.parametrize(
    ("run", "result"),
    [
        (ran("cd api && uv run pytest -q"), "passed"),
        (ran("pytest | tail -5", text="1 failed, 3 passed"), "failed"),
        (ran("go test ./... 2>&1 | tail", text="ok  shop 0.3s"), "passed"),
        (ran("bun test", text="error: Item 3 failed\n12 pass\n0 fail"), "passed"),
        (ran("npm run lint | tail -5"), "result not seen"),
        (ran("cargo test", failed=None), "result not seen"),
        (ran('git commit -m "Fix; pytest passes"'), None),
        (ran("cat pytest.ini"), None),
    ],
)
def test_a_check_has_only_the_result_that_was_seen(run, result):
    packet = rescued([edit(), run])
    assert [check.result for check in packet.validation] == ([result] if result else [])
    assert bool(packet.facts) == (result in ("passed", "failed"))


def test_a_test_result_is_marked_once_files_change():
    packet = rescued([ran("pytest"), edit()])
    assert packet.validation[0].result == "passed (before later edits)"
    assert packet.next_steps == ["Files changed after the last test run. Run it again: `pytest`"]


def test_a_dead_end_is_what_the_user_declined_and_an_error_counts_until_the_agent_moves_on():
    error = ran("pip install leftpad", True, "ERROR: No matching distribution")
    mended = [ran("make build 2>&1", True, "error: x"), ran("make build")]
    declined = ran("git push -f", True, "The user doesn't want to proceed with this tool use.")
    assert rescued([edit(), error, *mended]).facts == []
    packet = rescued([edit(), *mended, declined, error, ran("grep x y", True)])
    assert [(item.text, item.rationale) for item in packet.rejected] == [("`git push -f`", "the user declined it")]
    assert [(fact.trust, fact.evidence) for fact in packet.facts] == [("verified", error.text)]
    assert error.observation_id in [citation.ref for citation in packet.citations]


def test_what_the_agent_claims_is_not_verified():
    packet = rescued([edit(), seen("assistant", text="All tests pass")])
    assert (packet.facts, packet.summary) == ([], f"{EXCHANGE}\nAgent: All tests pass")


def test_an_earlier_packet_is_kept_and_only_added_to():
    earlier = Packet.model_validate(
        {
            "goal": "Ship login",
            "summary": "It fails near midnight.",
            "next_steps": ["Freeze the clock.", "Rerun CI"],
            "constraints": ["Use UTC"],
            "decisions": [{"text": "Keep cookies"}],
            "changed_files": [{"path": "auth.py", "intent": "Add a clock", "sha256": "ab", "committed": True}],
        }
    )
    done = task("1", "completed", "Freeze clock")
    packet = rescued([said("Never push."), done, edit(), seen("stop")], earlier)
    assert (packet.goal, packet.decisions, packet.next_steps) == ("Ship login", earlier.decisions, ["Rerun CI"])
    assert packet.summary.startswith(earlier.summary)
    assert packet.constraints == ["Use UTC", "Never push."]
    assert [file.model_dump(exclude_none=True) for file in packet.changed_files] == [
        {"path": "auth.py", "intent": "Add a clock"}
    ]
    assert rescued([done], earlier).next_steps == ["Rerun CI"]


def test_a_task_made_before_a_save_is_closed_by_its_key_after_it():
    earlier, before = Packet(goal=GOAL, next_steps=["Freeze the clock"]), [task("1", "pending", "Freeze the clock")]
    assert rescued([], earlier, before) is None
    assert rescued([task("1", "completed")], earlier, before).next_steps == []


def test_a_later_rescue_drops_the_failures_that_were_mended():
    first = rescued([said(GOAL), edit(), ran("make build", True, "error"), ran("pytest", True, "1 failed")])
    second = rescued([edit(), ran("make build"), ran("pytest", text="2 passed"), seen("stop")], first)
    assert "failed" not in second.model_dump_json()


def test_neither_a_long_session_nor_a_chain_of_rescues_grows_without_end():
    def work(start, end):
        for n in range(start, end):
            yield from (said(f"{GOAL}, part {n}"), edit(), ran(f"pytest -k t{n}", True, "1 failed"), ran(f"./x {n}"))

    long, chained = rescued(work(0, 1000)), None
    for n in range(150):
        chained = rescued(work(n, n + 1), chained)
    for packet in (long, chained):
        assert len(packet.citations) == 30
        assert len(packet.model_dump_json()) < 12_000


def test_a_test_that_fails_after_the_commit_or_a_word_of_more_leaves_work_unfinished():
    *work, stop = DONE
    failing = rescued([*work, ran("pytest", True, "1 failed"), stop])
    assert failing.next_steps == ["Find out why the last test run failed: `pytest` 1 failed"]
    halfway = rescued([*work, seen("assistant", text="That was the first half. Next I'll mend logout."), stop])
    assert "mend logout" in halfway.next_steps[0]
    assert not looks_finished(rescued([said(GOAL), edit(), ran("git commit-graph write"), stop]).summary)


def test_a_failing_test_that_speaks_of_a_refusal_was_not_refused():
    packet = rescued([said(GOAL), edit(), ran("pytest", True, "FAILED test_consent - user denied access")])
    assert (packet.rejected, packet.validation[0].result) == ([], "failed")


def test_pasted_output_with_windows_line_ends_is_no_rule():
    assert rescued([said("Fix this, the output:\r\nYou must be root\r\nThanks"), edit()]).constraints == []


def test_a_plan_with_no_words_is_not_the_goal():
    assert rescued([said(GOAL), seen("tool", holds="plan"), edit()]).goal == GOAL


def approved(text):
    return seen("tool", holds="plan", text=text)


@pytest.mark.parametrize(
    ("first", "second"), [([said(GOAL), edit()], [said("continue"), *DONE[1:]]), (DONE, [])], ids=["since", "before"]
)
def test_a_new_task_after_resumed_work_is_finished_has_its_own_goal_and_no_old_plan(first, second):
    task = "Translate the landing page into French"
    earlier = rescued([first[0], approved("1. Freeze the clock\n" * 200), *first[1:]])
    packet = rescued([*second, said(task), edit("fr.po")], earlier)
    assert packet.goal == task
    assert (packet.decisions, [note.text for note in packet.notes]) == ([], [earlier.goal])


def test_a_chain_keeps_the_opening_request_the_newest_plan_and_what_was_decided():
    opening = f"{GOAL}. " * 20
    packet = rescued([said(opening), approved("1. Freeze the clock\n" * 200)], Packet(decisions=[{"text": "No ORM"}]))
    packet = rescued([said("Mind the time zones of all users. " * 20), approved("1. Use UTC")], packet)
    for n in range(60):
        packet = rescued([edit(), seen("tool", holds="answers", text=f"Zone {n}? → Yes")], packet)
    decided = [item.text for item in packet.decisions]
    assert (decided[0], decided[-1], len(decided)) == ("The user approved this plan:\n1. Use UTC", "No ORM", 42)
    assert [note.text for note in packet.notes] == [opening.strip()]


def test_a_resumed_session_that_is_cut_off_before_any_edit_hands_over_what_it_found():
    found = [said("continue"), seen("tool", paths=["clock.py"]), seen("assistant", text="The cause is the clock.")]
    assert "The cause is the clock." in rescued([*found, seen("stop", failed=True)], Packet(goal=GOAL)).summary
    assert rescued([said("continue"), seen("stop", failed=True)], Packet(goal=GOAL)) is None


def test_prompts_of_little_but_punctuation_do_not_stall_a_rescue():
    assert rescued([*(said(f"yes{'.' * 7990}{n}") for n in range(500)), edit()]).goal.startswith("yes...")


def test_a_resumed_draft_keeps_the_order_that_was_chosen_for_its_steps():
    steps = [said(GOAL), plan(Document="pending"), edit(), ran("pytest", failed=True, text="1 failed")]
    steps += [seen("assistant", text="The cookie is stale. Let me clear it first.")]
    alone = rescued(steps).next_steps
    assert alone[0].startswith("Go on where") and alone[-1] == "Document"
    assert rescued(steps, Packet(goal=GOAL, next_steps=["Tag it"])).next_steps == [*alone, "Tag it"]
