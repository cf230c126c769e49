"""A group of pages and forms. Each is for a signed-in member, and each form passes the CSRF check."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from handoff.adapters.signin import session, wire
from handoff.adapters.ui.visit import Visit
from handoff.adapters.web import status_of
from handoff.gateway.access.models import Project
from handoff.gateway.access.operations import WHOAMI
from handoff.gateway.dispatcher import Gateway, masked
from handoff.gateway.errors import HandoffError, InvalidInput, ProjectNotFound

View = Callable[..., Awaitable[Response]]
"""Takes the visit, and the path's fields as keywords."""

_MOST_FIELDS = 2000  # A handoff's form has about 1,500.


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
        """On a refusal, `again` shows the form's page once more, with what was typed and why."""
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
        return RedirectResponse(f"{wire.root(gateway)}/signin", 303)
    return session.to_sign_in(request, gateway)


async def _serve(gateway: Gateway, entry: _Entry, request: Request) -> Response:
    visit, fields = None, dict(request.path_params)
    try:
        if (caller := await session.signed_in(request, gateway)) is None:
            return _to_sign_in(request, gateway)
        visit = Visit(request, gateway, caller, (await gateway.call(WHOAMI, caller, {})).projects)
        if reference := fields.pop("project", None):
            visit.project = _project(visit, reference)
        if entry.again is None:
            return await entry.view(visit, **fields)
        return await _submit(visit, partial(entry.view, **fields), partial(entry.again, **fields))
    except Exception as fault:  # A person gets a page, whatever went wrong.
        error = fault if isinstance(fault, HandoffError) else masked(fault)
        if visit is None:
            return wire.message(request, gateway, "Try again shortly", error.message, status_of(error))
        return visit.refused(error).page("refused.html", status=status_of(error))


def _project(visit: Visit, reference: str) -> Project:
    by_id = [each for each in visit.projects if each.project_id == reference]
    named = [each for each in visit.projects if each.name.casefold() == reference.casefold()]
    if not (found := by_id or named):
        raise ProjectNotFound("You are in no project of that name.")
    return found[0]


async def _submit(visit: Visit, view: View, again: View) -> Response:
    request, gateway = visit.request, visit.gateway
    try:
        visit.form = await request.form(
            max_files=0, max_fields=_MOST_FIELDS, max_part_size=gateway.settings.max_request_bytes
        )
    except HTTPException as error:
        raise InvalidInput(f"The form cannot be read: {error.detail}") from None
    try:
        session.check_csrf(request, gateway, visit.form.get("csrf"))
        return await view(visit)
    except HandoffError as refusal:
        response = await again(visit.refused(refusal))
        response.status_code = status_of(refusal)
        return response
