"""Settings: flags, then `HANDOFF_*` variables, then `config.toml` in the home folder."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.providers import PRESETS, Provider

_DURATION = re.compile(
    r"\s*(\d{1,10}(?:\.\d+)?)\s*([smhdw]|(?:sec|second|min|minute|hr|hour|day|week)s?)\s*", re.IGNORECASE | re.ASCII
)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_MAY_BE_ZERO = ("port", "grpc_port", "retention", "rate_limit", "max_project_bytes", "dedupe_window", "unclaimed_wait")
_CHOICES = {
    "capture": ("auto", "on", "off"),
    "log_format": ("text", "json"),
    "share_links": ("off", "members", "anonymous"),
    "kind": tuple(PRESETS),
}
_LARGEST = {"port": 65535, "grpc_port": 65535, "max_nesting": 100}  # Deeper JSON could not be read back.
_LINK_ADDRESS = re.compile(r"(tcp|udp|sctp)://\S+:\d+")
_LINK_NAME = re.compile(r"/[\w.-]+/[\w.-]+")
_LINK_SUFFIXES = r"PORT_\d+_\w+|SERVICE_HOST|SERVICE_PORT(_\w+)?|ENV_.+"
_BOOLEANS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


@dataclass(frozen=True)
class Settings:
    """A flag wins over a variable, which wins over `config.toml` in the home folder.

    A duration is seconds, or a number with `s`, `m`, `h`, `d` or `w`. A size is bytes. A list has commas between its
    items. The variables by which Kubernetes or Docker describe a neighbour, such as `HANDOFF_PORT=tcp://10.0.0.1:80`,
    are ignored.
    """

    # Section: The store
    home: Path
    """The folder with `config.toml`, the embedded store, its `key` and `owner-token`. By default `~/.handoff`."""
    database_url: str | None = field(default=None, repr=False)
    """`postgresql://user@host/name` or `sqlite:///path`. By default the embedded store, `handoff.db` in the home
    folder. A store is migrated, in one transaction, when a newer release first opens it. One from a newer release is
    refused untouched."""
    encryption_key: str | None = field(default=None, repr=False)
    """64 hex digits, or a passphrase of at least 16 characters. A lost key cannot be recovered. It encrypts the whole
    embedded store, search index included. By default it is the file `key` beside the store, made on first use, which
    protects copies of the store but not the home folder. PostgreSQL holds packets as plain text: there the key protects
    the audit chain and stored credentials, and every replica needs the same one. Nothing is encrypted end to end."""

    # Section: The command line and the stdio server
    url: str | None = None
    """The gateway to call. By default that of `handoff login`, or else the store is opened directly. A login's token is
    used only for the login's own URL."""
    token: str | None = field(default=None, repr=False)
    """The API token. Without `url`, its subject replaces the owner as the caller of this machine's store."""
    agent: str | None = None
    """The calling agent."""
    project: str | None = None
    """The project to work in. By default, that of the git repository."""
    capture: str = "auto"
    """Whether hooks record a coding agent's steps: `on`, `off`, or `auto` for on unless the gateway is remote."""
    capture_assistant: bool = False
    """Hooks and `handoff draft` also keep the assistant's own words."""
    capture_exclude: tuple[str, ...] = ()
    """Paths, as globs, that are never captured."""
    capture_exclude_projects: tuple[str, ...] = ()
    """Repositories that are never captured."""

    # Section: The server
    host: str = "127.0.0.1"
    """The address to listen on. Put TLS in front of any but loopback."""
    port: int = 8470
    """The port to listen on."""
    no_auth: bool = False
    """Serve every caller as the owner. Allowed only on loopback."""
    public_url: str | None = None
    """The URL that clients use. By default it comes from the request, so set it behind a proxy."""
    allowed_hosts: tuple[str, ...] = ()
    """Host names to answer to, beside `localhost`, addresses and that of `public_url`. `*` allows any."""
    allowed_origins: tuple[str, ...] = ()
    """Other sites whose pages may call the gateway."""
    grpc_port: int = 0
    """Also serve A2A over gRPC on this port; 0 turns it off. It needs the `grpc` extra."""
    grpc_public_address: str | None = None
    """The `host:port` that the card gives for gRPC. By default, the public host and `grpc_port`."""
    allowed_outbound: tuple[str, ...] = ()
    """Host names, addresses, networks or `loopback` that the gateway may call though they are private or lack TLS."""
    outbound_proxy: str | None = field(default=None, repr=False)
    """A proxy for calls to other servers: `http://user:password@host:port`, or the same with `https://`."""
    outbound_direct: tuple[str, ...] = ("loopback",)
    """Domains, addresses, networks or `loopback` that are called without that proxy."""
    trusted_proxies: tuple[str, ...] = ()
    """Addresses or networks whose `X-Forwarded-For` header names the client."""
    workers: int = 1
    """How many server processes share the port."""
    log_format: str = "text"
    """`text`, or `json` for one object a line."""
    trace_url: str | None = None
    """Where the dashboard links a trace, such as `https://jaeger.example.com/trace/{trace_id}`. Without it the
    dashboard shows the id. Spans are sent, over OTLP/HTTP, only if `OTEL_EXPORTER_OTLP_ENDPOINT` is set."""
    toolsets: tuple[str, ...] = ("handoff", "memory")
    """The tools that an MCP server lists. `agents` adds one for each agent that the caller may call."""
    accept_assistant_text: bool = False
    """Store the assistant's own words when a hook sends them."""
    share_links: str = "members"
    """Who may make share links: `members`, `anonymous` to add people without an account, or `off`."""

    # Section: Signing in
    providers: tuple[Provider, ...] = ()
    """Identity providers, each a `[providers.NAME]` table. `HANDOFF_SSO_*` variables describe one."""
    allowed_clients: tuple[str, ...] = ()
    """The OAuth clients that may connect. By default, any. An entry is a host, `localhost`, a scheme such as `cursor:`,
    or the URL of one metadata document. `handoff login` is always allowed. A client that you take off the list stops
    when its access token ends."""
    client_documents: bool = True
    """Whether a client may name itself by the URL of a metadata document."""
    access_token_lifetime: float = 3600
    """How long an access token from signing in lasts."""
    refresh_token_lifetime: float = 30 * 86_400
    """How long a refresh token from signing in lasts."""

    # Section: Memory
    embedding_model: str | None = None
    """The model for hybrid recall, which matches meaning as well as words. It needs the `hybrid` extra. It is a Hugging
    Face name or a folder, with `tokenizer.json` and an ONNX model. Give every replica the same one. The ranking was
    tuned with Xenova/all-MiniLM-L6-v2. PostgreSQL searches by itself if the `vector` extension exists or can be
    created."""
    reasoning_url: str | None = None
    """An OpenAI-compatible server that reasons about memory. Without one, fixed rules do."""
    reasoning_model: str | None = None
    """The model to ask for at that server."""
    reasoning_key: str | None = field(default=None, repr=False)
    """The API key of that server. It is sent only over https, or to the same machine."""
    reasoning_timeout: float = 30
    """How long that server may take. A save, recall or trace waits for 5 seconds at most."""
    consolidate: bool = False
    """Turn captured sessions into memory candidates in the background. Each is read after two quiet minutes, and its
    candidates are private."""

    # Section: Time
    lease: float = 2 * 3600
    """How long a holder may be silent."""
    worker_lease: float = 60
    """How long the holder of claimed work may be silent."""
    open_lifetime: float = 7 * 86_400
    """How long a handoff stays open or waiting."""
    draft_lifetime: float = 3 * 86_400
    """How long a draft lasts."""
    observation_lifetime: float = 7 * 86_400
    """How long a captured step is kept."""
    retention: float = 0
    """How long ended handoffs and their events are kept; 0 keeps them for ever."""
    dedupe_window: float = 86_400
    """How long an idempotency key is remembered; 0 turns it off."""
    unclaimed_wait: float = 20
    """How long a blocking A2A send waits for someone to accept."""
    request_timeout: float = 60
    """How long a request may take to arrive, from its first byte to its last."""
    outbound_timeout: float = 15
    """How long a call to another server may take."""
    reply_timeout: float = 600
    """How long a remote agent may take for its first reply to a message. For a blocking call, that is its answer."""
    retry_delay: float = 1
    """The first pause after a failed push or delivery. Later ones grow."""
    push_lifetime: float = 86_400
    """How long a failing push is retried."""

    # Section: Limits
    max_packet_bytes: int = 256 * 1024
    """The size of a packet."""
    max_attachment_bytes: int = 2 * 1024 * 1024
    """The size of each message part or result."""
    max_request_bytes: int = 4 * 1024 * 1024
    """The size of a request."""
    max_header_bytes: int = 64 * 1024
    """The size of a request's URL and headers."""
    max_arriving_bytes: int = 64 * 1024 * 1024
    """The size of all unfinished requests in a process. It counts as at least twice `max_request_bytes`."""
    max_connections: int = 10_000
    """Connections to each port of a process."""
    max_nesting: int = 32
    """Levels of nesting in JSON, up to 100."""
    max_values: int = 550_000
    """JSON values in a request. A remote agent's reply or event may have twice as many."""
    max_items: int = 10_000
    """Items in a request's own lists together, such as a packet's facts and changed files."""
    max_parts: int = 5000
    """Parts in a request's messages and artifacts together."""
    max_artifacts: int = 200
    """Artifacts in a request. A run of chunks with `append` true and `last_chunk` false counts as one."""
    max_tree_depth: int = 8
    """Levels of work that is split into parts."""
    max_tree_width: int = 200
    """Parts of one handoff."""
    max_tree_size: int = 1000
    """Parts in a whole tree of handoffs."""
    max_page: int = 100
    """Items in a page of a list."""
    rate_limit: int = 1000
    """Requests a second for each caller; 0 turns it off."""
    max_failed_sign_ins: int = 30
    """Failed sign-ins a minute from each address."""
    max_streams: int = 2000
    """Streams and waits at once for each caller."""
    max_project_bytes: int = 10 * 1024**3
    """Stored content in a project; 0 turns it off."""


