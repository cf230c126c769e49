"""JSON and YAML in another tool's schema. Keys become headings, so they are read by the same words as Markdown."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from handoff.adapters.markdown.headings import is_status_word, key_as_heading, named_topic, subject_of, topic_of
from handoff.adapters.markdown.items import says_done

_KEY = re.compile(r"^([a-z_][\w-]*+):(?=[ \t\n]|\Z)", re.MULTILINE)
_NOT_YAML = re.compile(r"^(?![a-z_][\w-]*+:(?:[ \t\n]|\Z)|[\s#\]}]|- |---[ \t]*+$|\.\.\.$|\Z)", re.MULTILINE)
_NESTED = re.compile(r"^(?:[ \t]*+- |[ \t]++[\w-]++:|[\w-]++: ++[\[|>])", re.MULTILINE)
_COMMENT = re.compile(r"^#++(.*)\n?", re.MULTILINE)
_FENCED = re.compile(r"```ya?ml[ \t]*+\n(.*)\n```", re.DOTALL)
# Keys that mean more in a schema than the same word does as a heading.
_HEADINGS = {
    "Now": "Next action", "Failed": "Dead ends", "Worked": "What worked", "Context notes": "Summary",
    "Uncommitted files": "Changed files", "Created": "Created files", "Modified": "Modified files",
    "Human actions pending": "Blockers",
}  # fmt: skip
_TITLES = ("Title", "Topic", "Phase name", "Task name", "Feature", "Name", "Phase", "Project", "Session")
_MARKS = ("Status", "Task", "Context")  # With one word as their value, these are a tool's own marks.
_LEADS = ("text", "task", "title", "name", "decision", "description", "action", "step", "question", "path", "file")
_SLUG = re.compile(r"[!-~]++")
_PLAIN_STATUSES = ("done", "complete", "completed", "resolved", "not_started", "pending", "todo")
_DEEPEST = 6


def yaml_as_markdown(text: str) -> str | None:
    """None for any other text, such as Markdown with front matter or with labels."""
    text = re.sub(r"(?m)^\t+", lambda tabs: tabs[0].expandtabs(2), text.replace("\xa0", " "))
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1]
    comments = [comment.strip() for comment in _COMMENT.findall(text)]
    if _NOT_YAML.search(text) or not _NESTED.search(text) or re.search(r"(?m)^##+ \w", text):
        return None
    before, *parts = _KEY.split(re.sub(r"(?m)^(?:---|\.\.\.)[ \t]*+$", "", _COMMENT.sub("", text)))
    if (
        before.strip()
        or (len(parts) < 4 and subject_of("".join(parts[:1])))
        or not parts
        or any(map(named_topic, comments[:1]))
    ):
        return None
    entries = [(key, _loaded(source)) for key, source in zip(parts[::2], parts[1::2], strict=True)]
    return as_markdown([*entries, ("comments", "\n".join(comments))] if comments else entries)


def _loaded(source: str) -> Any:
    """One key's value. Models often write YAML that is broken, or that a `#` cuts short: such a value stays as text."""
    import yaml

    try:
        # Aliases are not expanded: a few lines of them can stand for gigabytes.
        if not any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(f"key:{source}", yaml.BaseLoader)):
            value = yaml.load(f"key:{source}", yaml.BaseLoader)["key"]
            if set(re.findall(r"\w+", source)) <= set(re.findall(r"\w+", f"{value} {_inline(value)}")):
                return value
    except (yaml.YAMLError, RecursionError):
        pass
    if listed := re.fullmatch(r"\[([^][\n]+)\]", source.strip()):
        return [listed[1]]
    first, _, rest = source.partition("\n")
    return f"{first.strip()}\n{dedent(rest)}".strip()


def as_markdown(entries: list[tuple[str, Any]]) -> str:
    if len(entries) == 1 and isinstance(entries[0][1], dict) and not subject_of(key_as_heading(entries[0][0])):
        entries = list(entries[0][1].items())
    named = {key_as_heading(key): value for key, value in entries if isinstance(value, str)}
    title = next((named[key] for key in _TITLES if re.search(r"[^\W\d_]{2}", named.get(key, ""))), "Handoff")
    words = title.replace("-", " ").capitalize() if re.fullmatch(r"[a-z][a-z\d-]*+", title) else title
    return "\n\n".join([f"# {' '.join(words.split())}", *_sections(entries, 2, title)])


def _sections(entries: list[tuple[str, Any]], level: int, title: str = "") -> Iterator[str]:
    details = []
    headed = [(key_as_heading(key), value) for key, value in entries if not _is_empty(value) and value != title]
    for name, value in headed:
        is_word = not isinstance(value, dict | list) and (is_status_word(str(value)) or isinstance(value, bool))
        is_time = isinstance(value, str) and re.fullmatch(r"[\d\WTZ]++", value)
        is_word = is_word or (name in _MARKS and isinstance(value, str) and bool(_SLUG.fullmatch(value)))
        heading = _HEADINGS.get(name, name)
        if is_word or is_time or (not topic_of(heading) and not isinstance(value, dict | list)):
            details.append(_bullet(f"{name}: {value}"))
            continue
        yield f"{'#' * level} {heading}"
        if isinstance(value, dict) and level < _DEEPEST and named_topic(heading) in (None, "summary", "reading"):
            yield from _sections(list(value.items()), level + 1)
        elif isinstance(value, dict):
            yield "\n".join(_bullet(_inline({key: each})) for key, each in value.items())
        elif isinstance(value, list) and level < _DEEPEST and _is_log(heading, value):
            for number, entry in enumerate(value, 1):
                date = next((entry[key] for key in ("date", "timestamp") if entry.get(key)), None)
                yield f"{'#' * (level + 1)} {_inline(date) if date else f'Session {number}'}"
                yield from _sections(list(entry.items()), min(level + 2, _DEEPEST))
        elif isinstance(value, list):
            yield "\n".join(_bullet(_item(each)) for each in value if not _is_empty(each))
        else:
            yield re.sub(r"(?m)^( {0,3})(?=#+ )", r"\1\\", str(value))
    if details:
        yield f"{'#' * level} Details"
        yield "\n".join(details)


def _is_log(heading: str, entries: list[Any]) -> bool:
    return (topic_of(heading) == "history" or heading == "Handoffs") and all(isinstance(each, dict) for each in entries)


def _item(value: Any) -> str:
    """An entry of a list: what it is about, then the rest of it."""
    lead = next((key for key in _LEADS if isinstance(value, dict) and isinstance(value.get(key), str)), None)
    if not lead:
        return _inline(value)
    status = str(value.get("status")).lower()
    tick = "[x] " if says_done(f"status: {status}") else ""
    said = (lead, "status") if status in _PLAIN_STATUSES else (lead,)
    rest = _inline({key: each for key, each in value.items() if key not in said})
    return f"{tick}{value[lead]} ({rest})" if rest else f"{tick}{value[lead]}"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_inline(each)}" for key, each in value.items() if not _is_empty(each))
    return ", ".join(map(_inline, value)) if isinstance(value, list) else str(value)


def _bullet(text: str) -> str:
    return "- " + text.strip().replace("\n", "\n  ")


def _is_empty(value: Any) -> bool:
    return value in (None, "", "null", "~", [], {})
