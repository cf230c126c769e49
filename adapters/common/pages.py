"""Templates are escaped, and a page may load nothing from another host, so users' text stays text."""

import json
import mimetypes
import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from handoff.gateway.base.models import say_time
from handoff.gateway.base.settings import Settings
from handoff.gateway.base.text import shorten
from handoff.gateway.handoffs import changes
from handoff.gateway.handoffs.fields import LIST_FIELDS
from handoff.gateway.handoffs.ids import is_remote_subject

_HERE = Path(__file__).parent
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "frame-ancestors 'none'; form-action 'self'"
)
_UNITS = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))


def routes() -> list[BaseRoute]:
    # The registry of Windows often calls these plain text, which browsers then refuse.
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("text/javascript", ".js")
    return [Mount("/static", StaticFiles(directory=_HERE / "static"))]


def page(
    request: Request,
    settings: Settings,
    template: str,
    *,
    status: int = 200,
    leads_to: Sequence[str] = (),
    **values: Any,
) -> HTMLResponse:
    """Render a page. `leads_to` names the other origins to which a form may redirect. Links start with `root`, for a
    proxy's path."""
    root = urlsplit(settings.public_url or "").path
    return html_page(_templates().get_template(template).render(request=request, root=root, **values), status, leads_to)


def html_page(html: str, status: int = 200, leads_to: Sequence[str] = ()) -> HTMLResponse:
    headers = {
        "Content-Security-Policy": " ".join([_POLICY, *leads_to]),
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",  # With no-referrer, browsers send "Origin: null" with forms.
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
    }
    return HTMLResponse(html, status, headers)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    as_json = partial(json.dumps, indent=2, ensure_ascii=False)
    environment.globals["list_fields"] = LIST_FIELDS
    environment.tests["remote_subject"] = is_remote_subject
    environment.globals["changes_type"] = changes.MEDIA_TYPE
    environment.filters |= {"time": say_time, "span": _span, "advice": _advice, "person": _person, "as_json": as_json}
    return environment


def _advice(message: str) -> Markup:
    """The gateway's messages put names between backticks."""
    pieces = enumerate(message.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(piece) if at % 2 else piece for at, piece in pieces)


def _span(seconds: float) -> str:
    return next((f"{round(seconds / size, 1):g} {unit}" for unit, size in _UNITS if seconds >= size), "under 1 s")


def _person(subject: str, length: int | None = None) -> Markup:
    """Without the suffix that ties a person to their provider, which shows on hover. `truncate` would cut the tags."""
    name = re.sub("~[0-9a-f]{12}$", "", subject)
    return Markup('<bdi title="{}">{}</bdi>').format(subject, shorten(name, length or len(name)))