def load_settings(environ: Mapping[str, str] = os.environ, /, **flags: Any) -> Settings:
    environ = _without_links(environ)
    home = Path(flags.pop("home", None) or environ.get("HANDOFF_HOME") or "~/.handoff").expanduser().absolute()
    config_file = home / "config.toml"
    config = _read_config(config_file)
    values: dict[str, Any] = {"providers": _providers(environ, config.pop("providers", {}), config_file)}
    for setting in fields(Settings):
        if setting.name in ("home", "providers"):
            continue
        name, variable = setting.name, f"HANDOFF_{setting.name.upper()}"
        sources = {
            f"--{name.replace('_', '-')}": flags.get(name),
            variable: environ.get(variable) or None,
            f"{name} in {config_file}": config.pop(name, None),
        }
        given = [(source, value) for source, value in sources.items() if value is not None]
        if given:
            values[name] = _convert(name, setting.type, *given[0])
    if config:
        raise Misconfigured(f"{config_file} has a setting that Handoff does not know: {min(config)}. Remove it.")
    return Settings(home, **values)


def parse_duration(value: Any) -> Any:
    """`90m` or `2h` in seconds; anything else is returned as it came."""
    match = _DURATION.fullmatch(value) if isinstance(value, str) else None
    return float(match[1]) * _UNIT_SECONDS[match[2][0].lower()] if match else value


