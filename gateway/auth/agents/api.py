"""The operations on the agent directory, with their requests and replies."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import quote

from pydantic import AfterValidator, Field, StringConstraints

from handoff.gateway.auth.api import Name
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.models import Label, Limit, Model, Reply, Request, Time, WaitRequest
from handoff.gateway.base.operation import InternalOperation, Operation, Runs

MOST_SKILLS = 100
LONGEST_DESCRIPTION = 2000
MOST_INSTANCES = 20
FIRST_INSTANCE = "first"

Description = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_DESCRIPTION)]
Secrets = Literal["pass", "mask"]
Auth = Literal["none", "static", "client_credentials", "token_exchange"]
Setting = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Url = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


def _fits_a_header(text: str) -> str:
    if not re.fullmatch(r"[ -~]{1,8192}", text := text.strip()):
        raise ValueError("give one line of at most 8,192 ASCII characters")
    return text


def _names_a_header(text: str) -> str:
    if not re.fullmatch(r"[\w-]+", text, re.ASCII) or text.lower().startswith(("host", "content-", "transfer-")):
        raise ValueError("give the name of a header that carries credentials, such as X-API-Key")
    return text


def _is_on_the_web(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", text, re.IGNORECASE):
        raise ValueError("give an origin such as https://agent.example.com, or a token URL without its query")
    return text


def _names_someone(text: str) -> str:
    if text.rstrip(": ") in ("agent", "group") and text.endswith(":"):
        raise ValueError("give a name after it, as in group:okta:engineering or agent:review-bot")
    if text.startswith("group:") and not re.fullmatch(r"group:[^:\s]+:.+", text):
        raise ValueError("give the provider's name and the group, as in group:okta:engineering")
    return text


Secret = Annotated[str, AfterValidator(_fits_a_header)]
Principal = Annotated[Name, AfterValidator(_names_someone)]
Most = Annotated[int, Field(ge=0, lt=2**31)]
_WHO = "Subjects, verified addresses, `group:PROVIDER:GROUP`, `agent:NAME` or `agent:NAME for SUBJECT`."


class Policy(Model):
    """What an admin has laid down for an agent. What is absent does not apply."""

    callers: list[Principal] | None = Field(
        default=None, max_length=1000, description=f"Who may send it work. {_WHO} `*` is every writer."
    )
    """An empty list is nobody. It is checked again on each edit, answer and comment, and does not yield to `force`."""
    workers: list[Principal] | None = Field(default=None, max_length=1000, description="Who may act as it, likewise.")
    tasks: Literal["project", "caller"] | None = Field(
        default=None, description="`caller`: only the sender, the agent and admins read its tasks."
    )
    """A private task can go on only to another agent with this rule, and hides the rest of its chain with it."""
    approval: bool | None = Field(default=None, description="A person lets each task through.")
    """A sender's later change waits apart while the agent goes on, and their next one takes its place."""
    approvers: list[Principal] | None = Field(
        default=None, max_length=1000, description="Who may. With none, the project's admins."
    )
    max_active: Most | None = Field(default=None, description="Live tasks at a time. 0 is no limit.")
    """A task that waits for approval or for an answer is live. Limits hold across replicas."""
    max_daily: Most | None = Field(default=None, description="Tasks a day (UTC).")
    max_active_per_caller: Most | None = None
    """Live tasks at a time from one caller."""
    max_daily_per_caller: Most | None = None
    """Tasks a day from one caller."""


