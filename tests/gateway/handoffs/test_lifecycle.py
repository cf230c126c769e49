"""A model of the lifecycle, written apart from the product's table so that a wrong row cannot pass its own test."""

import asyncio
from itertools import pairwise

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Conflict, Forbidden, NotFound
from handoff.gateway.base.models import SECOND, system_clock
from handoff.gateway.handoffs.lifecycle import MOVES, Party
from tests.gateway.team import Team

TABLE = """
action      draft               open                accepted                    waiting
approve     open:sender         -                   -                           -
resume      accepted:sender     accepted:recipient  accepted:recipient          waiting:recipient
ask         -                   -                   waiting:holder              -
answer      -                   -                   -                           accepted:sender
complete    -                   -                   completed:holder            completed:holder
fail        -                   -                   failed:holder               failed:holder
release     -                   -                   open:holder                 open:holder
decline     -                   declined:recipient  declined:holder             declined:holder
cancel      cancelled:sender    cancelled:sender    cancelled:sender            cancelled:sender
keep        draft:sender        open:sender         accepted:sender             waiting:sender
renew       -                   -                   accepted:holder             waiting:holder
attach      -                   -                   accepted:holder             waiting:holder
update      draft:either        open:either         accepted:either             waiting:either
comment     draft:either        open:either         accepted:either             waiting:either
supersede   superseded:either   superseded:either   superseded:either           superseded:either
lapse       -                   -                   open:clock                  -
give_up     -                   -                   failed:clock                -
expire      expired:clock       expired:clock       expired:clock               expired:clock
"""
(_, *LIVE), *ROWS = map(str.split, TABLE.strip().splitlines())
EXPECTED = {
    (state, action): (cell.split(":")[0], set(cell.split(":")[1].replace("either", "holder sender").split()))
    for action, *cells in ROWS
    for state, cell in zip(LIVE, cells, strict=True)
    if cell != "-"
}
HELD = ("accepted", "waiting")
PEOPLE = ("ana", "ben", "cy", "adam", "rita")
ACTIONS = [action for action, *_ in ROWS if action not in ("resume", "lapse", "give_up", "expire")]
WORDS = {"ask": {"text": "?"}, "answer": {"text": "!"}, "comment": {"text": "."}, "attach": {"artifacts": ["x"]}}
HOUR = 3600 * SECOND
STAGES = st.sampled_from(
    [
        [],
        ["draft"],
        ["draft", "resume"],
        ["resume"],
        ["resume", "ask"],
        ["resume", "lapse"],
        ["resume", "takeover"],
        ["resume", "lapse"] * 4 + ["resume"],
    ]
)


def test_the_table_is_the_expected_one():
    assert {key: (move.to, set(map(Party, move.by))) for key, move in MOVES.items()} == EXPECTED