def is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|127(\.\d{1,3}){3}|::1", host.lower().strip("[]")))


def is_secure(url: str) -> bool:
    """Whether nobody on the network can read or change what is sent there."""
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.port != 0 else None
    except ValueError:
        return False
    return bool(host and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(host))))


def _without_links(environ: Mapping[str, str]) -> dict[str, str]:
    """Return Handoff's variables, less those by which Kubernetes and Docker describe a neighbour. A Service named
    handoff-grpc sets HANDOFF_GRPC_PORT=tcp://10.0.0.1:8471, with HANDOFF_GRPC_SERVICE_HOST and others beside it."""
    ours = {name: value for name, value in environ.items() if name.startswith("HANDOFF_")}
    for name, value in list(ours.items()):
        neighbour, _, last = name.rpartition("_")
        if (last == "PORT" and _LINK_ADDRESS.fullmatch(value)) or (last == "NAME" and _LINK_NAME.fullmatch(value)):
            link = re.compile(rf"{re.escape(name)}|{re.escape(neighbour)}_({_LINK_SUFFIXES})")
            ours = {each: text for each, text in ours.items() if not link.fullmatch(each)}
    return ours


def _providers(environ: Mapping[str, str], tables: Any, config_file: Path) -> tuple[Provider, ...]:
    """The variables describe one provider. They complete the file's only one, unless they name another."""
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise Misconfigured(f"{config_file} must give each provider a table of its own, such as [providers.okta].")
    given = {
        name: {key: (f"providers.{name}.{key} in {config_file}", value) for key, value in table.items()}
        for name, table in tables.items()
    }
    variables = {
        variable.removeprefix("HANDOFF_SSO_").lower(): (variable, value)
        for variable, value in environ.items()
        if variable.startswith("HANDOFF_SSO_") and value
    }
    if variables:
        name = variables.pop("name")[1] if "name" in variables else next(iter(given)) if len(given) == 1 else "sso"
        given[name] = given.get(name, {}) | variables
    providers = tuple(_provider(name, sources) for name, sources in given.items())
    if len({provider.issuer for provider in providers}) < len(providers):
        raise Misconfigured("Two providers have the same issuer. Keep one, and list every audience in it.")
    return providers


