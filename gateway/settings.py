"""Settings: flags, then `HANDOFF_*` variables, then `config.toml` in the home folder."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from handoff.gateway.errors import Misconfigured

_DURATION = re.compile(
    r"\s*(\d{1,10}(?:\.\d+)?)\s*([smhdw]|(?:sec|second|min|minute|hr|hour|day|week)s?)\s*", re.IGNORECASE | re.ASCII
)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_MAY_BE_ZERO = ("port", "grpc_port", "retention", "rate_limit", "max_project_bytes", "dedupe_window", "unclaimed_wait")
_CHOICES = {"log_format": ("text", "json"), "share_links": ("off", "members", "anonymous")}
_LARGEST = {"port": 65535, "grpc_port": 65535, "max_nesting": 100}  # Deeper JSON could not be read back.
_BOOLEANS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


@dataclass(frozen=True)
class Settings:
    """Durations are in seconds and sizes in bytes. docs/settings.md explains each."""

    home: Path
    database_url: str | None = field(default=None, repr=False)
    encryption_key: str | None = field(default=None, repr=False)

    url: str | None = None
    token: str | None = field(default=None, repr=False)
    agent: str | None = None
    project: str | None = None

    host: str = "127.0.0.1"
    port: int = 8470
    no_auth: bool = False
    public_url: str | None = None
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    grpc_port: int = 0
    grpc_public_address: str | None = None
    allowed_outbound: tuple[str, ...] = ()
    trusted_proxies: tuple[str, ...] = ()
    workers: int = 1
    log_format: str = "text"

    allowed_clients: tuple[str, ...] = ()
    access_token_lifetime: float = 3600
    refresh_token_lifetime: float = 30 * 86_400
    share_links: str = "members"
    retention: float = 0

    lease: float = 2 * 3600
    worker_lease: float = 60
    open_lifetime: float = 7 * 86_400
    draft_lifetime: float = 3 * 86_400
    dedupe_window: float = 86_400
    unclaimed_wait: float = 20
    outbound_timeout: float = 15
    reply_timeout: float = 600
    retry_delay: float = 1
    push_lifetime: float = 86_400

    max_packet_bytes: int = 256 * 1024
    max_attachment_bytes: int = 2 * 1024 * 1024
    max_request_bytes: int = 4 * 1024 * 1024
    max_nesting: int = 32
    max_page: int = 100
    rate_limit: int = 1000
    max_failed_sign_ins: int = 30
    max_streams: int = 2000
    max_project_bytes: int = 10 * 1024**3


def load_settings(environ: Mapping[str, str] = os.environ, /, **flags: Any) -> Settings:
    home = Path(flags.pop("home", None) or environ.get("HANDOFF_HOME") or "~/.handoff").expanduser().absolute()
    config_file = home / "config.toml"
    config = _read_config(config_file)
    values: dict[str, Any] = {}
    for setting in fields(Settings)[1:]:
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
    if name in ("url", "public_url"):
        if not re.fullmatch(r"https?://[^\s/?#@]+[^\s?#]*", text):
            raise Misconfigured(f"{source} must be a URL such as https://handoff.example.com.")
        return text.rstrip("/")
    return text
