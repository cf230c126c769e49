"""Reads the controls of our own markup, so that no form has to declare its fields a second time."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

from markupsafe import Markup, escape
from starlette.datastructures import FormData

_HIDDEN = re.compile(r'(<input type="hidden" name="([^"]+)" value=")[^"]*"')
_NOT_TEXT = ("hidden", "password", "checkbox", "radio", "select", "button")


@dataclass
class Control:
    name: str
    kind: str
    id: str | None
    label: str | None
    is_posted: bool
    """It is in the form that was just sent."""

    @property
    def is_text(self) -> bool:
        return self.kind not in _NOT_TEXT


def controls_in(html: str) -> list[Control]:
    reader = _Reader()
    reader.feed(html)
    for control in reader.controls:
        control.label = control.label or " ".join(reader.labels.get(control.id, "").split()) or None
    return reader.controls


def with_hidden_values(html: Markup, form: FormData) -> Markup:
    """Put back the hidden values that a form was sent with."""

    def sent(found: re.Match[str]) -> str:
        values = form.getlist(found[2])
        return f'{found[1]}{escape(values[0])}"' if len(values) == 1 else found[0]

    return Markup(_HIDDEN.sub(sent, str(html)))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.controls: list[Control] = []
        self.labels: dict[str | None, str] = {}
        self._label_for: str | None = None
        self._is_posted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "form":
            self._is_posted = "data-returned" in given
        elif tag == "label":
            self._label_for = given.get("for")
        elif tag in ("input", "textarea", "select", "button") and (name := given.get("name")):
            kind = given.get("type") or "text" if tag == "input" else tag
            self.controls.append(Control(name, kind, given.get("id"), given.get("aria-label"), self._is_posted))

    def handle_endtag(self, tag: str) -> None:
        if tag == "label":
            self._label_for = None
        elif tag == "form":
            self._is_posted = False

    def handle_data(self, data: str) -> None:
        if self._label_for:
            self.labels[self._label_for] = self.labels.get(self._label_for, "") + data
