"""What is remembered of a session while its observations go by. Every part has a bound."""

from typing import NamedTuple

from handoff.gateway.sessions.observation import Observation, PlanItem
from handoff.gateway.sessions.rescue import commands
from handoff.gateway.sessions.rescue.prompts import Prompts, is_new_task
from handoff.gateway.sessions.rescue.recent import Recent
from handoff.gateway.sessions.rescue.wording import gist

MOST_FILES, MOST_COMMANDS = 200, 12
_MOST = 200
_CLOSED = ("completed", "dropped")
_FILLER = frozenset(("a", "an", "the", "then", "now", "next", "please"))


class CommandRun(NamedTuple):
    command: str
    outcome: commands.Outcome
    seen: Observation
    edits_before: int


class Activity:
    def __init__(self) -> None:
        self.prompts = Prompts()
        self.plan = TodoList()
        self.edits = 0
        self.files = Recent[Observation](MOST_FILES)
        self.commands = Recent[CommandRun](MOST_COMMANDS)
        self.checks = Recent[CommandRun](8)
        self.failures = Recent[CommandRun](8)
        """Commands that failed or were declined, and have not worked since."""
        self.declined_edits = Recent[Observation](4)
        self.commits = Recent[str](8)
        self.last_test: CommandRun | None = None
        self.last_words: Observation | None = None
        self.turn_ended = False
        self.stopped_by: Observation | None = None
        self.new_task: Observation | None = None
        """The request that began other work, once the opening one was finished."""
        self._proposed: Observation | None = None
        self._committed = self._pushed = self._closed_its_plan = False

    @property
    def looks_finished(self) -> bool:
        return self._is_at_rest() and self._pushed

    def _is_at_rest(self) -> bool:
        failing = self.last_test and self.last_test.outcome == "failed"
        return bool(self.edits and self.turn_ended and not self.plan.open and not failing)

    def see(self, seen: Observation) -> None:
        if seen.kind == "edit":
            self._edit(seen)
        if seen.kind in ("command", "edit") and seen.command and not commands.never_ran(seen):
            self._command(seen, seen.command)
        elif not seen.by_subagent or _updates_a_shared_task(seen):
            self._conversation(seen)

    def _conversation(self, seen: Observation) -> None:
        if seen.kind == "prompt" and self.prompts.hear(seen):
            task = self.new_task or self.prompts.opening
            if self._is_at_rest() and (self._committed or self._closed_its_plan):
                self._proposed = seen if task and is_new_task(seen.text, task.text) else None
            self._closed_its_plan = False
            self.turn_ended, self.stopped_by, self.last_words = False, None, None
        elif seen.kind == "plan" and not seen.failed:
            self.plan.change(seen)
            self._closed_its_plan = bool(self.plan.completed) and not self.plan.open
        elif seen.kind == "assistant" and seen.text.strip():
            self.last_words = seen
        elif seen.kind == "stop":
            self.turn_ended, self.stopped_by = not seen.failed, seen if seen.failed else None

    def _edit(self, seen: Observation) -> None:
        if wrote := commands.got_to_write(seen):
            self.edits += 1
            self.new_task = self._proposed or self.new_task
            self._committed = self._pushed = False
        for path in seen.paths:
            if wrote:
                self.files.put(path, seen)
                self.declined_edits.pop(path, None)
            elif commands.was_declined(seen):
                self.declined_edits.put(path, seen)

    def _command(self, seen: Observation, command: str) -> None:
        purpose = commands.purpose(command)
        is_check = purpose in ("test", "check")
        run = CommandRun(commands.plain(command), commands.outcome(seen, is_check), seen, self.edits)
        if run.outcome == "declined" or (run.outcome == "failed" and (seen.text or purpose != "look")):
            self.failures.put(run.command, run)  # A search that finds nothing fails without a word, and is no error.
        elif run.outcome == "passed":
            for failed in [known for known in self.failures if known in (run.command, *run.command.split(" && "))]:
                del self.failures[failed]
                self.checks.pop(failed, None)
            if subject := commands.commit_subject(command):
                self.commits.put(subject, subject)
        if not seen.failed:
            self._committed |= commands.runs_git(command, "commit")
            self._pushed |= self._committed and commands.runs_git(command, "push")
        if run.outcome == "declined" or purpose == "look":
            return
        (self.checks if is_check else self.commands).put(run.command, run)
        if purpose == "test":
            self.last_test = run


def _updates_a_shared_task(seen: Observation) -> bool:
    """A subagent's own to-do list is not the session's, but it may finish one of the session's tasks."""
    return bool(seen.plan) and all(item.key and not item.text for item in seen.plan)


class TodoList:
    def __init__(self) -> None:
        self.last_change: Observation | None = None
        self._items: dict[str, PlanItem] = {}
        self._texts = Recent[str](_MOST)
        self._closed = Recent[PlanItem](_MOST)  # Outlives the list, which a harness may write anew without them.

    def recall(self, seen: Observation) -> None:
        """Learns what the keys stand for, since a later change may give only a key and a status."""
        for item in seen.plan:
            if item.key and item.text.strip():
                self._texts.put(item.key, item.text.strip())

    def change(self, seen: Observation) -> None:
        self.last_change = seen
        self.recall(seen)
        if not any(item.key for item in seen.plan):
            self._items = {}
        for place, item in enumerate(seen.plan):
            key = item.key or f"place {place}"
            if not (text := item.text.strip() or self._texts.get(key)):
                continue
            self._items[key] = current = PlanItem(text=text, status=item.status)
            if item.status in _CLOSED:
                self._closed.put(gist(text), current)
            else:
                self._closed.pop(gist(text), None)
        while len(self._items) > _MOST:
            closed = (key for key, item in self._items.items() if item.status in _CLOSED)
            del self._items[next(closed, next(reversed(self._items)))]

    @property
    def open(self) -> list[str]:
        """What was under way comes first."""
        items = sorted(self._items.values(), key=lambda item: item.status != "in_progress")
        return [item.text for item in items if item.status not in _CLOSED and gist(item.text) not in self._closed]

    @property
    def completed(self) -> list[str]:
        return [item.text for item in self._closed.newest_first() if item.status == "completed"]

    def settles(self, step: str) -> bool:
        """Whether a closed item says what a step written elsewhere does."""
        return any(_words(step) == _words(closed) for closed in self._closed)


def _words(text: str) -> list[str]:
    return [word for word in gist(text).split() if word not in _FILLER]
