"""Calling a remote agent over JSON-RPC or HTTP+JSON, in A2A 1.0 or 0.3.

The SDK's client is not used: it rounds large integers, refuses a whole reply for one near miss, and hides the headers.
"""

import json
import re
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit
from uuid import uuid4

import httpx
from a2a.utils.errors import A2A_REASON_TO_ERROR, JSON_RPC_ERROR_CODE_MAP, InternalError, TaskNotFoundError

from handoff.adapters.a2a import legacy, normalize
from handoff.adapters.a2a.context import EXTENSION_HEADERS, extensions_in
from handoff.adapters.a2a.params import Json
from handoff.adapters.outbound.delivery.credentials import Credentials
from handoff.adapters.outbound.delivery.errors import DeliveryError, NoToken, Refusal
from handoff.gateway.base.errors import TooLarge
from handoff.gateway.base.json_input import check_values_in_text
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.base.settings import Settings

BINDINGS = ("JSONRPC", "HTTP+JSON")

_NOT_TAKEN = (404, 405, 408, 429, 503)
_PERHAPS_TAKEN = (502, 504)
_EVENT_END = re.compile(rb"\r\n\r\n|\n\n|\r\r")
_LEGACY_NAMES = {current: old for old, current in legacy.METHODS.items()}
_REST = {
    "SendMessage": ("POST", "/message:send"),
    "SendStreamingMessage": ("POST", "/message:stream"),
    "GetTask": ("GET", "/tasks/{id}"),
    "ListTasks": ("GET", "/tasks"),
    "CancelTask": ("POST", "/tasks/{id}:cancel"),
    "SubscribeToTask": ("POST", "/tasks/{id}:subscribe"),
}
_STREAMS = ("SendStreamingMessage", "SubscribeToTask")


class Replies(NamedTuple):
    """What came in one read from the network."""

    events: list[Json]
    size: int
    extensions: list[str]


