"""Counts what a protobuf request holds from its bytes. Parsed, two bytes can take a hundred."""

from a2a.types import Part
from google.protobuf.descriptor import Descriptor
from google.protobuf.struct_pb2 import ListValue, Struct, Value

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.json_input import too_many_values
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.parts import check_part_count

_VARINT, _SIZED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}
_FIELDS_FOR_A_VALUE = 4  # In a map: the entry, its key, the value and its content.
_WRAPPERS = {Struct.DESCRIPTOR, *Struct.DESCRIPTOR.nested_types, ListValue.DESCRIPTOR, Value.DESCRIPTOR}


def check_counts(content: bytes, kind: Descriptor, settings: Settings) -> None:
    """Refuse a request with too many parts, or whose JSON would hold too many values."""
    parts = values = fields = 0
    unseen = [(kind, 0, len(content))]
    while unseen:
        kind, at, end = unseen.pop()
        known, is_wrapper = kind.fields_by_number, kind in _WRAPPERS
        while at < end:
            tag, at = _varint(content, at)
            inner = None
            if tag & 7 == _SIZED:
                size, at = _varint(content, at)
                if inner := getattr(known.get(tag >> 3), "message_type", None):
                    unseen.append((inner, at, min(at + size, end)))
                at += size
            else:
                at = _varint(content, at)[1] if tag & 7 == _VARINT else at + _FIXED_BYTES.get(tag & 7, 0)
            if inner is Part.DESCRIPTOR:
                check_part_count(parts := parts + 1, "message.parts", settings)
            fields, values = fields + 1, values + (not is_wrapper or inner is Value.DESCRIPTOR)
            if values > settings.max_values or fields > _FIELDS_FOR_A_VALUE * settings.max_values:
                raise too_many_values(settings.max_values)


def not_protobuf() -> InvalidInput:
    return InvalidInput("The request is not the protobuf message of this method. Use A2A 1.0's definitions.")


def _varint(content: bytes, at: int) -> tuple[int, int]:
    """Return the number that starts here, and where it ends."""
    if at < len(content) and content[at] < 0x80:
        return content[at], at + 1
    number = 0
    for index, byte in enumerate(content[at : at + 10]):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, at + index + 1
    raise not_protobuf()
