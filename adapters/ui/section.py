"""A group of pages and forms, and one signed-in person's request for one of them.

Each is for a signed-in member, and each form passes the CSRF check and is carried out once.
"""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from markupsafe import Markup, escape
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from handoff.adapters.auth.oauth_server import protocol, session
from handoff.adapters.common.pages import html_page, page
from handoff.adapters.common.web import status_of
from handoff.adapters.ui import submissions, wording
from handoff.adapters.ui.controls import controls_in, with_hidden_values
from handoff.adapters.ui.submissions import Outcome
from handoff.gateway.app import Gateway
from handoff.gateway.auth.api import WHOAMI, Project
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.errors import (
    Conflict,
    Forbidden,
    HandoffError,
    InvalidInput,
    NotFound,
    ProjectNotFound,
    StaleVersion,
    StateChanged,
    Unconfirmed,
)
from handoff.gateway.base.moments import ADD_A_UNIT, is_small_number
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.engine.faults import log_internal_error

View = Callable[..., Awaitable[Response]]
"""Takes the visit, and the path's fields as keywords."""

_MOST_FIELDS = 2000  # A handoff's form has about 1,500.
_MOST_CHOICES = 12
_NOTICES, _SECRET = "handoff-notices", "handoff-secret"
_CARRIED_SECONDS = 60
_LONGEST_NOTICE = 300
_PAGE, _UNTYPED, _KEPT = "_page", "_untyped", "_kept"
_OWN_FIELDS = ("csrf", "form", "declined", "confirmed_effects", submissions.TICKET, _PAGE, _UNTYPED)
_PAST_TIMES = ("since", "valid_from")
_SIGNED_OUT = "signed out"
_CELL = re.compile(r"(\w+)-(\d{1,4})-")


class _Entry(NamedTuple):
    method: str
    path: str
    view: View
    again: View | None


_ENTRIES: list[_Entry] = []
"""Those of every section."""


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
        _ENTRIES.append(self._entries[-1])
        return view


class _Redirect(RedirectResponse):
    outcome: Outcome


