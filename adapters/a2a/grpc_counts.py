"""Counts what a protobuf request holds from its bytes. Parsed, two bytes can take a hundred."""

from a2a.types import Part
from a2a.types.a2a_pb2 import DESCRIPTOR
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


class _Kind:
    """A descriptor as plain Python, which is much faster to read."""

    def __init__(self, descriptor: Descriptor) -> None:
        _KINDS[descriptor] = self
        self.is_part, self.is_wrapper = descriptor is Part.DESCRIPTOR, descriptor in _WRAPPERS
        self.is_value = descriptor is Value.DESCRIPTOR
        self.by_tag = {
            field.number << 3 | _SIZED: _KINDS.get(inner) or _Kind(inner)
            for field in descriptor.fields
            if (inner := field.message_type)
        }


_KINDS: dict[Descriptor, _Kind] = {}
_ROOTS = {each.input_type: _Kind(each.input_type) for each in DESCRIPTOR.services_by_name["A2AService"].methods}


def check_counts(content: bytes, descriptor: Descriptor, settings: Settings) -> None:
    """Refuse a request with too many parts, or whose JSON would hold too many values."""
    parts = values = fields = 0
    most_values, most_fields = settings.max_values, _FIELDS_FOR_A_VALUE * settings.max_values
    unseen = [(_ROOTS[descriptor], 0, len(content))]
    while unseen:
        kind, at, end = unseen.pop()
        while at < end:
            tag, at = (content[at], at + 1) if content[at] < 0x80 else _varint(content, at)
            inner = kind.by_tag.get(tag)
            if tag & 7 == _SIZED:
                size, at = (content[at], at + 1) if at < end and content[at] < 0x80 else _varint(content, at)
                if inner and size:
                    unseen.append((inner, at, at + size if at + size < end else end))
                at += size
            else:
                at = _varint(content, at)[1] if tag & 7 == _VARINT else at + _FIXED_BYTES.get(tag & 7, 0)
            if inner and inner.is_part:
                check_part_count(parts := parts + 1, "message.parts", settings)
            fields += 1
            if not kind.is_wrapper or (inner and inner.is_value):
                values += 1
            if values > most_values or fields > most_fields:
                raise too_many_values(most_values)


def not_protobuf() -> InvalidInput:
    return InvalidInput("The request is not the protobuf message of this method. Use A2A 1.0's definitions.")


def _varint(content: bytes, at: int) -> tuple[int, int]:
    """Return the number that starts here, and where it ends."""
    number = 0
    for index, byte in enumerate(content[at : at + 10]):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, at + index + 1
    raise not_protobuf()
