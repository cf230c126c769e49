"""Sections that are marked by tags, such as `<next_action>`, rewritten with headings."""

import re

from handoff.adapters.markdown.headings import key_as_heading, topic_of

_OPENING = re.compile(r"[ \t]*+<([A-Za-z][\w-]{0,60}+)>")
_CLOSING = re.compile(r"</([A-Za-z][\w-]{0,60}+)>")
_FENCE = re.compile(r"[ \t]*+(?:```|~~~)[^`]*+$")
_HEADING = re.compile(r"#{1,6}(?= )")
_HTML = re.compile(r"[abipsu]|h\d|t[dhr]|[ou]l|li|div|span|details|table|thead|tbody|pre|code|em|strong|sub|sup|kbd")


def with_headings(text: str) -> str:
    names = {name for name in _CLOSING.findall(text) if not _HTML.fullmatch(name)}
    if "</details>" in text:
        names.discard("summary")
    if not any(topic_of(key_as_heading(name)) for name in names):
        return text
    lines: list[str] = []
    inside: list[str] = []
    fenced = False
    for line in text.split("\n"):
        fenced ^= bool(_FENCE.match(line))
        if fenced:
            lines.append(line)
            continue
        rest = line
        if (tag := _OPENING.match(line)) and tag[1] in names:
            inside.append(tag[1])
            # The tag holds the writer's train of thought, where the heading "Context" says what the work is.
            title = "Further context" if tag[1] == "context" else key_as_heading(tag[1])
            lines += ["", f"{'#' * min(len(inside) + 1, 6)} {title}", ""]
            rest = line[tag.end() :].strip()
        elif inside and (heading := _HEADING.match(line)):
            rest = "#" * min(len(inside) + max(heading.end(), 2), 6) + line[heading.end() :]
        if inside and rest.rstrip().endswith(closing := f"</{inside[-1]}>"):
            inside.pop()
            rest = rest.rstrip().removesuffix(closing) + "\n"
        lines.append(rest)
    return "\n".join(lines)
