"""The packet: what one agent tells the next."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field, JsonValue

from handoff.gateway.base.json_input import as_list
from handoff.gateway.base.models import Label, Model

Status = Literal["active", "blocked", "waiting_for_review", "complete", "superseded"]
Visibility = Literal["project", "private"]


def _is_empty(value: object) -> bool:
    return not value


class EvidenceFile(Model):
    path: str
    """Relative to the repository."""
    sha256: str | None = None
    """The file's hash when the packet was saved, by which a resume sees that it has changed."""


class Fact(Model):
    text: str
    """The statement."""
    trust: Literal["verified", "inferred", "refuted"] = "inferred"
    """`verified` was checked, `inferred` is a guess, and `refuted` was found false."""
    evidence: str | None = None
    """What shows it."""
    evidence_files: list[EvidenceFile] = Field(
        default_factory=list, exclude_if=_is_empty, description="Set by a local save: the files that evidence names."
    )


class Decision(Model):
    text: str
    """What was chosen, or tried."""
    rationale: str | None = None
    """Why."""


class Blocker(Model):
    text: str
    """What is in the way."""
    unblock: str | None = None
    """What would clear it."""


class ChangedFile(Model):
    path: str
    """Relative to the repository."""
    intent: str | None = None
    """Why it was changed."""
    committed: bool | None = None
    """Whether the change is committed."""
    sha256: str | None = None
    """The file's hash when the packet was saved, by which a resume sees that it has changed."""


class Command(Model):
    command: str
    """The command line."""
    result: str | None = None
    """How it ended."""
    summary: str | None = None
    """What it showed."""


class Check(Model):
    check: str
    """What was checked."""
    result: str | None = None
    """How it came out."""


class Citation(Model):
    ref: str
    """An id, URL or path, as its kind requires."""
    kind: str = Field(default="file", description="memory, handoff, observation, url or file.")
    sha256: str | None = Field(default=None, exclude_if=_is_empty)
    """The file's hash when the packet was saved, by which a resume sees that it has changed."""

    @classmethod
    def coerce(cls, value: Any, as_usual: Callable[[Any], Any]) -> Any:
        item = as_usual(value)
        is_url = isinstance(item, dict) and str(item.get("ref")).startswith(("http://", "https://"))
        return {"kind": "url"} | item if is_url else item


class Note(Model):
    text: str
    """The note itself."""
    title: str | None = None
    """Its heading."""


class Workspace(Model):
    repo: str | None = None
    """The repository."""
    cwd: str | None = None
    """The working folder."""
    branch: str | None = None
    """The git branch."""
    head: str | None = None
    """The commit that was checked out."""
    merged_into: str | None = Field(
        default=None, exclude_if=_is_empty, description="Set by a local save on a branch that was already merged."
    )


class Packet(Model):
    """The part of a handoff that people and agents write. Every edit makes a new version of it."""

    # Each list also has a row in fields.py.

    goal: str = Field(default="", description="What is wanted. Required, unless the first line of summary says it.")
    name: Label | None = Field(default=None, description="A name to find it by, such as 'Q3 launch plan'.")
    done_when: str | None = Field(default=None, description="How to tell that it is done.")
    summary: str | None = Field(default=None, description="Where the work stands.")
    status: Status = Field(default="active", description="The condition of the work. Setting 'complete' completes it.")
    target_agent: Label | None = Field(default=None, description="The agent that it is meant for. Grants nothing.")
    assignee: Label | None = Field(default=None, description="The person that it is meant for. Grants nothing.")
    visibility: Visibility = Field(default="project", description="'private' hides it from everyone but its author.")
    next_steps: list[str] = Field(default_factory=list, description="What to do next, in order.")
    constraints: list[str] = Field(default_factory=list, description="Standing rules and warnings.")
    facts: list[Fact] = Field(default_factory=list, description="What is known, with guesses marked 'inferred'.")
    decisions: list[Decision] = Field(default_factory=list, description="What was chosen, and why.")
    rejected: list[Decision] = Field(default_factory=list, description="What was tried or dropped, and why.")
    completed: list[str] = Field(default_factory=list, description="What is already done.")
    open_questions: list[str] = Field(default_factory=list, description="What is still undecided.")
    blockers: list[Blocker] = Field(default_factory=list, description="What is in the way, and what would clear it.")
    changed_files: list[ChangedFile] = Field(default_factory=list, description="Paths relative to the repository.")
    commands_run: list[Command] = Field(default_factory=list, description="A record only: nothing is ever run.")
    validation: list[Check] = Field(default_factory=list, description="Tests and checks, with their results.")
    citations: list[Citation] = Field(default_factory=list, description="Where to read more.")
    notes: list[Note] = Field(default_factory=list, description="Whatever fits no other field.")
    retracts: list[str] = Field(
        default_factory=list, description="Items of earlier packets that no longer hold, or are settled. Quote each."
    )
    workspace: Workspace | None = None
    """Where the work was done. The command line fills it in from git."""
    extra: dict[str, JsonValue] = Field(default_factory=dict, description="Fields that Handoff does not know, kept.")

    @classmethod
    def coerce_argument(cls, name: str, value: Any) -> tuple[str, Any]:
        """Facts may be listed under their trust, and prose given line by line."""
        if name in ("verified", "inferred", "refuted") and isinstance(facts := as_list(value), list):
            return "facts", [_with_trust(fact, name) for fact in facts]
        if (
            name in ("summary", "done_when")
            and isinstance(value, list)
            and all(isinstance(line, str) for line in value)
        ):
            return name, "\n".join(value)
        return name, value


def _with_trust(fact: Any, trust: str) -> Any:
    if isinstance(fact, str):
        fact = {"text": fact} if fact.strip() else None
    return {"trust": trust} | fact if isinstance(fact, dict) else fact
