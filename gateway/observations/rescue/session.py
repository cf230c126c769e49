"""What is remembered of a session while its observations go by. Every part has a bound."""

from typing import NamedTuple

from handoff.gateway.observations.models import Observation
from handoff.gateway.observations.rescue import commands
from handoff.gateway.observations.rescue.plan import Plan
from handoff.gateway.observations.rescue.prompts import Prompts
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

    def see(self, seen: Observation) -> None:
        if seen.kind == "edit":
            self._edit(seen)
        elif seen.kind == "command" and seen.command and not commands.never_ran(seen):
            self._command(seen, seen.command)
        elif not seen.by_subagent:
            self._conversation(seen)

    def _conversation(self, seen: Observation) -> None:
        if seen.kind == "prompt" and self.prompts.hear(seen):
            self.turn_ended, self.stopped_by, self.last_words = False, None, None
        elif seen.kind == "plan" and not seen.failed:
            self.plan.change(seen)
        elif seen.kind == "assistant" and seen.text.strip():
            self.last_words = seen
        elif seen.kind == "stop":
            self.turn_ended, self.stopped_by = not seen.failed, seen if seen.failed else None

    def _edit(self, seen: Observation) -> None:
        self.edits += not seen.failed
        for path in seen.paths:
            if not seen.failed:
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
        if run.outcome == "declined" or purpose == "look":
            return
        (self.checks if is_check else self.commands).put(run.command, run)
        if purpose == "test":
            self.last_test = run
