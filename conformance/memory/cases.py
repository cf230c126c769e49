"""Recall cases as JSON Lines, one to a line. `handoff memory cases` writes them from feedback.

    {"name": "port", "query": "Which port?", "memories": [{"content": "The port is 5433."}],
     "expect": ["The port is 5433."], "reject": ["The port is 5432."]}

A case stands alone: `memories` are saved in an empty project, in order, and then `query` is asked.
"""

import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator


class Seed(BaseModel):
    """Fields other than these go to `memory_remember` as they are."""

    model_config = ConfigDict(extra="allow")

    content: str
    by: Literal["asker", "teammate", "stranger"] = "asker"
    replaces: str | None = Field(default=None, description="The content of an earlier seed that it supersedes.")
    then: Literal["approve", "reject", "forget", "invalidate", "archive"] | None = None


class Case(BaseModel):
    """Other fields, such as `trace_id`, are for people."""

    name: str = ""
    query: str
    recall: dict[str, Any] = Field(default_factory=dict, description="More arguments of `memory_recall`.")
    memories: list[Seed] = Field(default_factory=list)
    handoffs: list[str] = Field(default_factory=list, description="The goals of handoffs to create first.")
    expect: list[str] = Field(default_factory=list, description="Each must be in the content of a recalled item.")
    reject: list[str] = Field(default_factory=list, description="None may be in an item or in the pack.")
    outdated: str | None = Field(default=None, description="It must follow `current`, or be marked, or be left out.")
    current: str | None = Field(default=None, description="The content of the seed that is true instead.")

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.expect or self.reject or self.outdated):
            raise ValueError("a case needs `expect`, `reject` or `outdated`")
        if (self.outdated or self.current) and not {self.outdated, self.current} <= {m.content for m in self.memories}:
            raise ValueError("`outdated` and `current` must each be the content of one of `memories`")
        return self


class Unreadable(Exception):
    """A file that the user named is not what it should be."""


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except (OSError, UnicodeError) as error:
        raise Unreadable(f"{path} cannot be read: {error}") from None


def read_cases(path: Path) -> list[Case]:
    cases = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                case = Case.model_validate_json(line)
            except ValidationError as error:
                fault = error.errors()[0]
                cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
                raise Unreadable(f"{path}, line {number}, is not a case: {cause}") from None
            case.name = case.name or f"{path.name}:{number}"
            cases.append(case)
    if not cases:
        raise Unreadable(f"{path} holds no case. `handoff memory cases` writes one for each correction.")
    return cases
