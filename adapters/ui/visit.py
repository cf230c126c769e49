"""One signed-in person's request for a page, or their submission of a form."""

from dataclasses import dataclass, field, replace
from typing import Any, Self
from urllib.parse import quote, urlencode

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from handoff.adapters.pages.rendering import page
from handoff.adapters.signin import session, wire
from handoff.gateway.access.caller import Caller, Scope
from handoff.gateway.access.models import Project
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import HandoffError
from handoff.gateway.operation import Operation, Replied

_NOTICES, _SECRET = "handoff-notices", "handoff-secret"
_CARRIED_SECONDS = 60
_LONGEST_NOTICE = 300


@dataclass
class Visit:
    request: Request
    gateway: Gateway
    caller: Caller
    projects: list[Project]
    project: Project | None = None
    form: FormData = field(default_factory=FormData)
    """What was submitted. After a refusal, templates put it back into the fields."""
    refusal: HandoffError | None = None

    async def call(self, operation: Operation[Any, Replied], /, **arguments: Any) -> Replied:
        """In the page's project, unless `project_id` says otherwise."""
        here = {"project_id": self.project.project_id} if self.project else {}
        return await self.gateway.call(operation, self.caller, here | arguments)

    def may(self, scope: str) -> bool:
        return self.project is not None and self.caller.may(Scope(scope), self.project.role)

    def typed(self, name: str) -> str:
        """Browsers send line ends as CRLF."""
        value = self.form.get(name)
        return value.replace("\r\n", "\n") if isinstance(value, str) else ""

    def filled(self, *names: str) -> dict[str, Any]:
        """The form's fields that have a value."""
        return {name: value for name in names if (value := self.typed(name).strip())}

    def asked(self, *names: str) -> dict[str, Any]:
        """The query parameters that have a value."""
        return {name: value for name in names if (value := self.request.query_params.get(name, "").strip())}

    def url(self, *steps: object, project: str | None = None, **query: object) -> str:
        """Of a page in this project. Empty query values are left out."""
        project = project or (self.project.project_id if self.project else None)
        path = "/".join(quote(str(step), safe="") for step in ("ui", *(("p", project) if project else ()), *steps))
        given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, doseq=True)
        return f"{wire.root(self.gateway)}/{path}{'?' * bool(given)}{given}"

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
        """The gateway cannot show it again, so the browser carries it to the next page. A reload then posts nothing."""
        response = self.redirect(url, *notices)
        carried = {"for": [self.caller.subject, kind], "secret": secret}
        session.set_cookie(self.request, self.gateway, response, _SECRET, carried, _CARRIED_SECONDS)
        return response

    def page_with_secret(self, template: str, kind: str, **values: Any) -> Response:
        """The template's `made` is the secret of this kind, once, and otherwise none."""
        carried = session.read_cookie(self.request, self.gateway, _SECRET, _CARRIED_SECONDS)
        if not carried or carried["for"] != [self.caller.subject, kind]:
            return self.page(template, made=None, **values)
        response = self.page(template, made=carried["secret"], **values)
        session.set_cookie(self.request, self.gateway, response, _SECRET, None, 0)
        return response

    def refused(self, refusal: HandoffError) -> Self:
        return replace(self, refusal=refusal)