class OneHandoff(RuleBasedStateMachine):
    """Predicts whether each call is allowed and the state that it leaves. Ana sends; Adam is an admin."""

    def __init__(self, run, team, clock, reached):
        super().__init__()
        self.run, self.team, self.clock, self.reached = run, team, clock, reached
        self.sent = None

    @initialize(stage=STAGES)
    def start(self, stage):
        """Random calls end most handoffs early, so each is first led to some stage of its life."""
        draft = "draft" in stage
        self.sent = self.run(self.team.ana.create(goal="Work", save_intent="auto" if draft else "explicit"))
        self.approved, self.kept, self.lapses, self.state = not draft, False, 0, None
        self.holder, self.leases, self.holders = None, {}, set()
        self.enter("open", self.clock.now)
        for step in stage:
            if step == "resume":
                self.resume("ana" if draft else "ben", force=False)
            elif step == "takeover":
                self.resume("cy", force=True)
            elif step == "lapse":
                self.time_passes(3)
            elif step == "ask":
                self.the_holder_acts("ask", with_lease=True)

    def enter(self, state, at):
        state = "draft" if state == "open" and not self.approved else state
        if state != self.state:
            self.state, self.since = state, at
        self.reached.add(state)

    def attempt(self, call):
        try:
            return self.run(call)
        except (Conflict, Forbidden, NotFound):
            return None

    def may_write(self, who):
        return who != "rita" and (self.approved or who == "ana")

    @rule(who=st.sampled_from(PEOPLE), force=st.booleans())
    def resume(self, who, force):
        allowed = self.may_write(who) and self.state in LIVE and (force or self.state not in HELD)
        resumed = self.attempt(getattr(self.team, who).resume(self.sent, force=force))
        assert bool(resumed) == allowed
        if allowed:
            self.holder, self.leases[who] = who, resumed.lease
            self.holders.add(who)
            self.enter(EXPECTED[self.state, "resume"][0], self.clock.now)
            self.renew()

    @rule(action=st.sampled_from(ACTIONS), with_lease=st.booleans())
    def the_holder_acts(self, action, with_lease):
        self.act(self.holder or "ana", action, with_lease)

    @rule(who=st.sampled_from(PEOPLE), action=st.sampled_from(ACTIONS), with_lease=st.booleans())
    def act(self, who, action, with_lease):
        lease = self.leases.get(who) if with_lease else None
        state = self.predict(who, action, lease)
        member = getattr(self.team, who)
        if action == "supersede":
            reply = self.attempt(member.create(goal="Next", supersedes_handoff_id=self.sent.code, lease=lease))
        else:
            reply = self.attempt(getattr(member, action)(self.sent, lease=lease, **WORDS.get(action, {})))
        assert bool(reply) == bool(state)
        if not reply:
            return
        self.approved |= action == "approve"
        self.kept |= action == "keep"
        self.enter(EXPECTED[state, action][0], self.clock.now)
        if who == self.holder and (action != "keep" or state == "accepted"):
            self.renew()
        if action in ("release", "approve"):
            self.holder = None
        if action == "supersede":  # Calls would now follow the chain, so begin again.
            self.the_gateway_agrees()
            self.check_the_trail()
            self.start([])

    def predict(self, who, action, lease):
        """The state that the move starts from, or None if it is refused."""
        if not self.may_write(who):
            return None
        state, holds = self.state, who == self.holder
        parties = {"recipient", "sender"} if who == "ana" else {"recipient"}
        if "holder" in EXPECTED.get(("accepted", action), (None, ()))[1]:
            if not holds and (lease or (self.holder and who in self.holders)):
                return None  # Fenced.
            as_another_party = not lease and parties & EXPECTED.get((state, action), (None, set()))[1]
            if holds and state in ("open", "draft") and not as_another_party:
                state = "accepted"  # Nobody took over after the lapse.
        if holds and state in HELD:
            parties.add("holder")
        if (state, action) not in EXPECTED:
            return None
        return state if parties & EXPECTED[state, action][1] or (who == "adam" and action != "renew") else None

    def renew(self):
        if self.state == "accepted":
            self.since = self.clock.now

    @rule(hours=st.sampled_from([1, 1, 3, 3, 3, 100, 200]))
    def time_passes(self, hours):
        self.clock.now += hours * HOUR
        if self.state == "accepted" and self.since + 2 * HOUR <= self.clock.now:
            self.lapses += self.approved
            self.enter("failed" if self.lapses == 5 else "open", self.since + 2 * HOUR)
        lifetime = {"draft": 72, "open": 168, "waiting": 168}.get(self.state)
        if lifetime and not self.kept and self.since + lifetime * HOUR <= self.clock.now:
            self.enter("expired", self.clock.now)

    @precondition(lambda self: self.state not in LIVE)
    @rule(stage=STAGES)
    def start_again(self, stage):
        self.check_the_trail()
        self.start(stage)

    @invariant()
    def the_gateway_agrees(self):
        # Listing, unlike reading, renews no lease.
        listed = self.run(self.team.ana.list(thread_id=self.sent.thread_id)).items
        (shown,) = (item for item in listed if item.code == self.sent.code)
        assert shown.state == self.state
        if self.state in HELD:
            assert shown.holder.subject == self.holder

    def check_the_trail(self):
        moves = [event for event in self.run(self.team.ana.audit(self.sent)).items if event.to_state]
        for earlier, event in pairwise(moves):
            to = EXPECTED[earlier.to_state, event.action][0]
            assert event.from_state == earlier.to_state
            assert event.to_state == to or (to, event.to_state) == ("open", "draft")

    def teardown(self):
        if self.sent:
            self.check_the_trail()


class StoppedClock:
    now = system_clock()

    def __call__(self):
        return self.now


QUICK = settings(
    max_examples=100,
    stateful_step_count=15,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def test_no_path_leads_outside_the_lifecycle(database, settings):
    clock, reached = StoppedClock(), set()
    with asyncio.Runner() as runner:
        gateway = Gateway(settings, clock)
        try:
            team = runner.run(Team(gateway).gather())
            run_state_machine_as_test(lambda: OneHandoff(runner.run, team, clock, reached), settings=QUICK)
        finally:
            runner.run(gateway.__aexit__())
    assert reached == {state for state, _ in EXPECTED.values()}
