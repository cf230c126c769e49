"""A group of pages and forms, and one signed-in person's request for one of them.

Each is for a signed-in member, and each form passes the CSRF check.
"""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self
from urllib.parse import quote, urlencode

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from handoff.adapters.auth.oauth_server import protocol, session
from handoff.adapters.common.pages import page
from handoff.adapters.common.web import status_of
from handoff.gateway.app import Gateway
from handoff.gateway.auth.api import WHOAMI, Project
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.errors import HandoffError, InvalidInput, ProjectNotFound, Unconfirmed
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.engine.faults import log_internal_error

View = Callable[..., Awaitable[Response]]
"""Takes the visit, and the path's fields as keywords."""

_MOST_FIELDS = 2000  # A handoff's form has about 1,500.
_NOTICES, _SECRET = "handoff-notices", "handoff-secret"
_CARRIED_SECONDS = 60
_LONGEST_NOTICE = 300


class _Entry(NamedTuple):
    method: str
    path: str
    view: View
    again: View | None


class Section:
    def __init__(self, prefix: str = "/ui/p/{project}") -> None:
        self._prefix = prefix
        self._entries: list[_Entry] = []

    def get(self, path: str) -> Callable[[View], View]:
        return partial(self._add, "GET", path, None)

    def post(self, path: str, *, again: View) -> Callable[[View], View]:
        """Add a form's handler. On a refusal, `again` shows the form's page once more, with what was typed and why."""
        return partial(self._add, "POST", path, again)

    def routes(self, gateway: Gateway) -> Iterator[Route]:
        for entry in self._entries:
            yield Route(entry.path, partial(_serve, gateway, entry), methods=[entry.method])

    def _add(self, method: str, path: str, again: View | None, view: View) -> View:
        self._entries.append(_Entry(method, self._prefix + path, view, again))
        return view


def _to_sign_in(request: Request, gateway: Gateway) -> Response:
    """A form's address is no page to come back to."""
    if request.method == "POST":
        return RedirectResponse(f"{protocol.root(gateway)}/signin", 303)
    return session.to_sign_in(request, gateway)


async def _serve(gateway: Gateway, entry: _Entry, request: Request) -> Response:
    visit, fields = None, dict(request.path_params)
    try:
        if (caller := await session.signed_in(request, gateway)) is None:
            return _to_sign_in(request, gateway)
        visit = PageRequest(request, gateway, caller, (await gateway.call(WHOAMI, caller, {})).projects)
        if reference := fields.pop("project", None):
            visit.project = _project(visit, reference)
        if entry.again is None:
            return await entry.view(visit, **fields)
        return await _submit(visit, partial(entry.view, **fields), partial(entry.again, **fields))
    except Exception as fault:  # A person gets a page, whatever went wrong.
        error = fault if isinstance(fault, HandoffError) else log_internal_error(fault)
        if visit is None:
            return protocol.message(request, gateway, "Try again shortly", error.message, status_of(error))
        return visit.refused(error).page("refused.html", status=status_of(error))


