"""What every request may say about where it comes from."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Self

from pydantic import ConfigDict, Field, PrivateAttr

from handoff.gateway.model import Label, Model, Seconds


class Repository(Model):
    """The git repository that the caller works in."""

    name: Label
    keys: list[Label] = Field(min_length=1, max_length=4, description="What identifies it in every clone, best first.")
    branch: Label | None = None


class Request(Model):
    model_config = ConfigDict(extra="forbid")
    aliases: ClassVar[Mapping[str, str]] = {"project": "project_id"}
    credentials: ClassVar[tuple[str, ...]] = ()
    """Fields that are meant to hold a secret. They are not redacted, so a handler must seal or hash them."""

    agent: Label | None = Field(
        default=None, description="The calling agent. A token that names an agent overrides it."
    )
    project_id: Label | None = Field(default=None, description="A project's id or name.")
    repository: Repository | None = None

    def claimed_agent(self) -> str | None:
        return self.agent

    def patience(self) -> float:
        """How many seconds the caller will wait for something that has not happened yet."""
        return 0


Limit = Annotated[int, Field(ge=1, description="Items in a page, at most max_page (100).")]


class Patient(Request):
    wait: Annotated[Seconds, Field(ge=0, le=3600)] = Field(default=0, description="Seconds to wait, at most 3,600.")

    def patience(self) -> float:
        return self.wait


class Conversational(Request):
    """A request whose words may be for a remote agent, or from one, and so may have to be kept whole as well."""

    masks_files: ClassVar[bool] = False
    """Whether a file that holds a secret is masked. Otherwise it is refused."""

    _original: Self | None = PrivateAttr(default=None)

    @property
    def original(self) -> Self:
        """The request before it was redacted. A handler may only seal what it takes from here."""
        return self._original or self
