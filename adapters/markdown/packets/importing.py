"""Turn a HANDOFF.md into packet fields. Whatever fits no field becomes a note, so no text is lost."""

import re
from typing import Any

from handoff.adapters.markdown import headings
from handoff.adapters.markdown.headings import Topic
from handoff.adapters.markdown.items import (
    items_of,
    path_in,
)
from handoff.adapters.markdown.outline import Block, TextSection, front_matter_blocks, join, label_of, outline
from handoff.adapters.markdown.packets.cues import walk
from handoff.adapters.markdown.packets.export import read_export
from handoff.adapters.markdown.packets.goal import is_request, says_something, stand_in, work_in
from handoff.adapters.markdown.packets.labels import stated
from handoff.adapters.markdown.packets.sessions import is_session
from handoff.adapters.markdown.packets.sorting import PROSE, UNFINISHED, Sorted
from handoff.adapters.markdown.packets.structured import yaml_as_markdown
from handoff.adapters.markdown.packets.tags import with_headings

_LISTS: dict[Topic, tuple[str, str | None]] = {
    "constraints": ("constraints", None),
    "completed": ("completed", None),
    "questions": ("open_questions", None),
    "blockers": ("blockers", "text"),
    "decisions": ("decisions", "text"),
    "rejected": ("rejected", "text"),
    "facts": ("facts", "text"),
    "checks": ("validation", "check"),
    "commands": ("commands_run", "command"),
}
# The goal and the summary come early in a brief, so long ones would crowd out the blockers and decisions.
_GOAL_BYTES = 600
_SUMMARY_BYTES = 1500
_PHASE = re.compile(r"phase(?:_name)?: +[\d.]*+[ -]*+(?!(?i:null|none|n/a)\b)([^\W\d].*)")
_TASK = re.compile(r"Task \d++:|(?=.*\)$).*? \(id: (?P<id>[\w.-]++)(?=[;)])")
_RULES_TITLE = re.compile(r"\W*+(?:blocking|critical|important) (?:constraints|rules)", re.IGNORECASE)


def from_markdown(text: str) -> dict[str, Any]:
    """Packet fields, and `source_agent` if the file names its writer."""
    exact, rest = read_export(text.replace("\r\n", "\n").replace("\r", "\n"))
    if exact and not rest.strip():
        return exact
    rest = yaml_as_markdown(rest) or with_headings(rest)
    packet = _Packet(outline(rest), front_matter_blocks(rest)).packet(has_goal="goal" in exact)
    for name, value in exact.items():
        if isinstance(value, list):
            packet[name] = value + packet.get(name, [])
        elif name in ("goal", "summary", "done_when") and name in packet:
            packet[name] = f"{value}\n\n{packet[name]}"
        else:
            packet[name] = value
    return packet


def _once(steps: list[str]) -> list[str]:
    """A task in progress is often listed both as begun and as remaining. It keeps its first place and all details."""
    kept: list[str] = []
    places: dict[str, int] = {}
    for step in steps:
        task = _TASK.match(step)
        place = places.setdefault(task[0], len(kept)) if task else len(kept)
        if task and task["id"] and place < len(kept):
            details = (part for text in (kept[place], step) for part in text[task.end() : -1].split("; "))
            kept[place] = "; ".join(dict.fromkeys([task[0], *filter(None, details)])) + ")"
        elif place < len(kept) and UNFINISHED.search(step):
            kept[place] += f"\n{step}"
        else:
            kept.append(step)
    return kept


