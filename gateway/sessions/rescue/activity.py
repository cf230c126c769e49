"""What is remembered of a session while its observations go by. Every part has a bound."""

from typing import NamedTuple

from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue import commands, prompts, replies
from handoff.gateway.sessions.rescue.conversation import Conversation
from handoff.gateway.sessions.rescue.recent import Recent
from handoff.gateway.sessions.rescue.todos import TodoList
from handoff.gateway.sessions.rescue.wording import DECLINED_WITH

MOST_FILES, MOST_COMMANDS = 200, 12


class CommandRun(NamedTuple):
    command: str
    outcome: commands.Outcome
    seen: Observation
    edits_before: int
    purpose: commands.Purpose


class Activity:
    def __init__(self, *, follows_finished_work: bool = False) -> None:
        self.conversation = Conversation()
        self.plan = TodoList()
        self.edits = 0
        self.files = Recent[Observation](MOST_FILES)
        self.commands = Recent[CommandRun](MOST_COMMANDS)
        self.checks = Recent[CommandRun](8)
        self.declined = Recent[Observation](8)
        """By command or path, until it is allowed after all, or the user has moved on."""
        self.commits = Recent[str](8)
        self.last_test: CommandRun | None = None
        self.last_error: CommandRun | None = None
        """The last command that did more than look, if it failed. Most failures are slips, and the next mends them."""
        self.turn_ended = False
        self.stopped_by: Observation | None = None
        self.committed = False
        """Since the last edit."""
        self.plan_is_current = False
        """Whether the to-do list has changed since the last request."""
        self._tested_since_commit = False
        self.test_is_current = False
        """Whether the tests have run since the last request, which may well say that they now fail."""
        self._asked_since_commit = False
        self._follows_finished_work = follows_finished_work

    @property
    def looks_finished(self) -> bool:
        reply = self.conversation.turn.reply
        is_done = self._is_at_rest() and self.committed and not self._asked_since_commit
        return is_done and not (reply and replies.announces_more(reply.text))

    @property
    def was_cut_off(self) -> bool:
        """In the middle of a request, with something done about it or with an error to say why not."""
        talk = self.conversation
        return bool(talk.opening and not self.turn_ended and (talk.turn.actions or self.stopped_by or talk.plan))

    @property
    def test_matters(self) -> bool:
        """A commit closes the test runs that came before it."""
        return self._tested_since_commit or not self.committed

    def _is_at_rest(self) -> bool:
        failing = self.last_test and self.last_test.outcome == "failed" and self.test_matters
        return self.turn_ended and not self.plan.open and not failing

    def see(self, seen: Observation) -> None:
        if seen.kind == "edit":
            self._edit(seen)
        if seen.kind in ("command", "edit") and seen.command and not commands.never_ran(seen):
            self._command(seen, seen.command)
        if not seen.by_subagent or _updates_a_shared_task(seen):
            self._conversation(seen)

    def _conversation(self, seen: Observation) -> None:
        if seen.kind == "prompt":
            self._prompt(seen)
        elif seen.kind == "plan" and not seen.failed:
            self.plan.change(seen)
            self.plan_is_current = True
        elif seen.kind == "stop":
            self.turn_ended, self.stopped_by = not seen.failed, seen if seen.failed else None
        elif seen.failed and seen.text.startswith(DECLINED_WITH):
            words = seen.text.removeprefix(DECLINED_WITH).strip()
            self._prompt(seen.model_copy(update={"kind": "prompt", "text": words}))
        elif seen.kind in ("assistant", "edit", "command", "tool"):
            self.conversation.see(seen)
            if seen.kind in ("edit", "tool"):  # A notice can set it to work again. A command may be the user's own.
                self.turn_ended = False

    def _prompt(self, seen: Observation) -> None:
        if not (text := seen.text.strip()) or prompts.is_for_the_harness(text):
            return
        is_done = self.committed or bool(self.plan_is_current and self.plan.completed)
        heard, is_after = seen.model_copy(update={"text": text}), is_done and self._is_at_rest()
        is_after |= self._follows_finished_work and not (self.conversation.opening or self.edits)
        self.conversation.hear(heard, after_finished_work=is_after, interrupts=not (self.turn_ended or self.committed))
        if self.conversation.turn.names_work:
            self._asked_since_commit, self.plan_is_current, self.test_is_current = True, False, False
            just_now = [seen, *list(self.conversation.before(self.conversation.turn).actions)[-1:]]
            for name, refused in list(self.declined.items()):
                if all(refused.observation_id != each.observation_id for each in just_now):
                    del self.declined[name]
        if not prompts.is_courtesy(text):
            self.turn_ended, self.stopped_by = False, None

    def _edit(self, seen: Observation) -> None:
        if wrote := commands.got_to_write(seen):
            self.edits += 1
            self.committed = False
        for path in seen.paths:
            if wrote:
                self.files.put(path, seen)
                self.declined.pop(path, None)
            elif commands.was_declined(seen) and not seen.command:
                self.declined.put(path, seen)

    def _command(self, seen: Observation, command: str) -> None:
        purpose = commands.purpose(command)
        is_check = purpose in ("test", "check")
        run = CommandRun(commands.plain(command), commands.outcome(seen, is_check), seen, self.edits, purpose)
        if purpose == "look":
            return
        if run.outcome == "declined":
            self.declined.put(run.command, seen)
            return
        self.declined.pop(run.command, None)
        self.last_error = run if run.outcome == "failed" else None
        self._tested_since_commit |= purpose == "test"
        if not seen.failed and commands.runs_git(command, "commit"):
            self.committed, self._asked_since_commit, self._tested_since_commit = True, False, False
        if run.outcome == "passed":
            if subject := commands.commit_subject(command):
                self.commits.put(subject, subject)
            for known in [known for known in self.checks.values() if _is_overcome(known, run)]:
                del self.checks[known.command]
        (self.checks if is_check else self.commands).put(run.command, run)
        if purpose == "test":
            self.last_test, self.test_is_current = run, True


def _is_overcome(check: CommandRun, passed: CommandRun) -> bool:
    is_alike = check.edits_before < passed.edits_before and check.purpose == passed.purpose
    return check.outcome == "failed" and (is_alike or check.command in passed.command.split(" && "))


def _updates_a_shared_task(seen: Observation) -> bool:
    """A subagent's own to-do list is not the session's, but it may finish one of the session's tasks."""
    return bool(seen.plan) and all(item.key and not item.text for item in seen.plan)
