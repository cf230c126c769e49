"""The login file in the home folder. Every command reads it, so this module imports nothing heavy."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from handoff.gateway.base.errors import Misconfigured, Unavailable
from handoff.gateway.base.files import create_private_file
from handoff.gateway.base.settings import Settings

_FILE = "login.json"
_LOCK_SECONDS = 60


@dataclass(frozen=True)
class Login:
    """A saved login. With an API token, only `url` and `access_token` are set."""

    url: str
    access_token: str = field(repr=False)
    refresh_token: str = field(default="", repr=False)
    refresh_at: float = 0
    token_endpoint: str = ""
    revocation_endpoint: str = ""


def with_login(settings: Settings) -> Settings:
    """A URL or a token that the user has set comes first."""
    if settings.url or settings.token or not (login := read_login(settings.home)):
        return settings
    return replace(settings, url=login.url)


def login_for(home: Path, url: str) -> Login | None:
    login = read_login(home)
    return login if login and same_gateway(login.url, url) else None


def same_gateway(one: str, other: str) -> bool:
    def spelled_plainly(url: str) -> tuple[str, str, str]:
        parts = urlsplit(url)
        usual_port = ":443" if parts.scheme == "https" else ":80"
        return parts.scheme, parts.netloc.lower().removesuffix(usual_port), parts.path.rstrip("/")

    try:
        return spelled_plainly(one) == spelled_plainly(other)
    except ValueError:
        return False


def read_login(home: Path) -> Login | None:
    """Return the saved login, if any. A damaged file is an error: to ignore it would put a team's work in the local
    store."""
    path = home / _FILE
    try:
        login = Login(**json.loads(path.read_bytes()))
        texts = (login.url, login.access_token, login.refresh_token, login.token_endpoint, login.revocation_endpoint)
        if login.url and all(isinstance(text, str) for text in texts) and isinstance(login.refresh_at, int | float):
            return login
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Misconfigured(f"{path} cannot be read: {error.strerror}. Fix that, or set HANDOFF_HOME.") from None
    except (ValueError, TypeError, RecursionError):
        pass
    raise Misconfigured(f"{path} is damaged. Run `handoff login URL` to replace it, or `handoff logout` to remove it.")


def save_login(home: Path, login: Login) -> None:
    """Save the login under `locked`. Readers take no lock, so the file is replaced whole."""
    create_private_file(home / _FILE, json.dumps(asdict(login), indent=2) + "\n", overwrite=True)


def forget_login(home: Path) -> None:
    """Remove the saved login under `locked`."""
    (home / _FILE).unlink(missing_ok=True)


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Lock the login file between threads and processes. The system frees the lock of one that dies."""
    from filelock import FileLock, Timeout

    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "login.lock", timeout=_LOCK_SECONDS, mode=0o600):
            yield
    except Timeout:
        raise Unavailable("Another process has been changing the saved login for a minute. Try again.") from None
    except OSError as error:
        raise Misconfigured(
            f"The login cannot be saved in {home}: {error.strerror}. Make the folder writable, or set HANDOFF_TOKEN."
        ) from None