def _provider(name: str, sources: Mapping[str, tuple[str, Any]]) -> Provider:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name) or name == "bearer":
        raise Misconfigured(f"A provider cannot be named {name!r}. Use up to 40 letters, digits and hyphens: okta.")
    kinds = {setting.name: setting.type for setting in fields(Provider)[1:]}
    values = {}
    for key, (source, value) in sources.items():
        if key not in kinds:
            raise Misconfigured(f"{source} is not a setting of a provider. Use one of {', '.join(kinds)}.")
        spaced = key in ("login_scopes", "default_scopes") and isinstance(value, str)  # As OAuth writes scopes.
        values[key] = _convert(key, kinds[key], source, ",".join(value.split()) if spaced else value)
    if "issuer" not in values:
        raise Misconfigured(f"The provider {name} needs an issuer. Set it in its table, or HANDOFF_SSO_ISSUER.")
    values["issuer"] = values["issuer"].removesuffix("/.well-known/openid-configuration")
    provider = Provider.of_kind(name=name, **values)
    if not is_secure(provider.issuer) or re.search(r"[\s?#]", provider.issuer):
        raise Misconfigured(f"{sources['issuer'][0]} must be an https URL such as https://example.okta.com.")
    if not set(provider.default_scopes) <= set(Scope):
        raise Misconfigured(f"{sources['default_scopes'][0]} may hold only {', '.join(Scope)}.")
    if (provider.kind == "google") != bool(provider.domains):
        raise Misconfigured(
            f"The provider {name} needs `domains` if its kind is google, and only then. "
            "List your Workspace domains, or * to admit every Google account."
        )
    return provider


def _is_proxy(url: str) -> bool:
    try:
        has_port = urlsplit(url).port != 0
    except ValueError:
        return False
    return has_port and bool(re.fullmatch(r"(?ai)https?://([^\s/?#]+@)?([\w.-]+|\[[\da-f:.]+\])(:\d+)?/?", url))


def _read_config(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Misconfigured(f"{path} cannot be read: {error}. Fix or remove the file.") from None


def _convert(name: str, kind: Any, source: str, value: Any) -> Any:
    text = str(value).strip()
    if kind == tuple[str, ...]:
        items = value if isinstance(value, list | tuple) else text.split(",")
        return tuple(str(item).strip() for item in items if str(item).strip())
    if kind is bool:
        if text.lower() not in _BOOLEANS:
            raise Misconfigured(f"{source} must be true or false.")
        return _BOOLEANS[text.lower()]
    if kind in (int, float):
        try:
            number = int(text) if kind is int else float(parse_duration(text))
        except ValueError:
            number = math.nan
        least, most = int(name not in _MAY_BE_ZERO), _LARGEST.get(name, 2**62 if name.endswith("_bytes") else 2**31)
        if not (0 < number <= most or number == least):
            duration = f"a duration{' above zero' if least else ''}, such as 20, 90m or 7d"
            wanted = f"a whole number from {least} to {most}" if kind is int else duration
            raise Misconfigured(f"{source} must be {wanted}.")
        return number
    if name in _CHOICES:
        if text.lower() not in _CHOICES[name]:
            raise Misconfigured(f"{source} must be one of {', '.join(_CHOICES[name])}.")
        return text.lower()
    if name == "trace_url" and not re.fullmatch(r"https?://[^\s/]+/\S*\{trace_id\}\S*", text):
        raise Misconfigured(f"{source} must be a URL such as https://jaeger.example.com/trace/{{trace_id}}.")
    if name == "outbound_proxy" and text and not _is_proxy(text):
        raise Misconfigured(
            f"{source} must be a URL such as http://proxy.example.com:3128. It may have user:password@ before the "
            "host, with special characters written as %40 and the like."
        )
    if name in ("url", "public_url"):
        if not re.fullmatch(r"https?://[^\s/?#@]+[^\s?#]*", text):
            raise Misconfigured(f"{source} must be a URL such as https://handoff.example.com.")
        return text.rstrip("/")
    return text
