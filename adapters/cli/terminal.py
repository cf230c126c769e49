"""All printing and asking. What users wrote is shown as text, whatever it holds and whatever the locale."""

import errno
import io
import os
import re
import sys
from typing import Any, TextIO

from handoff.gateway.base.errors import HandoffError, Unavailable

# Terminal controls, bidi overrides, invisible characters and lone surrogates. Joiners stay: Persian and emoji use them.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2060-\u206f\ud800-\udfff\U000e0000-\U000e007f]"


class NotConfirmed(HandoffError):
    code = "not_confirmed"


def set_up_streams() -> None:
    """Set the encoding of output. Files and pipes get UTF-8, which is what Handoff reads. A terminal gets what it can
    show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def is_terminal(*streams: TextIO | None) -> bool:
    return all(stream is not None and stream.isatty() for stream in streams)


def can_ask() -> bool:
    return is_terminal(sys.stdin, sys.stderr)


def ask(prompt: str) -> str:
    _write(sys.stderr, harmless(prompt))
    return sys.stdin.buffer.readline().decode(errors="replace").strip()


def agrees(question: str) -> bool:
    return ask(f"{question} [y/N] ").lower() in ("y", "yes")


def confirm(question: str) -> None:
    if not agrees(question):
        raise NotConfirmed("Nothing was changed.")


def say(text: str) -> None:
    """The command's output."""
    if text:
        _write(sys.stdout, harmless(text).removesuffix("\n") + "\n")


def say_more(text: str) -> None:
    """A piece of the command's output, which may end in the middle of a line."""
    _write(sys.stdout, harmless(text))


def tell(text: str) -> None:
    """Print to standard error. Notices, advice and errors, which stay out of a pipe."""
    _write(sys.stderr, harmless(text) + "\n")


def say_json(value: Any) -> None:
    _write(sys.stdout, as_json(value, sys.stdout) + "\n")


def say_bytes(content: bytes) -> None:
    """A file, unchanged unless a terminal would act on it."""
    if is_terminal(sys.stdout):
        say(content.decode(errors="replace"))
    else:
        _write(sys.stdout, content)


def as_json(value: Any, stream: TextIO | None) -> str:
    """Return a value as JSON, safe to print, and still the same value when parsed."""
    import json

    text = json.dumps(value, indent=2, ensure_ascii=stream is None or stream.encoding.lower() != "utf-8")
    return re.sub(_UNSAFE, lambda found: json.dumps(found[0])[1:-1], text)


def harmless(text: str) -> str:
    return re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def _write(stream: TextIO | None, content: str | bytes) -> None:
    if stream is None:
        return
    try:
        if isinstance(content, bytes):
            stream.buffer.write(content)
        else:
            stream.write(content)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Or Python would fail again as it exits.
        reader_left = error.errno in (errno.EPIPE, errno.EINVAL)  # Windows says the second.
        if not reader_left and stream is sys.stdout:
            raise Unavailable(f"The command ran, but its output could not be written: {error.strerror}.") from None