@dataclass
class PageRequest:
    request: Request
    gateway: Gateway
    caller: Caller
    projects: list[Project]
    project: Project | None = None
    form: FormData = field(default_factory=FormData)
    """What was submitted. After a refusal, templates put it back into the fields."""
    refusal: HandoffError | None = None

    async def call(self, operation: Operation[Any, Replied], /, **arguments: Any) -> Replied:
        """Call an operation as the visitor, in the page's project, unless `project_id` says otherwise."""
        here: dict[str, Any] = {"project_id": self.project.project_id} if self.project else {}
        if issubclass(operation.request, Confirmable):
            here["confirmed_effects"] = self.form.getlist("confirmed_effects")
        return await self.gateway.call(operation, self.caller, here | arguments)

    def may(self, scope: str) -> bool:
        return self.project is not None and self.caller.may(Scope(scope), self.project.role)

    def typed(self, name: str) -> str:
        """Return what was typed into a form. Browsers send line ends as CRLF."""
        value = self.form.get(name)
        return value.replace("\r\n", "\n") if isinstance(value, str) else ""

    def filled(self, *names: str) -> dict[str, Any]:
        """The form's fields that have a value."""
        return {name: value for name in names if (value := self.typed(name).strip())}

    def asked(self, *names: str) -> dict[str, Any]:
        """The query parameters that have a value."""
        return {name: value for name in names if (value := self.request.query_params.get(name, "").strip())}

    def url(self, *steps: object, project: str | None = None, **query: object) -> str:
        """Return a URL of a page in this project. Empty query values are left out."""
        project = project or (self.project.project_id if self.project else None)
        path = "/".join(quote(str(step), safe="") for step in ("ui", *(("p", project) if project else ()), *steps))
        given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, doseq=True)
        return f"{protocol.root(self.gateway)}/{path}{'?' * bool(given)}{given}"

    def page(self, template: str, *, status: int = 200, **values: Any) -> Response:
        request, gateway = self.request, self.gateway
        is_refresh = "handoff-refresh" in request.headers  # A live update must not use up the notices.
        notices = [] if is_refresh else session.read_cookie(request, gateway, _NOTICES, _CARRIED_SECONDS) or []
        values |= {"visit": self, "csrf": session.csrf_token(request, gateway), "notices": notices}
        response = page(request, gateway.settings, f"ui/{template}", status=status, **values)
        if notices:
            session.set_cookie(request, gateway, response, _NOTICES, [], 0)
        return response

    def redirect(self, url: str, *notices: str) -> Response:
        """The notices show once, on the next page."""
        response = RedirectResponse(url, 303)
        if notices:
            short = [notice[:_LONGEST_NOTICE] for notice in notices[:4]]
            session.set_cookie(self.request, self.gateway, response, _NOTICES, short, _CARRIED_SECONDS)
        return response

    def redirect_with_secret(self, url: str, kind: str, secret: dict[str, Any], *notices: str) -> Response:
        """Redirect to the page that shows a new secret. The gateway cannot show it again, so the browser carries it to
        the next page. A reload then posts nothing."""
        response = self.redirect(url, *notices)
        carried = {"for": [self.caller.subject, kind], "secret": secret}
        session.set_cookie(self.request, self.gateway, response, _SECRET, carried, _CARRIED_SECONDS)
        return response

    def page_with_secret(self, template: str, kind: str, **values: Any) -> Response:
        """Render the page that shows a new secret. The template's `made` is the secret of this kind, once, and
        otherwise none."""
        carried = session.read_cookie(self.request, self.gateway, _SECRET, _CARRIED_SECONDS)
        if not carried or carried["for"] != [self.caller.subject, kind]:
            return self.page(template, made=None, **values)
        response = self.page(template, made=carried["secret"], **values)
        session.set_cookie(self.request, self.gateway, response, _SECRET, None, 0)
        return response

    def refused(self, refusal: HandoffError) -> Self:
        return replace(self, refusal=refusal)


def _project(visit: PageRequest, reference: str) -> Project:
    by_id = [each for each in visit.projects if each.project_id == reference]
    named = [each for each in visit.projects if each.name.casefold() == reference.casefold()]
    if not (found := by_id or named):
        raise ProjectNotFound("You are in no project of that name.")
    return found[0]


async def _submit(visit: PageRequest, view: View, again: View) -> Response:
    request, gateway = visit.request, visit.gateway
    try:
        visit.form = await request.form(
            max_files=0, max_fields=_MOST_FIELDS, max_part_size=gateway.settings.max_request_bytes
        )
    except HTTPException as error:
        raise InvalidInput(f"The form cannot be read: {error.detail}") from None
    try:
        session.check_csrf(request, gateway, visit.form.get("csrf"))
        return await (again if visit.typed("declined") else view)(visit)
    except Unconfirmed as asked:
        return visit.page("confirm.html", status=status_of(asked), effects=asked.details["effects"])
    except HandoffError as refusal:
        response = await again(visit.refused(refusal))
        response.status_code = status_of(refusal)
        return response
