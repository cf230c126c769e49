"""From a file's bytes to packet fields: decode them, then tell JSON from Markdown."""

import json
import re
from typing import Any

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.json_input import parse_json

# Bell, backspace and escape are let through: they come with pasted terminal output.
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_JSON_START = re.compile(
    r"""(?:\s|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/)*+
    (?: \{\s*+(?:["'“‘}]|/[/*]|\w++\s*+:|\Z)
      | \[\s*+(?:\{|"[^"\n]*+"\s*+,|(?:"[^"\n]*+"|[\d,\s]*+)\s*+\]\s*+\Z) )""",
    re.VERBOSE,
)
_FENCE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)[ \t]*+([\w-]*+)[ \t]*+$", re.MULTILINE)
_BARE_OBJECT = re.compile(r"^\{", re.MULTILINE)
_PACKET_KEY = re.compile(r"""[{,]\s*+["'“‘]?(?:goal|summary|next_steps)["'”’]?\s*+:""")
_STRUCTURE = re.compile(r"^ {0,3}(?:#{1,6} |[-*+] |\d{1,3}[.)] |={3})", re.MULTILINE)
_SLIP = re.compile(r""""(?:[^"\\\n]|\\.)*+"?|(?P<comment>/[/*])|(?P<comma>,\s*+[}\]])""")
_LONGEST_CHAT = 600


def decode(data: bytes) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file, with no byte-order mark and with LF line ends."""
    encoding = json.detect_encoding(data)
    try:
        text = _normalize(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = _normalize(error.object[: error.start].decode(error.encoding, "replace")).count("\n") + 1
        raise InvalidInput(
            f"Line {line} is not {error.encoding.upper()} text (byte 0x{error.object[error.start]:02X}), and "
            "another encoding could only be guessed. Save the file as UTF-8, as JSON or Markdown.",
            line=line,
        ) from None
    # A few come with pasted terminal output, and `copy` on Windows appends one. Many, or a NUL, mean a binary.
    cleaned, strays = _CONTROL.subn("", text)
    is_binary = "\0" in text or strays > max(2, len(text) // 50) or not cleaned.strip()
    if is_binary and (control := _CONTROL.search(text)):
        line = text.count("\n", 0, control.start()) + 1
        raise InvalidInput(
            f"Line {line} holds the control byte 0x{ord(control[0]):02X}, so this is not a text file. "
            "Remove such bytes, or save the file as UTF-8, as JSON or Markdown.",
            line=line,
        )
    return cleaned


def read_packet(text: str, *, new: bool = False, has_goal: bool = False) -> dict[str, Any]:
    """The packet fields in a JSON, YAML or Markdown text. For a `new` handoff, JSON may have another tool's schema."""
    from handoff.adapters.markdown.packets.export import MARK, lift_changes
    from handoff.gateway.handoffs import changes

    text, attached = lift_changes(_normalize(text))
    fields = _read_fields(text, new=new, has_goal=has_goal)
    if not new:
        return fields
    if text.lstrip().startswith(MARK) and fields.get("citations"):
        fields["from_export"] = True
    if attached:
        fields["message"] = changes.as_message(attached)
    return fields


def _read_fields(text: str, *, new: bool, has_goal: bool) -> dict[str, Any]:
    if not text.strip():
        raise InvalidInput('The input is empty. Give a HANDOFF.md, a line of text, or JSON such as {"goal": "..."}.')
    source = _json_in(text)
    if source is None:
        # JSON need not wait for the parser to load.
        from handoff.adapters.markdown.packets.importing import from_markdown

        return from_markdown(text)
    try:
        packet = parse_json(source)
    except InvalidInput as broken:
        raise _slip_of_the_hand(source, broken.details.get("line")) or broken from None
    if not isinstance(packet, dict):
        raise InvalidInput('A handoff in JSON is one object, such as {"goal": "..."}, not a list or a single value.')
    if new:
        from handoff.adapters.markdown.packets.foreign import as_packet

        return as_packet(packet, has_goal=has_goal)
    return packet


def _slip_of_the_hand(source: str, line: int | None) -> InvalidInput | None:
    """The parser says what it expected. For the two commonest slips in an edited file, say what to remove."""
    for found in _SLIP.finditer(source):
        if found.lastgroup:
            first, last = (source.count("\n", 0, position) + 1 for position in found.span())
            if line is None or not first <= line <= last:
                return None
            what = "a comment" if found.lastgroup == "comment" else "a comma after the last item"
            return InvalidInput(
                f"The JSON is broken at line {first}: JSON does not allow {what}. Remove it.", line=first
            )
    return None


def _normalize(text: str) -> str:
    # Joined files carry a mark at the start of each part.
    return re.sub(r"(?m)^\ufeff+", "", text.replace("\r\n", "\n").replace("\r", "\n"))


def _json_in(text: str) -> str | None:
    """The part that is meant as JSON, left on its own lines so that an error names the line in the file."""
    if _JSON_START.match(text):
        return text
    fences = list(_FENCE.finditer(text))
    if len(fences) in (1, 2):
        start, end = fences[0].end(), fences[1].start() if fences[1:] else len(text)
        before, after = text[: fences[0].start()], text[fences[1].end() :] if fences[1:] else ""
        if fences[0][1].lower() != "json" and not _JSON_START.match(text, start):
            return None
    elif not fences and (brace := _BARE_OBJECT.search(text)) and _JSON_START.match(text, brace.start()):
        start, closing = brace.start(), text.rfind("}") + 1
        end = closing if closing > start else len(text)
        before, after = text[:start], text[end:]
    else:
        return None
    # A document, or a request that quotes some other JSON, is not a packet with a greeting around it.
    chat = f"{before}\n{after}".strip()
    if chat and (len(chat) > _LONGEST_CHAT or _STRUCTURE.search(chat) or not _PACKET_KEY.search(text, start, end)):
        return None
    return "\n" * text.count("\n", 0, start) + text[start:end]
