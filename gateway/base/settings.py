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
    """Every setting. Durations are in seconds and sizes in bytes. docs/settings.md explains each."""

    home: Path
    database_url: str | None = field(default=None, repr=False)
    encryption_key: str | None = field(default=None, repr=False)

    url: str | None = None
    token: str | None = field(default=None, repr=False)
    agent: str | None = None
    project: str | None = None
    capture: str = "auto"
    capture_assistant: bool = False
    capture_exclude: tuple[str, ...] = ()
    capture_exclude_projects: tuple[str, ...] = ()

    host: str = "127.0.0.1"
    port: int = 8470
    no_auth: bool = False
    public_url: str | None = None
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    grpc_port: int = 0
    grpc_public_address: str | None = None
    allowed_outbound: tuple[str, ...] = ()
    outbound_proxy: str | None = field(default=None, repr=False)
    outbound_direct: tuple[str, ...] = ("loopback",)
    trusted_proxies: tuple[str, ...] = ()
    workers: int = 1
    log_format: str = "text"
    trace_url: str | None = None

    providers: tuple[Provider, ...] = ()
    allowed_clients: tuple[str, ...] = ()
    client_documents: bool = True
    access_token_lifetime: float = 3600
    refresh_token_lifetime: float = 30 * 86_400
    accept_assistant_text: bool = False
    embedding_model: str | None = None
    reasoning_url: str | None = None
    reasoning_model: str | None = None
    reasoning_key: str | None = field(default=None, repr=False)
    reasoning_timeout: float = 30
    consolidate: bool = False
    toolsets: tuple[str, ...] = ("handoff", "memory")
    share_links: str = "members"
    retention: float = 0

    lease: float = 2 * 3600
    worker_lease: float = 60
    open_lifetime: float = 7 * 86_400
    draft_lifetime: float = 3 * 86_400
    observation_lifetime: float = 7 * 86_400
    dedupe_window: float = 86_400
    unclaimed_wait: float = 20
    request_timeout: float = 60
    outbound_timeout: float = 15
    reply_timeout: float = 600
    retry_delay: float = 1
    push_lifetime: float = 86_400

    max_packet_bytes: int = 256 * 1024
    max_attachment_bytes: int = 2 * 1024 * 1024
    max_request_bytes: int = 4 * 1024 * 1024
    max_header_bytes: int = 64 * 1024
    max_arriving_bytes: int = 64 * 1024 * 1024
    max_connections: int = 10_000
    max_nesting: int = 32
    max_values: int = 550_000
    max_items: int = 10_000
    max_parts: int = 5000
    max_artifacts: int = 200
    max_tree_depth: int = 8
    max_tree_width: int = 200
    max_tree_size: int = 1000
    max_page: int = 100
    rate_limit: int = 1000
    max_failed_sign_ins: int = 30
    max_streams: int = 2000
    max_project_bytes: int = 10 * 1024**3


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