async def _serve(gateway: Gateway, entry: _Entry, request: Request) -> Response:
    visit, fields = None, dict(request.path_params)
    try:
        form = await _read_form(request, gateway) if entry.again else FormData()
        if (caller := await session.signed_in(request, gateway)) is None:
            return await _to_sign_in(request, gateway, entry, form)
        visit = PageRequest(request, gateway, caller, (await gateway.call(WHOAMI, caller, {})).projects, form=form)
        if entry.again is None and (key := request.query_params.get(_KEPT)):
            entry, fields = await _take_up(visit, key)
        visit.here = _page_of(visit, entry, fields)
        if reference := fields.pop("project", None):
            try:
                visit.project = _project(visit, reference)
            except ProjectNotFound:  # The first click may have been to leave it.
                if outcome := await submissions.outcome_of(gateway, visit.submission_key(), or_begin=False):
                    return visit.respond(outcome)
                raise
        if entry.again is None:
            return await _show(visit, partial(entry.view, **fields))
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
    here: str = ""
    """The path and query that show this page anew, without a proxy's path. A form's own address does not."""

    async def call(self, operation: Operation[Any, Replied], /, **arguments: Any) -> Replied:
        """Call an operation as the visitor, in the page's project, unless `project_id` says otherwise."""
        here: dict[str, Any] = {"project_id": self.project.project_id} if self.project else {}
        if issubclass(operation.request, Confirmable):
            here["confirmed_effects"] = self.form.getlist("confirmed_effects")
        for name in _PAST_TIMES:  # The gateway takes any number as epoch seconds, which only a program means.
            if is_small_number(str(arguments.get(name, ""))):
                raise InvalidInput(f"{name}: {ADD_A_UNIT}.", field=name)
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
        notices = self._carried(_NOTICES) or []
        values |= {"csrf": session.csrf_token(request, gateway), "notices": notices, "unsent": []}
        render = partial(page, request, gateway.settings, f"ui/{template}", status=status, **values)
        response = render(visit=self)
        if self._is_returned and template != "confirm.html":  # Only now are the form's labels and boxes known.
            html = bytes(response.body).decode()
            response = render(visit=self._reworded(html), unsent=self._missing_from(html))
        if notices:
            session.set_cookie(request, gateway, response, _NOTICES, [], 0)
        return response

    def redirect(self, url: str, *notices: str) -> Response:
        """The notices show once, on the next page."""
        return self.respond(Outcome(url, notices))

    def redirect_with_secret(self, url: str, kind: str, secret: dict[str, Any], *notices: str) -> Response:
        """Redirect to the page that shows a new secret. The gateway cannot show it again, so the browser carries it to
        the next page. A reload then posts nothing."""
        return self.respond(Outcome(url, notices, {"for": [self.caller.subject, kind], "secret": secret}))

    def respond(self, outcome: Outcome) -> Response:
        if outcome.url is None:
            return html_page(outcome.page or "")
        response = _Redirect(outcome.url, 303)
        response.outcome = outcome
        short = [wording.plain(notice, {})[:_LONGEST_NOTICE] for notice in outcome.notices[:4]]
        for name, value in ((_NOTICES, short), (_SECRET, outcome.secret)):
            if value:
                session.set_cookie(self.request, self.gateway, response, name, value, _CARRIED_SECONDS)
        return response

    def page_with_secret(self, template: str, kind: str, **values: Any) -> Response:
        """Render the page that shows a new secret. The template's `made` is the secret of this kind, once, and
        otherwise none."""
        carried = self._carried(_SECRET)
        if not carried or carried["for"] != [self.caller.subject, kind]:
            return self.page(template, made=None, **values)
        response = self.page(template, made=carried["secret"], **values)
        session.set_cookie(self.request, self.gateway, response, _SECRET, None, 0)
        return response

    def show_form(self, action: str, name: str, body: Markup) -> "ShownForm":
        """Work out what `ui.form` adds to a form's own fields."""
        controls, fresh = controls_in(body), body
        is_returned = (
            self._is_returned
            and self.typed("form") == name
            and unquote(urlsplit(action).path) == protocol.root(self.gateway) + self.request.url.path
            and any(each.is_text for each in controls)
        )
        # Typed text stays tied to what it was typed for, until a refusal has said that this changed.
        if is_returned and not isinstance(self.refusal, StateChanged | StaleVersion):
            body = with_hidden_values(body, self.form)
        fields = {
            "form": name,
            submissions.TICKET: submissions.new_ticket(self.gateway, self.caller.subject),
            _PAGE: self.here,
            _UNTYPED: " ".join(dict.fromkeys(each.name for each in controls if not each.is_text)),
        }
        return ShownForm(body, fields, is_returned, is_outdated=body != fresh)

    def submission_key(self) -> str:
        return submissions.key_of(self.caller.subject, self.request.url.path, self.form)

    def with_query(self, query: Iterable[tuple[str, str]]) -> Self:
        return replace(self, request=Request({**self.request.scope, "query_string": urlencode([*query]).encode()}))

    @property
    def _is_returned(self) -> bool:
        return bool(self.refusal or self.typed("declined"))

    def _carried(self, cookie: str) -> Any:
        if "handoff-refresh" in self.request.headers:  # A live update must not use it up.
            return None
        return session.read_cookie(self.request, self.gateway, cookie, _CARRIED_SECONDS)

    def _texts(self) -> dict[str, str]:
        """What was typed into the form's text boxes."""
        untyped = {*self.typed(_UNTYPED).split(), *_OWN_FIELDS}
        names = [name for name in self.form if name not in untyped and self.typed(name).strip()]
        return {name: self.typed(name) for name in names}

    def _missing_from(self, html: str) -> list[str]:
        boxes = ('value="{}"', "\n{}</textarea>", ">{}</pre>")
        return [text for text in self._texts().values() if not any(box.format(escape(text)) in html for box in boxes)]

    def _reworded(self, html: str) -> Self:
        if self.refusal is None:
            return self
        controls = [each for each in controls_in(html) if each.name in self.form or not self.form]
        labels = {each.name: each.label for each in sorted(controls, key=lambda each: each.is_posted) if each.label}
        rows: dict[str, list[int]] = {}
        for table, row in dict.fromkeys(found.groups() for name in self._texts() if (found := _CELL.match(name))):
            rows.setdefault(table, []).append(int(row))
        return self.refused(wording.reword(self.refusal, labels, rows))

    def refused(self, refusal: HandoffError) -> Self:
        return replace(self, refusal=refusal)


def _project(visit: PageRequest, reference: str) -> Project:
    by_id = [each for each in visit.projects if each.project_id == reference]
    named = [each for each in visit.projects if each.name.casefold() == reference.casefold()]
    if not (found := by_id or named):
        raise ProjectNotFound("You are in no project of that name.")
    return found[0]


class ShownForm(NamedTuple):
    body: Markup
    fields: dict[str, str]
    is_returned: bool
    """It holds what was just typed and not carried out."""
    is_outdated: bool
    """That was typed for something else than the page now shows."""


