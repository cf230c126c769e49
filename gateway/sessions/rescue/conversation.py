"""What the user and the agent said to each other, turn by turn. Every part has a bound."""

from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise

from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue import prompts, replies
from handoff.gateway.sessions.rescue.rules import Rules


@dataclass
class Turn:
    request: Observation | None = None
    """None for what a session did before its first prompt that was seen."""
    names_work: bool = False
    """Unlike "continue", "thanks" or "commit it"."""
    interrupts: bool = False
    """Said while the agent was at work, so most likely about that work."""
    reply: Observation | None = None
    reply_before: Observation | None = None
    findings: deque[Observation] = field(default_factory=lambda: deque(maxlen=6))
    """Earlier replies of this turn that explain something."""
    actions: deque[Observation] = field(default_factory=lambda: deque(maxlen=6))
    actions_since_reply: int = 0
    first_replies: list[Observation] = field(default_factory=list)
    """An agent often begins by saying what it takes a request to mean."""
    edited: dict[str, None] = field(default_factory=dict)

    @property
    def asked(self) -> str:
        return self.request.text if self.request else ""

    @property
    def since_reply(self) -> list[Observation]:
        return list(self.actions)[-self.actions_since_reply :] if self.actions_since_reply else []


class Conversation:
    def __init__(self) -> None:
        self.turns = deque([Turn()], maxlen=12)
        self.rules = Rules()
        self.opening: Turn | None = None
        """The request that began the task under way."""
        self.has_moved_on = False
        """Whether a task was finished before that one."""
        self.plan: Observation | None = None
        self.plan_is_the_request = False
        """Whether the user has named no work since they approved it."""
        self.answers: deque[Observation] = deque(maxlen=4)
        self.summary: Observation | None = None
        self.summary_is_newest = False

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    @property
    def requests(self) -> list[Turn]:
        """The turns that name work, oldest first."""
        named = [turn for turn in self.turns if turn.names_work]
        return [self.opening, *named] if self.opening and all(self.opening is not turn for turn in named) else named

    def before(self, turn: Turn) -> Turn:
        return next((earlier for earlier, then in pairwise(self.turns) if then is turn), Turn())

    def hear(self, prompt: Observation, *, after_finished_work: bool, interrupts: bool) -> None:
        text = prompt.text
        names_work = not (prompts.only_goes_on(text) or prompts.is_courtesy(text) or prompts.is_chore(text))
        if text == self.turn.asked and not (self.turn.reply or self.turn.actions):  # Sent again, after an error.
            return
        self.turns.append(turn := Turn(prompt, names_work, interrupts and bool(self.turn.actions)))
        if names_work and not prompts.only_approves(text):
            self.plan_is_the_request = self.summary_is_newest = False
        if names_work and after_finished_work:
            self.rules.end_task()
            if prompts.stands_alone(text):
                self.opening, self.plan, self.has_moved_on = None, None, True
        if names_work and not self.opening:
            self.opening = turn
        self.rules.hear(prompt)

    def see(self, seen: Observation) -> None:
        turn = self.turn
        if seen.holds == "plan":
            if seen.text.strip():
                self.plan, self.plan_is_the_request, self.opening = seen, True, self.opening or turn
            turn.actions_since_reply = 0  # Planning is over, and the work has yet to begin.
        elif seen.holds == "answers":
            self.answers.append(seen)
        elif seen.holds == "summary":
            self.summary, self.summary_is_newest = seen, True
        elif seen.kind != "assistant":
            turn.actions.append(seen)
            turn.actions_since_reply += 1
            if seen.kind == "edit" and not seen.failed and len(turn.edited) < 6:
                turn.edited |= dict.fromkeys(seen.paths[:6])
        elif seen.text.strip() and not (turn.reply and turn.reply.text == seen.text):
            if turn.reply and replies.is_finding(turn.reply.text):
                turn.findings.append(turn.reply)
            turn.reply_before = turn.reply
            turn.reply, turn.actions_since_reply, self.summary_is_newest = seen, 0, False
            turn.first_replies = [*turn.first_replies, seen][:3]
