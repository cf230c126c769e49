"""A2A's push notification configs, whatever the binding. Params and results are A2A 1.0's ProtoJSON."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from handoff.adapters.a2a.params import Id, Json, Kind, Params, read
from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import Caller
from handoff.gateway.base.destinations import check_url
from handoff.gateway.base.errors import InvalidInput, NotFound
from handoff.gateway.delivery.outbox.api import PUSH_DELETE, PUSH_LIST, PUSH_SET, PushConfig, Url


def _fits_a_header(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("this is sent in a header, so use printable ASCII only")
    return text


HeaderText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=8192), AfterValidator(_fits_a_header)]
Required = Annotated[Id, Field(min_length=1)]


class Authentication(Params):
    scheme: HeaderText | None = None
    credentials: HeaderText | None = None


class Config(Params):
    id: Id | None = None
    url: Url
    token: HeaderText | None = None
    authentication: Authentication | None = None


class AboutConfigs(Params):
    task_id: Required
    id: Id | None = None
    page_size: Annotated[int, Field(ge=0)] | None = None
    page_token: Id | None = None


class AboutConfig(AboutConfigs):
    id: Required


class Push:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    def check(self, config: Json) -> None:
        """Refuse a bad inline config before its handoff is made."""
        check_url(self._read(Config, config).url, self._gateway.settings)

    async def attach(
        self, config: Json, task_id: str, after_cursor: int | None, caller: Caller, *, legacy: bool = False
    ) -> Json:
        given = self._read(Config, config)
        destination = {"url": given.url, "token": given.token} | vars(given.authentication or Authentication())
        arguments = {"handoff_id": task_id, "config_id": given.id, "destination": destination}
        return _render(
            await self._gateway.call(PUSH_SET, caller, arguments | {"after": after_cursor, "legacy": legacy})
        )

    async def create(self, params: Json, caller: Caller, *, legacy: bool = False) -> Json:
        return await self.attach(params, self._read(AboutConfigs, params).task_id, None, caller, legacy=legacy)

    async def get(self, params: Json, caller: Caller) -> Json:
        """Return a push config. 0.3 lets the id be left out, which gives the task's first config."""
        asked = self._read(AboutConfigs, params)
        found = await self._gateway.call(
            PUSH_LIST, caller, {"handoff_id": asked.task_id, "config_id": asked.id or None}
        )
        if not found.items:
            raise NotFound("You have no such push config for that task. List the task's configs.")
        return _render(found.items[0])

    async def list(self, params: Json, caller: Caller) -> Json:
        asked = self._read(AboutConfigs, params)
        configs = (await self._gateway.call(PUSH_LIST, caller, {"handoff_id": asked.task_id})).items
        ids = [config.config_id for config in configs]
        if asked.page_token and asked.page_token not in ids:
            raise InvalidInput("pageToken: give the last page's nextPageToken, or none.", field="pageToken")
        start = ids.index(asked.page_token) if asked.page_token else 0
        end = start + (asked.page_size or len(ids))
        return {"configs": [_render(each) for each in configs[start:end]], "nextPageToken": next(iter(ids[end:]), "")}

    async def delete(self, params: Json, caller: Caller) -> Json:
        asked = self._read(AboutConfig, params)
        await self._gateway.call(PUSH_DELETE, caller, {"handoff_id": asked.task_id, "config_id": asked.id})
        return {}

    def _read(self, kind: type[Kind], params: Json) -> Kind:
        return read(kind, params, self._gateway.settings)


def _render(config: PushConfig) -> Json:
    destination = config.destination
    rendered: Json = {"id": config.config_id, "taskId": config.handoff_id, "url": destination.url}
    if destination.token:
        rendered["token"] = destination.token
    if destination.scheme:
        rendered["authentication"] = {"scheme": destination.scheme}
    return rendered