class AgentClient:
    def __init__(self, http: httpx.AsyncClient, credentials: Credentials, card: Json, settings: Settings) -> None:
        usable = [each for each in card["supportedInterfaces"] if each["protocolBinding"] in BINDINGS]
        alike = [each for each in usable if each["protocolBinding"] == usable[0]["protocolBinding"]]
        interface = min(alike, key=_is_legacy)
        self._http, self._settings, self._credentials = http, settings, credentials
        self._url, self._tenant = interface["url"], interface.get("tenant")
        self._is_rest, self._is_legacy = interface["protocolBinding"] != "JSONRPC", _is_legacy(interface)
        modes = [
            *card.get("defaultInputModes", ()),
            *(mode for skill in card.get("skills", ()) for mode in skill.get("inputModes", ())),
        ]
        self.takes_only_text = bool(modes) and all(mode.startswith("text") for mode in modes)
        self.streams = bool(card.get("capabilities", {}).get("streaming"))
        self.subscribes = self.streams and not self._is_legacy
        """A 0.3 subscription need not say where it begins, and the Python SDK stores its events a second time."""
        self.trace_headers: dict[str, str] = {}
        self.passed_headers: dict[str, str] = {}
        """Those of the sender's last request."""

    @property
    def endpoint(self) -> str:
        """Name the endpoint for people. Its query and any password are left out, as they may be keys."""
        url = urlsplit(self._url)
        return redact_text(f"Its endpoint {url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}")[:300]

    def send(self, params: Json, *, stream: bool) -> AsyncGenerator[Replies]:
        method = "SendStreamingMessage" if stream else "SendMessage"
        return self._call(method, params, normalize.event, self._settings.reply_timeout)

    def subscribe(self, task_id: str) -> AsyncGenerator[Replies]:
        return self._call("SubscribeToTask", {"id": task_id}, normalize.event, self._settings.reply_timeout)

    async def get(self, task_id: str) -> Json:
        return await self._one("GetTask", {"id": task_id}, _task)

    async def cancel(self, task_id: str, params: Json) -> Json:
        return await self._one("CancelTask", params | {"id": task_id}, _task)

    async def find(self, message: Json) -> Json | None:
        """Return the task that has this message in its history, if the agent can tell."""
        try:
            if task_id := message.get("taskId"):
                tasks = [await self.get(task_id)]
            elif self._is_legacy:  # 0.3 has no list of tasks.
                return None
            else:
                asked = {"pageSize": 100} | ({"contextId": message["contextId"]} if "contextId" in message else {})
                tasks = (await self._one("ListTasks", asked, _tasks))["tasks"]
        except NoToken:  # It was not asked, so it may well have the message.
            raise
        except (Refusal, DeliveryError, httpx.TimeoutException):
            return None
        for task in tasks:
            if any(said["messageId"] == message["messageId"] for said in task.get("history", ())):
                return task if task_id else await self.get(task["id"])
        return None

    async def _one(self, method: str, params: Json, read: Callable[[Any], Json]) -> Json:
        async with aclosing(self._call(method, params, read, self._settings.outbound_timeout)) as replies:
            found = [event async for each in replies for event in each.events]
        if not found:
            raise DeliveryError("faulty", f"{self.endpoint} answered {method} with nothing.")
        return found[0]

    async def _call(
        self, method: str, params: Json, read: Callable[[Any], Json], seconds: float
    ) -> AsyncGenerator[Replies]:
        request = await self._request(method, params, seconds)
        response = await self._http.send(request, stream=True)
        if response.status_code == 401:
            await response.aclose()
            if not await self._credentials.renew(request.headers):
                raise self._credentials.refusal(401)
            response = await self._http.send(await self._request(method, params, seconds), stream=True)
        try:
            extensions = extensions_in(value for name in EXTENSION_HEADERS for value in response.headers.get_list(name))
            if not (response.is_success and "event-stream" in response.headers.get("content-type", "")):
                body = await response.aread()
                self._check_status(response.status_code, body)
                yield Replies([self._read(method, body, read)], len(body), extensions)
                return
            buffer = bytearray()
            async for chunk in response.aiter_bytes():
                start = max(len(buffer) - 3, 0)
                buffer += chunk
                if not _EVENT_END.search(buffer, start):
                    continue
                *frames, rest = _EVENT_END.split(buffer)
                size, buffer, events = len(buffer) - len(rest), bytearray(rest), []
                try:
                    for data in filter(None, map(_data_of, frames)):
                        events.append(self._read(method, data, read))
                finally:  # What came before a fault still counts.
                    if events:
                        yield Replies(events, size, extensions)
            if data := _data_of(bytes(buffer)):
                yield Replies([self._read(method, data, read)], len(data), extensions)
        finally:
            await response.aclose()

    async def _request(self, method: str, params: Json, seconds: float) -> httpx.Request:
        headers = self.trace_headers | self.passed_headers | {"A2A-Version": "0.3" if self._is_legacy else "1.0"}
        headers["Accept"] = "text/event-stream" if method in _STREAMS else "application/json"
        if self._is_legacy and (extensions := headers.get(EXTENSION_HEADERS[0])):
            headers[EXTENSION_HEADERS[1]] = extensions
        verb, url, query, body = "POST", self._url, None, None
        if self._is_rest:
            verb, path = _REST[method]
            prefix = "/v1" if self._is_legacy else f"/{quote(self._tenant, safe='')}" if self._tenant else ""
            base, mark, own_query = self._url.partition("?")
            url = base.rstrip("/") + prefix + path.format(id=quote(params.get("id", ""), safe="")) + mark + own_query
            fields = {name: value for name, value in params.items() if name != "id"}
            if verb == "GET":
                query = fields or None
            else:
                body = _legacy_rest().request(fields) if self._is_legacy else fields
        else:
            name = _LEGACY_NAMES[method] if self._is_legacy else method
            params = legacy.downgrade_params(params) if self._is_legacy else params
            params = params | {"tenant": self._tenant} if self._tenant and not self._is_legacy else params
            body = {"jsonrpc": "2.0", "id": uuid4().hex, "method": name, "params": params}
        if body is not None:
            headers["Content-Type"] = "application/json"
        return self._http.build_request(
            verb,
            httpx.URL(url).copy_merge_params(query) if query else url,
            content=None if body is None else json.dumps(body, separators=(",", ":")),
            headers=headers | await self._credentials.headers(),
            timeout=httpx.Timeout(self._settings.outbound_timeout, read=seconds),
        )

    def _check_status(self, status: int, body: bytes) -> None:
        if status < 300:
            return
        if status in (401, 403):
            raise self._credentials.refusal(status)
        try:
            refusal = self._refusal_in(self._parse(body), status)
        except ValueError:
            refusal = None
        if refusal and status not in (408, 429, 503, *_PERHAPS_TAKEN):
            raise refusal
        reason = f"{self.endpoint} answered with HTTP {status}."
        if status in (*_NOT_TAKEN, *_PERHAPS_TAKEN):
            raise DeliveryError("away", reason, unsure=status in _PERHAPS_TAKEN, is_up=status == 429)
        raise Nonsense(reason)

    def _read(self, method: str, data: bytes, read: Callable[[Any], Json]) -> Json:
        try:
            given = self._parse(data)
            if refusal := self._refusal_in(given, 200):
                raise refusal
            if not self._is_rest:
                given = given.get("result") if isinstance(given, dict) else None
            elif self._is_legacy:
                given = _legacy_rest().reply(method, given)
            return read(given)
        except normalize.Malformed as fault:
            raise Nonsense(f"{self.endpoint} answered {method} with what is not valid A2A: {fault}.") from None
        except (ValueError, RecursionError):
            raise Nonsense(f"{self.endpoint} answered {method} with what is not valid A2A: it is not JSON.") from None

    def _parse(self, data: bytes) -> Any:
        text = data.decode("utf-8-sig", "replace")
        try:
            check_values_in_text(text, most := 2 * self._settings.max_values)  # A task repeats what it was sent.
        except TooLarge:
            reason = f"Its reply holds more than {most:,} values (see max_values). It should send large data as a file."
            raise DeliveryError("final", reason, blames_agent=False) from None
        given = json.loads(text)
        if "\\ud" in text or "\\uD" in text:  # Half of a surrogate pair cannot be stored or sent on.
            given = json.loads(json.dumps(given, ensure_ascii=False).encode(errors="replace"))
        repeated = [secret for secret in self._credentials.secrets if secret in text]
        return without(given, dict.fromkeys(repeated, "[credential]")) if repeated else given

    def _refusal_in(self, given: Any, status: int) -> Refusal | None:
        if not isinstance(given, dict):
            return None
        if self._is_rest and self._is_legacy and status >= 400 and isinstance(given.get("message"), str):
            return Refusal(
                JSON_RPC_ERROR_CODE_MAP[TaskNotFoundError if status == 404 else InternalError], given["message"]
            )
        if not isinstance(error := given.get("error"), dict):
            return None
        details = error.get("details" if self._is_rest else "data")
        info: Json = next((each for each in details if _is_error_info(each)), {}) if isinstance(details, list) else {}
        code = error.get("code")
        if self._is_rest:
            if not info and status in _NOT_TAKEN:
                return None
            code = JSON_RPC_ERROR_CODE_MAP[A2A_REASON_TO_ERROR.get(info.get("reason", ""), InternalError)]
        metadata = info.get("metadata")
        data = {name: str(value) for name, value in metadata.items()} if isinstance(metadata, dict) else None
        known = code if isinstance(code, int) else JSON_RPC_ERROR_CODE_MAP[InternalError]
        return Refusal(known, str(error.get("message") or ""), data)


