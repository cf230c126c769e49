"""A2A 0.3's HTTP+JSON bodies, which follow a protobuf schema of their own, to and from 1.0's."""

from typing import Any

from a2a import types
from a2a.compat.v0_3 import a2a_v0_3_pb2 as old
from a2a.compat.v0_3 import conversions
from a2a.compat.v0_3.proto_utils import FromProto, ToProto
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError

from handoff.adapters.a2a.normalize import Malformed
from handoff.adapters.a2a.params import Json, whole_numbers


def request(params: Json) -> Json:
    if "message" not in params:
        return {}
    given = conversions.to_compat_send_message_request(ParseDict(params, types.SendMessageRequest()), 0).params
    sent = old.SendMessageRequest(
        request=ToProto.message(given.message),
        configuration=ToProto.message_send_configuration(given.configuration),
        metadata=ToProto.metadata(given.metadata),
    )
    body: Json = whole_numbers(MessageToDict(sent))
    return body


def reply(method: str, given: Any) -> Any:
    """Return a reply or a stream's event in the JSON of 0.3's JSON-RPC."""
    try:
        whole = {"task": given} if method in ("GetTask", "CancelTask") else given
        event = FromProto.stream_response(ParseDict(whole, old.StreamResponse(), ignore_unknown_fields=True))
    except (ParseError, TypeError, ValueError):
        raise Malformed("result", "is not a task, a message or an update to a task") from None
    return event.model_dump(mode="json", by_alias=True, exclude_none=True)