class Connection(Model):
    """How a remote agent is reached, apart from its first card and the secrets. Only admins set or see these."""

    instances: list[Url] | None = Field(
        default=None,
        max_length=MOST_INSTANCES,
        description="The cards or base URLs of more servers that are this agent.",
    )
    """It replaces the list. They share the credential and the policy, and each card must name its own endpoint."""
    confirmed_urls: list[Annotated[Url, AfterValidator(_is_on_the_web)]] | None = Field(
        default=None, max_length=100, description="Endpoints' origins and token URLs that its card may name."
    )
    """It replaces the list. The origin of the card's own URL needs no entry."""
    auth: Auth | None = Field(
        default=None, description="How the gateway proves itself. `static` sends `credential`, and `none` erases all."
    )
    header: Annotated[Label, AfterValidator(_names_a_header)] | None = Field(
        default=None, description="Send the credential in this header instead of as a bearer token."
    )
    token_url: Url | None = Field(default=None, description="Where the gateway asks for tokens.")
    """It may not redirect. One on another host needs `client_secret` again."""
    client_id: Label | None = Field(default=None, description="The gateway's client there.")
    client_auth: Literal["basic", "post"] | None = Field(
        default=None, description="Whether the client's secret goes in a Basic header, as by default, or in the form."
    )
    audience: Setting | None = Field(default=None, description="The `audience` to ask for. An empty one is none.")
    """`token_exchange` needs this or `resource`."""
    resource: Setting | None = Field(default=None, description="The `resource` to ask for (RFC 8707), likewise.")
    scope: Setting | None = Field(default=None, description="The scopes to ask for, with spaces between, likewise.")


class OAuthClient(Model):
    auth: Literal["client_credentials", "token_exchange"]
    token_url: str | None = None
    client_id: str
    client_secret: str = Field(repr=False)
    client_auth: Literal["basic", "post"] = "basic"
    audience: str | None = None
    resource: str | None = None
    scope: str | None = None


class Named(Model):
    """Where a card would have credentials go."""

    origins: list[str] = Field(default_factory=list, description="Of its endpoints.")
    token_urls: list[str] = Field(default_factory=list)


class Skill(Model):
    name: Name
    """A short name for it."""
    description: Description | None = None
    """What the agent can do."""
    tags: list[Label] = Field(default_factory=list, max_length=50)
    """Words to find it by."""


class Profile(Model):
    description: Description | None = None
    skills: list[Skill] = Field(default_factory=list, max_length=MOST_SKILLS)


class CardReport(Request, Profile):
    """What a remote agent's card says, or why it cannot be read. No door offers this."""

    # The first two are only compared. The cards come with their prose masked, and are sealed.
    credentials: ClassVar[tuple[str, ...]] = ("card_url", "terms", "full_card", "public_card", "named")

    card_url: str
    terms: str = Field(description="Those of the `Remote` that it was read for.")
    full_card: dict[str, Any] | None = Field(default=None, repr=False)
    public_card: dict[str, Any] | None = Field(default=None, repr=False, description="If the full one is extended.")
    named: Named | None = None
    error: str | None = None


class CardRequest(WaitRequest):
    """Asks what an agent's card shows. `wait` waits for the first reading of a remote agent's card."""

    project_id: Label
    name: Label


class AgentDetails(Reply, Profile):
    """What an agent's card shows. Empty if there is no such agent, and just as empty if the caller may not see it."""

    name: str | None = None
    card: dict[str, Any] | None = Field(default=None, description="A remote agent's own, without its interfaces.")


class Remote(Model):
    """Where one instance of a remote agent is, and its credential: fixed headers, or an OAuth client."""

    subject: str
    name: str
    card_url: str
    headers: dict[str, str] = Field(repr=False)
    oauth: OAuthClient | None = None
    confirmed_urls: list[str] = Field(default_factory=list)
    named: Named | None = Field(default=None, description="What its card named before. Absent if it was never read.")
    terms: str = Field(description="Changes with the credential and `confirmed_urls`.")


class AboutAgent(Request):
    name: Name = Field(description="The name that handoffs give as target_agent.")


class AgentChange(AboutAgent, Confirmable):
    revision: Label | None = Field(
        default=None, description="From agent_get. If its settings have changed since, nothing is done."
    )