async def _show(visit: PageRequest, view: View) -> Response:
    """A page whose query is refused is shown without it, and says why."""
    try:
        return await view(visit)
    except (InvalidInput, NotFound) as refusal:
        query, latest = dict(visit.request.query_params.multi_items()[:_MOST_CHOICES]), refusal
        said = f"{refusal.message} The page is shown without that choice."
        while query:
            blamed = re.split(r"\W", str(latest.details.get("field")))[0]
            del query[blamed if blamed in query else [*query][-1]]
            without = visit.with_query(query.items())
            without.here = session.here(without.request)
            try:
                response = await view(without.refused(HandoffError.from_code(refusal.code, said, **refusal.details)))
            except (InvalidInput, NotFound) as another:
                latest = another
                continue
            if not isinstance(response, HTMLResponse):  # A download must not ignore a filter.
                break
            response.status_code = status_of(refusal)
            return response
        raise


async def _read_form(request: Request, gateway: Gateway) -> FormData:
    try:
        return await request.form(
            max_files=0, max_fields=_MOST_FIELDS, max_part_size=gateway.settings.max_request_bytes
        )
    except HTTPException as error:
        raise InvalidInput(f"The form cannot be read: {error.detail}") from None


async def _to_sign_in(request: Request, gateway: Gateway, entry: _Entry, form: FormData) -> Response:
    if entry.again is None:
        return session.to_sign_in(request, gateway)
    url = f"{protocol.root(gateway)}/signin"
    if key := await submissions.keep(gateway, form, entry.path, request.path_params):
        url += "?" + urlencode({"next": f"{quote(request.url.path)}?{_KEPT}={key}"})
    return RedirectResponse(url, 303)


async def _take_up(visit: PageRequest, key: str) -> tuple[_Entry, dict[str, str]]:
    """Bring back a form that was sent while signed out. It is shown again, and not carried out."""
    kept = await submissions.find_kept(visit.gateway, key, visit.caller.subject)
    entry = kept and next((each for each in _ENTRIES if each.again and each.path == kept.route), None)
    if not kept or not entry:
        raise NotFound("A form is kept for an hour, and only for the account that filled it in.")
    fresh = [("declined", _SIGNED_OUT), ("csrf", session.csrf_token(visit.request, visit.gateway))]
    visit.form = FormData([*((name, value) for name, value in kept.fields), *fresh])
    return entry, kept.path_fields


def _page_of(visit: PageRequest, entry: _Entry, fields: dict[str, str]) -> str:
    if entry.again is None:
        return session.here(visit.request)
    came_from = session.local_path(visit.typed(_PAGE))
    paths = [
        re.sub(r"{(\w+)[^}]*}", lambda found: quote(fields.get(found[1], ""), safe=""), each.path)
        for each in _ENTRIES
        if each.view is entry.again and each.again is None
    ]
    return paths[0] if paths and urlsplit(came_from).path not in paths else came_from


async def _submit(visit: PageRequest, view: View, again: View) -> Response:
    def back() -> PageRequest:
        """The form's page had a query of its own, such as a filter."""
        return visit.with_query(parse_qsl(urlsplit(visit.here).query)) if "?" in visit.here else visit

    try:
        _check_csrf(visit)
        if visit.typed("declined") == _SIGNED_OUT:
            said = Conflict("Your session had ended, so nothing was done. Check the form, and send it again.")
            return await _once(visit, partial(again, back().refused(said)))
        return await _once(visit, partial(again, back()) if visit.typed("declined") else partial(view, visit))
    except Unconfirmed as asked:
        return visit.page("confirm.html", status=status_of(asked), effects=asked.details["effects"])
    except HandoffError as refusal:
        response = await again(back().refused(refusal))
        response.status_code = status_of(refusal)
        return response


def _check_csrf(visit: PageRequest) -> None:
    try:
        session.check_csrf(visit.request, visit.gateway, visit.form.get("csrf"))
    except Forbidden:
        if submissions.shown_to(visit.gateway, visit.form) != visit.caller.subject:
            raise
        raise Forbidden("The form is out of date, since you signed in again. Check it, and send it again.") from None


async def _once(visit: PageRequest, act: Callable[[], Awaitable[Response]]) -> Response:
    """A form that has been carried out gets the same answer as the first time."""
    if submissions.TICKET not in visit.form:
        return await act()
    key = visit.submission_key()
    if outcome := await submissions.outcome_of(visit.gateway, key, or_begin=True):
        return visit.respond(outcome)
    try:
        response = await act()
        if isinstance(response, _Redirect) and not visit.typed("declined"):
            outcome = response.outcome
        elif isinstance(response, HTMLResponse) and response.status_code == 200 and not visit.typed("declined"):
            outcome = Outcome(page=bytes(response.body).decode())
        return response
    finally:
        await submissions.end(visit.gateway, key, outcome)