class Nonsense(DeliveryError):
    """The agent answered, but not in A2A. It has the request, so that is never sent again."""

    def __init__(self, reason: str) -> None:
        super().__init__("faulty", reason)


def without(value: Any, replacements: Mapping[str, str], *, is_payload: bool = False) -> Any:
    """Return a copy of A2A JSON with each text replaced in its strings, and in the keys of its data and metadata."""
    if isinstance(value, dict):
        return {
            without(name, replacements) if is_payload else name: item
            if name == "raw" and not is_payload
            else without(item, replacements, is_payload=is_payload or name in ("data", "metadata"))
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [without(item, replacements, is_payload=is_payload) for item in value]
    for text, replacement in replacements.items() if isinstance(value, str) else ():
        value = value.replace(text, replacement)
    return value


def _is_legacy(interface: Json) -> bool:
    return str(interface.get("protocolVersion", "1.0")).startswith("0.")


def _is_error_info(detail: Any) -> bool:
    return isinstance(detail, dict) and isinstance(detail.get("reason"), str)


def _data_of(frame: bytes) -> bytes:
    lines = (line[5:] for line in frame.splitlines() if line.startswith(b"data:"))
    return b"" if (data := b"\n".join(lines).strip()) == b"[DONE]" else data


def _task(given: Any) -> Json:
    wrapped = isinstance(given, dict) and "id" not in given and "task" in given
    task: Json = normalize.event(given if wrapped else {"task": given})["task"]
    return task


def _tasks(given: Any) -> Json:
    listed = given.get("tasks") if isinstance(given, dict) else None
    return {"tasks": [_task(task) for task in listed] if isinstance(listed, list) else []}


def _legacy_rest() -> Any:
    from handoff.adapters.outbound.delivery import legacy_rest  # Few agents need the SDK's 0.3 types.

    return legacy_rest