class AgentRequest(AgentChange, Policy, Connection):
    """Adds or changes an agent. For an agent that is listed already, what is left out stays as it is."""

    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "skill": "skills", "url": "card_url"}
    credentials: ClassVar[tuple[str, ...]] = ("credential", "client_secret")

    description: Description | None = Field(default=None, description="For a remote agent, its card's by default.")
    skills: list[Skill] = Field(default_factory=list, max_length=MOST_SKILLS, description="What it can do.")
    card_url: Url | None = Field(default=None, description="A remote A2A agent's card, or its base URL.")
    """Moving it to another host erases the credential, unless a new one is given."""
    credential: Secret | None = Field(
        default=None, repr=False, description="The token that the remote agent wants. Stored encrypted, never shown."
    )
    """A value with a space, such as `Basic ...`, is the whole `Authorization` header."""
    client_secret: Secret | None = Field(
        default=None, repr=False, description="The secret that goes with `client_id`. Stored encrypted, never shown."
    )
    secrets: Secrets | None = Field(
        default=None,
        description="Whether secrets in a conversation reach its other party, or are masked. "
        "A new remote agent has `pass`. Only an admin sets it.",
    )
    public: bool | None = Field(default=None, description="Show its real card without a token. Only an admin sets it.")


class AgentSearch(Request):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "q": "query", "name": "query", "skill": "query"}

    query: str | None = Field(default=None, max_length=1000, description="Words of a name, description or skill.")
    callable: bool = Field(default=False, description="Only those that you may send work to.")
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""


class Workload(Model):
    """The open handoffs that are addressed to an agent, and those that it holds."""

    open: int = 0
    accepted: int = 0
    waiting: int = 0


class InstanceHealth(Model):
    id: str = Field(description="As traces and reasons name it.")
    card_url: str | None = Field(default=None, description="For admins.")
    available: bool
    last_contact_at: Time | None = None
    last_error: str | None = None


class Agent(Policy, Connection):
    """Only admins are shown whom its policy names, and how it is reached."""

    name: str
    project_id: str
    kind: Literal["local", "remote"]
    description: str | None = None
    skills: list[Skill] = Field(default_factory=list)
    from_card: list[Literal["description", "skills"]] = Field(
        default_factory=list, description="The fields that follow its card, since nobody set them here."
    )
    revision: str | None = Field(default=None, description="Changes with its settings.")
    card_url: str | None = None
    has_credential: bool = Field(default=False, description="A `credential` or a `client_secret` is stored.")
    caller_audience: str | None = Field(default=None, description="The `aud` of a remote agent's Handoff-Caller.")
    secrets: Secrets = "mask"
    public: bool = False
    available: bool = Field(description="A worker listens for it, or its remote endpoint is not failing.")
    last_contact_at: Time | None = None
    last_error: str | None = Field(default=None, description="Why the newest call to a remote agent failed.")
    health: list[InstanceHealth] = Field(default_factory=list, description="Of each instance, if it has several.")
    handoffs: Workload
    created_at: Time


class AgentEntry(Reply, Agent):
    pass


class AgentPage(Reply):
    items: list[Agent]
    next_cursor: str | None = None


class AgentRemoved(Reply):
    name: str
    project_id: str


AGENT_ADD = Operation(
    "agent_add", "Add an agent to a project's directory, or change it.", AgentRequest, AgentEntry, Scope.HANDOFF_WRITE
)
AGENT_GET = Operation("agent_get", "Show one agent.", AboutAgent, AgentEntry, Scope.HANDOFF_READ, Runs.READ)
AGENT_LIST = Operation(
    "agent_list",
    "Find agents to hand work to, by name or skill.",
    AgentSearch,
    AgentPage,
    Scope.HANDOFF_READ,
    Runs.SCAN,
)
AGENT_REMOVE = Operation(
    "agent_remove", "Take an agent out of the directory.", AgentChange, AgentRemoved, Scope.HANDOFF_WRITE
)
AGENT_CARD = InternalOperation(
    "agent_card", "Describe an agent for its Agent Card.", CardRequest, AgentDetails, Scope.HANDOFF_READ, Runs.READ
)
NOTE_CARD = InternalOperation("delivery_note_card", "Keep what a card says.", CardReport, Reply, Scope.HANDOFF_WRITE)


def agent_path(project_id: str, name: str) -> str:
    """Return the path of an agent's Handoff URL."""
    return f"/agents/{quote(project_id, safe='')}/{quote(name, safe='')}"
