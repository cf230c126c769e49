"""What is remembered of a session while its observations go by. Every part has a bound."""

from typing import NamedTuple

from handoff.gateway.observations.models import Observation
from handoff.gateway.observations.rescue import commands
from handoff.gateway.observations.rescue.plan import Plan
from handoff.gateway.observations.rescue.prompts import Prompts, is_new_task
from handoff.gateway.observations.rescue.recent import Recent

MOST_FILES, MOST_COMMANDS = 200, 12


class Run(NamedTuple):
    command: str
    outcome: commands.Outcome
    seen: Observation
    edits_before: int


class Session:
    def __init__(self) -> None:
        self.prompts = Prompts()
        self.plan = Plan()
        self.edits = 0
        self.files = Recent[Observation](MOST_FILES)
        self.commands = Recent[Run](MOST_COMMANDS)
        self.checks = Recent[Run](8)
        self.failures = Recent[Run](8)
        """Commands that failed or were declined, and have not worked since."""
        self.declined_edits = Recent[Observation](4)
        self.commits = Recent[str](8)
        self.last_test: Run | None = None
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
        run = Run(commands.plain(command), commands.outcome(seen, is_check), seen, self.edits)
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
