"""Whatever a file holds, it gives a valid packet or an error that the user can act on."""

import json
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.adapters.markdown import items
from handoff.adapters.markdown.packets.reading import decode, read_packet
from handoff.gateway.base.errors import InvalidInput, TooLarge
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.validation import validate_and_redact
from handoff.gateway.handoffs.api import CreateRequest

SEEDED = settings(derandomize=True, max_examples=120, deadline=None, database=None)
SETTINGS = Settings(home=Path("unused"))

INNER_NAMES = [
    "text",
    "path",
    "file",
    "ref",
    "url",
    "kind",
    "cmd",
    "result",
    "why",
    "trust",
    "parts",
    "raw",
    "data",
    "",
]
NAMES = [*CreateRequest.model_fields, *CreateRequest.aliases, "packet", "verified", "nextSteps", *INNER_NAMES]
LEAVES = [None, True, -1, 2**64, 1e300, "", " ", "a", "done", "[", "{}", '["a"]', '{"text": 1}', "\x00", "\udc00", "é"]
VALUES = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(INNER_NAMES), inner, max_size=3),
    max_leaves=5,
)
PIECES = [b'{"goal": "G"', b"{", b"}", b"[", b"]", b",", b'"', b"\\", b"//", b"/*", b"```json\n", b"```", b"# ", b"a"]
PIECES += [
    b"\n",
    b"\r",
    b" ",
    b"\x00",
    b"\x1a",
    b"\xff\xfe",
    b"\xfe\xff",
    b"\xef\xbb\xbf",
    b"\xc3",
    b"\xd8",
    b"\xc3\xa9",
]


@SEEDED
@given(st.dictionaries(st.sampled_from(NAMES), VALUES, min_size=1, max_size=2))
def test_an_admitted_packet_is_admitted_again_unchanged(fields):
    try:
        first = validate_and_redact(CreateRequest, read_packet(json.dumps({"goal": "G"} | fields)), SETTINGS)
    except (InvalidInput, TooLarge):
        return
    # A client admits a request before the gateway does.
    assert validate_and_redact(CreateRequest, first.arguments, SETTINGS).request == first.request


@SEEDED
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join))
def test_any_bytes_give_fields_or_a_refusal(data):
    with suppress(InvalidInput):
        assert isinstance(read_packet(decode(data)), dict)


def test_a_long_lead_is_not_read_again_for_each_item_below_it():
    lead = f"**{'word ' * 200}end**"
    with patch.object(items, "introduces", wraps=items.introduces) as asked:
        packet = read_packet(f"## Next steps\n{lead}\n" + "- Step\n" * 300)
    assert len(packet["next_steps"]) == 300
    assert sum(call.args[0].source == lead for call in asked.call_args_list) == 1