class _Packet:
    def __init__(self, root: TextSection, front_matter: int) -> None:
        # Sorting moves blocks about, and a description may be anywhere.
        self.in_order = [TextSection(part.title, blocks=part.blocks[:4]) for part in walk(root) if part.blocks]
        self.file = Sorted(root, front_matter)

    def packet(self, *, has_goal: bool) -> dict[str, Any]:
        packet: dict[str, Any] = stated(
            self.file.opening, [block for part in self.file.prose["summary"] for block in part.blocks]
        )
        steps = _once(self.file.steps())
        steps.sort(key=lambda step: step not in self.file.first_steps)
        packet["next_steps"] = [re.sub(r"^\d\d?\. (?=\D)", "", step) for step in steps]
        for topic, (name, key) in _LISTS.items():
            packet[name] = [{key: text} if key else text for text in self.file.items[topic]]
        packet["changed_files"] = self._changed_files()
        packet["citations"] = [{"kind": "file", "ref": path} for path in self._paths_to_read()]
        packet["done_when"] = self._take("done_when", None)
        packet["goal"] = self._take("goal", _GOAL_BYTES)
        if not packet["goal"] and not has_goal:
            packet["goal"] = self._stand_in_goal(packet["next_steps"])
        if front := [block for block in self.file.intro if id(block) in self.file.front]:
            self.file.prose[None].append(TextSection(blocks=front))
            self.file.intro = [block for block in self.file.intro if id(block) not in self.file.front]
        if self.file.intro:
            self.file.prose[None if self.file.prose["summary"] else "summary"].append(
                TextSection(blocks=self.file.intro)
            )
        packet["summary"] = self._take("summary", _SUMMARY_BYTES)
        if self.file.title not in packet["goal"] and self.file.title.lower() != "handoff":
            self.file.replaced_headings.insert(0, self.file.title)
        packet["notes"] = self._notes()
        return {name: value for name, value in packet.items() if value}

    def _take(self, topic: Topic, room: int | None) -> str:
        """The topic's text, up to the block that overflows the room. The rest stays, to become notes."""
        taken: list[str] = []
        left: list[TextSection] = []
        used = 0
        for section in self.file.prose[topic]:
            count = 0
            for block in section.blocks:
                size = len(block.source.encode(errors="replace"))
                if left or (room and used and used + size > room):
                    break
                used, count = used + size, count + 1
            if count < len(section.blocks):
                left.append(TextSection(section.title, blocks=section.blocks[count:]))
            # "Schema state" is about one part of the work, which its text alone may not say.
            narrower = section.level and not headings.named_topic(section.title) and not is_session(section)
            titled = taken or (topic == "summary" and narrower) or (topic == "goal" and ": " in section.title)
            if count and titled and section.title:
                taken.append(f"{section.title.rstrip(':：')}:\n{join(section.blocks[:count])}")
            elif count:
                self.file.replace_heading(section.title)
                taken.append(section.blocks[0].text if count == 1 else join(section.blocks[:count]))
        self.file.prose[topic] = left
        return "\n\n".join(taken)

    def _stand_in_goal(self, steps: list[str]) -> str:
        said = [block for block in self.file.intro if id(block) not in self.file.front and says_something(block.text)]
        if not self.file.title and not self.file.front and said and is_request(said[0]):
            self.file.prose["goal"] = [TextSection(blocks=said[:1])]
            self.file.intro = [block for block in self.file.intro if block is not said[0]]
            return self._take("goal", _GOAL_BYTES)
        paragraphs = [block for block in said if block.kind == "text" and not label_of(block.text)]
        parts = [TextSection(blocks=[Block("text", work_in(title))]) for title in self.file.sessions[:1]]
        parts += [*self.file.prose["summary"][:2], TextSection(blocks=paragraphs)]
        parts += [section for section in self.file.prose[None][:1] if section.title == self.file.first_heading]
        phases = (_PHASE.fullmatch(block.text) for block in self.file.intro if id(block) in self.file.front)
        phase = next((found[1].replace("-", " ").capitalize() for found in phases if found), "")
        names_work = work_in(self.file.title) and not _RULES_TITLE.match(self.file.title)
        title = self.file.title if names_work else phase or self.file.wrapper
        intro = [block for block in self.file.intro if not (phase and id(block) in self.file.front)]
        return stand_in(
            title,
            intro,
            self.file.prose["overview"],
            parts,
            self.file.themes + steps,
            self.file.items["completed"][:3],
            self.in_order,
        )

    def _changed_files(self) -> list[dict[str, str]]:
        files, others = [], []
        for text in self.file.items["changed"]:
            if found := path_in(text):
                files.append({"path": found[0], "intent": found[1]} if found[1] else {"path": found[0]})
            else:
                others.append(Block("item", f"- {text}"))
        if others:
            self.file.prose["reading"].append(TextSection("Changed files", blocks=others))
        return files

    def _paths_to_read(self) -> list[str]:
        items = (item for section in self.file.prose["reading"] for item in items_of(section.blocks))
        return list(dict.fromkeys(found[0] for item in items if (found := path_in(item.text))))

    def _notes(self) -> list[dict[str, str]]:
        sections = [section for topic in PROSE for section in self.file.prose[topic]] + self.file.older
        if closest := self.file.closest:  # A brief cuts the last notes first.
            sections.sort(key=lambda section: section is not closest)
            hint = f'No next step was recognised in the imported file. "{closest.title}" may hold some.'
            sections.insert(0, TextSection(blocks=[Block("text", hint)]))
        self.file.replaced_headings += [section.title for section in sections if section.title and not section.body]
        sections.append(
            TextSection("Headings in the imported file", blocks=[Block("text", "\n".join(self.file.replaced_headings))])
        )
        notes = ({"title": section.title, "text": section.body} for section in sections)
        return [note if note["title"] else {"text": note["text"]} for note in notes if note["text"]]
