import subprocess
import sys

import pytest

from handoff.adapters.markdown.packets.reading import decode, read_packet
from handoff.gateway.base.errors import InvalidInput

TEXTS = ["# Café\n\nFix the 🔑 login\n", "# 交接\n修复一个登录超时问题\n", "Починить вход\n", '{"goal":"x"}']


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_every_unicode_file_reads_like_clean_utf8(text, encoding):
    for mark in ("", "\ufeff"):
        for line_end in ("\n", "\r\n", "\r"):
            data = (mark + text.replace("\n", line_end)).encode(encoding)
            if mark or text[0].isascii() or encoding == "utf-8":
                assert decode(data) == text
                continue
            try:  # With no mark, only an ASCII start shows the encoding.
                assert decode(data) == text
            except InvalidInput as refusal:
                assert "as UTF-8" in refusal.message


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ("# Menu\r\n\r\nCafé".encode("cp1252"), 3),
        (b"one\rtwo\0\0\1 and more\n", 2),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 1),
        ("one\ntwo".encode("utf-16")[:-1], 2),
        (b"\0" * 64, 1),
    ],
)
def test_bytes_that_are_not_text_are_refused_with_the_line_and_the_fix(data, line):
    with pytest.raises(InvalidInput, match=rf"^Line {line} .* as UTF-8"):
        decode(data)


@pytest.mark.parametrize("stray", ["\x18", "\x01\x1b[32m\x02", "\x1b(B\x1b[m\x0f\x1b[K"])
def test_a_stray_control_byte_changes_nothing(stray):
    text = "# Lumen\n%s## Next steps\n- Crop\n"
    assert read_packet(decode((text % stray).encode())) == read_packet(text % "")


@pytest.mark.parametrize(
    "wrapping",
    [
        "%s",
        "\ufeff\n %s\r\n",
        "```json\n%s\n```",
        "~~~\n%s\n~~~\n",
        "```json\n%s",
        "Here:\n```json\n%s\n```\nEnjoy!",
        "Sure:\n%s",
    ],
)
def test_json_is_returned_as_parsed(wrapping):
    assert read_packet(wrapping % '{"goal": "Ship", "odd": [1]}') == {"goal": "Ship", "odd": [1]}


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('{"goal": "Ship"\n "summary": "x"}', "line 2, column 2"),
        ("{'goal': 'Ship'}", "line 1, column 2"),
        ("{goal: 1}", "line 1, column 2"),
        ('// mine\n{"goal": "Ship"}', "line 1:"),
        ('Here it is:\n\n```json\n{"goal": Ship}\n```', "line 4, column 10"),
        ('[{"goal": ', "line 1, column 11"),
    ],
)
def test_broken_json_is_never_imported_as_markdown(text, place):
    with pytest.raises(InvalidInput, match=place):
        read_packet(text)


@pytest.mark.parametrize(
    ("text", "message"), [("", "empty"), ("\ufeff \n", "empty"), ('[{"goal": "x"}]', "one object")]
)
def test_input_that_holds_no_packet_says_so(text, message):
    with pytest.raises(InvalidInput, match=message):
        read_packet(text)


@pytest.mark.parametrize(
    "text", ["Fix it", "[x] marks the bug", "[The spec](spec.md) is wrong", "{name} is unset", "42"]
)
def test_other_text_is_markdown(text):
    assert read_packet(text) == {"goal": text}


def test_json_that_a_text_only_quotes_is_not_the_packet():
    sample = '```json\n{"port": 1}\n```'
    assert read_packet(f"Change the config to this\n\n{sample}") == {
        "goal": "Change the config to this",
        "summary": sample,
    }
    assert read_packet('# Document the new format\n```json\n{"goal": "x"}\n```')["goal"] == "Document the new format"


def test_reading_json_does_not_load_the_markdown_parser():
    script = "from handoff.adapters.markdown.packets.reading import read_packet; import sys; read_packet('{}')"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'markdown_it' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"goal": "see http://a, }",\n}', "line 2: JSON does not allow a comma after the last item"),
        ('// saved by hand\n{"goal": "Ship"}', "line 1: JSON does not allow a comment"),
        ('{"goal" "Ship",\n"next": ["Tag",]}', "line 1, column 9"),
    ],
)
def test_a_slip_in_an_edited_file_is_named(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_packet(text)
