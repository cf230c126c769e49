"""Turn a HANDOFF.md into packet fields. Whatever fits no field becomes a note, so no text is lost."""

import re
from collections import defaultdict
from itertools import dropwhile, takewhile
from typing import Any

from handoff.adapters.markdown import headings, languages
from handoff.adapters.markdown.headings import Topic, named_topic, subject_of
from handoff.adapters.markdown.items import (
    Item,
    introduces,
    is_numbered,
    items_of,
    items_under,
    path_in,
    prefixed,
    says_done,
)
from handoff.adapters.markdown.outline import Block, TextSection, front_matter_blocks, join, label_of, outline
from handoff.adapters.markdown.packets.export import read_export
from handoff.adapters.markdown.packets.goal import is_about_the_file, is_request, says_something, stand_in, work_in
from handoff.adapters.markdown.packets.labels import lift_labels, stated
from handoff.adapters.markdown.packets.structured import yaml_as_markdown
from handoff.adapters.markdown.packets.tags import with_headings

_STEPS: tuple[Topic, ...] = ("next", "start", "remaining", "plan", "resume", "later")  # Most urgent first.
_PROSE: tuple[Topic | None, ...] = ("goal", "overview", "summary", "done_when", "reading", "history", None)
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
_STAMP = re.compile(r"[*_> ]*+(?:last updated|generated (?:by|on|at)|最終更新|最后更新|최종 (?:수정|업데이트))", re.I)
_PHASE = re.compile(r"phase(?:_name)?: +[\d.]*+[ -]*+(?!(?i:null|none|n/a)\b)([^\W\d].*)")
_TRACKED = re.compile(r"\b(?:completed?|done|in progress)\b|✅", re.IGNORECASE)
_SHORT_STATUS = re.compile(r"status: +\S++(?: \S++){0,2}")
_POSITION = re.compile(r"task: +(?:\S++(?: \S++)?|(?:\w++ )?\d++ of \d++)")
_NUMBERED_STEP = re.compile(r"\W*+(?:step|priority|paso|passo|schritt|étape|шаг) ?\d", re.IGNORECASE)
_SESSION = re.compile(rf"{languages.SESSION}|\bhere\b|세션|セッション|会话", re.IGNORECASE)
_UNFINISHED = re.compile(
    r"(?:[—–(\[]| -)[ *]{0,3}(?:in progress|not started)\b|status: (?:in_progress|not_started|gaps|fail|block|pend)",
    re.I,
)
_REMARK = re.compile(
    r"> |[_*]?\(|(?:The|This|These|Those|All|Both|Everything|There|We|I|It) (?!(?:next|first|need|should|must)\b)"
)
_RULES_TITLE = re.compile(r"\W*+(?:blocking|critical|important) (?:constraints|rules)", re.IGNORECASE)
_FIRST_STEP = ("next action", "immediate next action", "first action")
_MONTH = rf"(?P<m>{'|'.join(languages.MONTHS)})[a-zéû]{{0,6}}\.?"
# 01/02/2026 is left out: which of its numbers is the month could only be guessed.
_DATES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<y>20\d\d)[-/.年년] ?(?P<m>\d\d?)[-/.月월] ?(?P<d>\d\d?)",
        r"\b(?P<d>\d\d?)\.(?P<m>\d\d)\.(?P<y>20\d\d)",
        rf"\b{_MONTH} (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>20\d\d)",
        rf"\b(?P<d>\d\d?)\.? (?:de )?{_MONTH},? (?:de )?(?P<y>20\d\d)",
    )
]
_TIME = re.compile(r"(?<![\d:])(\d\d?):(\d\d)")
_NUMBER = re.compile(rf"(?:{languages.SESSION}|handoff|сессия|세션|セッション|会话) ?[#№]?(\d{{1,4}})(?![\d./-])", re.I)
_NEWEST = re.compile(r"\b(?:latest|newest|current session|this session)\b|最新|최신", re.IGNORECASE)

_Age = tuple[tuple[int, ...], int, tuple[int, ...]]


def from_markdown(text: str) -> dict[str, Any]:
    """Packet fields, and `source_agent` if the file names its writer."""
    exact, rest = read_export(text.replace("\r\n", "\n").replace("\r", "\n"))
    if exact and not rest.strip():
        return exact
    rest = yaml_as_markdown(rest) or with_headings(rest)
    packet = _Import(outline(rest), front_matter_blocks(rest)).packet(has_goal="goal" in exact)
    for name, value in exact.items():
        if isinstance(value, list):
            packet[name] = value + packet.get(name, [])
        elif name in ("goal", "summary", "done_when") and name in packet:
            packet[name] = f"{value}\n\n{packet[name]}"
        else:
            packet[name] = value
    return packet


class _Import:
    def __init__(self, root: TextSection, front_matter: int) -> None:
        self.front = {id(block) for block in root.blocks[:front_matter]}
        self.first_steps: list[str] = []
        self.themes: list[str] = []
        self.sessions: list[str] = []
        self.plans: list[TextSection] = []
        self.items: dict[Topic, list[str]] = defaultdict(list)
        self.prose: dict[Topic | None, list[TextSection]] = defaultdict(list)
        self.older: list[TextSection] = []
        self.replaced_headings: list[str] = []

        footer = _take_footer(root)
        self.title = self._take_title(root)
        self.opening = root.blocks[:]
        # Below a title such as "Handoff", one heading around all the sections is the real title.
        only = root.children[0] if len(root.children) == 1 else TextSection()
        self.wrapper = (
            only.title if only.children and not headings.topic_of(only.title) and not is_session(only) else ""
        )
        self.first_heading = root.children[0].title if root.children else None
        # In front matter, a short status is a tool's own word, and a task beside a phase is a position in a plan.
        front = root.blocks[:front_matter]
        counted = any(block.source.startswith(("total_tasks:", "phase:")) for block in front)
        marks = [b for b in front if _SHORT_STATUS.fullmatch(b.source) or (counted and _POSITION.fullmatch(b.source))]
        marked = set(map(id, marks))
        root.blocks = [block for block in root.blocks if id(block) not in marked]
        self.intro = marks + self._lift(root, None)
        self._read_children(root)
        # A plan beside a list of next steps may be half done, or describe what was built.
        has_steps = any(self.items[topic] for topic in _STEPS[:3])
        for plan in self.plans:
            if has_steps:
                self.prose[None].append(plan)
            elif is_numbered(plan.title) and headings.topic_of(plan.title) != "plan":
                self._add("plan", items_under(plan))
            else:
                self._read_list(plan, "plan")
        # A log beside a list of next steps is background. Without one, its newest entry is the handoff.
        while self.prose["history"]:
            log = self.prose["history"].pop()
            if self._steps() or not any(map(is_session, log.children)):
                self.older.append(log)
            else:
                self.older.append(TextSection(log.title, blocks=log.blocks))
                self._read_children(log)
        if not self._steps():
            self._read_unmarked_steps()
        self.older.append(TextSection(blocks=footer))

    def packet(self, *, has_goal: bool) -> dict[str, Any]:
        packet: dict[str, Any] = stated(
            self.opening, [block for part in self.prose["summary"] for block in part.blocks]
        )
        steps = self._steps()
        steps.sort(key=lambda step: step not in self.first_steps)
        packet["next_steps"] = [re.sub(r"^\d\d?\. (?=\D)", "", step) for step in steps]
        for topic, (name, key) in _LISTS.items():
            packet[name] = [{key: text} if key else text for text in self.items[topic]]
        packet["changed_files"] = self._changed_files()
        packet["citations"] = [{"kind": "file", "ref": path} for path in self._paths_to_read()]
        packet["done_when"] = self._take("done_when", None)
        packet["goal"] = self._take("goal", _GOAL_BYTES)
        if not packet["goal"] and not has_goal:
            packet["goal"] = self._stand_in_goal(packet["next_steps"])
        if front := [block for block in self.intro if id(block) in self.front]:
            self.prose[None].append(TextSection(blocks=front))
            self.intro = [block for block in self.intro if id(block) not in self.front]
        if self.intro:
            self.prose[None if self.prose["summary"] else "summary"].append(TextSection(blocks=self.intro))
        packet["summary"] = self._take("summary", _SUMMARY_BYTES)
        if self.title not in packet["goal"] and self.title.lower() != "handoff":
            self.replaced_headings.insert(0, self.title)
        packet["notes"] = self._notes()
        return {name: value for name, value in packet.items() if value}

    def _take_title(self, root: TextSection) -> str:
        """Dissolve the title's section into the root, so that its sections are read like any others."""
        _gather_sessions(root)
        old = older(root.children)
        self.older += [child for position, child in enumerate(root.children) if position in old]
        root.children = [child for position, child in enumerate(root.children) if position not in old]
        if not root.children:
            return ""
        first, *others = root.children
        about_a_session = _SESSION.search(first.title) and any(headings.topic_of(part.title) for part in first.children)
        if about_a_session and named_topic(first.title) in _STEPS and not others and first.level == 1:
            steps = list(filter(_is_plain_item, first.blocks))
            first.children[:0] = [TextSection("Next steps", 2, steps)] if steps else []
            first.blocks = [block for block in first.blocks if not _is_plain_item(block)]
        elif headings.only_names_topic(first.title) or (others and first.level > 1 and not _is_title(first)):
            return ""
        root.blocks += first.blocks
        root.children = first.children + others
        return first.title

    def _read_children(self, parent: TextSection, inherited: Topic | None = None, *, nested: bool = False) -> None:
        _gather_sessions(parent)
        old = older(parent.children)
        for position, child in enumerate(parent.children):
            # Deep in an unknown section, a heading that only mentions a topic is about something else.
            mentioned = headings.topic_of(child.title)
            is_steps = mentioned == "next" or (mentioned == "remaining" and not nested)
            topic = mentioned if is_steps else named_topic(child.title) or (None if nested else mentioned)
            if not nested and not named_topic(child.title) and self._is_step(child, topic):
                topic = "plan"
            if topic in _STEPS and says_done(child.title):
                topic = "completed"
            dated = is_session(child) and _date(child.title[:14])
            if dated and topic != "next":
                topic = None  # What follows a date is that day's subject, whatever words it has.
            if position in old or topic == "past":
                self.older.append(child)
            elif is_session(child) and topic in (None, "summary") and not (nested and says_done(child.title)):
                self.sessions += [child.title] if (dated or _NUMBER.match(child.title)) and not topic else []
                self._read(child, "summary")
            else:
                self._read(child, topic or inherited)

    def _is_step(self, section: TextSection, topic: Topic | None) -> bool:
        """Whether its number makes it a step: "Step 2" does, and so does "2." in a file about the next session."""
        if _NUMBERED_STEP.match(section.title):
            return topic not in ("completed", *_STEPS)
        return not topic and is_numbered(section.title) and named_topic(self.title) in _STEPS

    def _read(self, section: TextSection, topic: Topic | None) -> None:
        if topic == "history":
            self.prose[topic].append(section)
        elif topic == "past":
            self.older.append(section)
        elif topic == "plan":
            self.plans.append(section)
        elif not section.children and (not section.blocks or headings.says_none(join(section.blocks))):
            self._read_empty(section, topic)
        elif topic == "goal" and section.title.lower() == "task(s)" and _TRACKED.search(section.body):
            self._read_prose(section, "summary")
        elif (topic == "goal" and section.title.lower() == "purpose" and is_about_the_file(section.body)) or (
            topic in ("goal", "summary") and not section.children and headings.is_status_word(section.body)
        ):
            self.prose[None].append(section)
        elif topic in _PROSE:
            self._read_prose(section, topic)
        elif topic:
            self._read_list(section, topic)

    def _read_empty(self, section: TextSection, topic: Topic | None) -> None:
        # "## Next: ship the parser" has its content in the heading.
        label, colon, rest = section.title.partition(": ")
        if topic and colon and not section.blocks and headings.only_names_topic(label):
            self._read(TextSection(label, blocks=[Block("text", rest)]), topic)
        elif section.blocks:
            self.prose[None].append(section)
        else:
            self._replace_heading(section.title)

    def _read_prose(self, section: TextSection, topic: Topic | None) -> None:
        blocks = section.blocks if topic in ("done_when", "reading", None) else self._lift(section, topic)
        if topic == "summary":
            boxed = [block.kind == "item" and re.match(r"\[[ xX]\] ", block.text) for block in blocks]
            self._add("remaining", items_of([block for block, box in zip(blocks, boxed, strict=True) if box]))
            blocks = [block for block, box in zip(blocks, boxed, strict=True) if not box]
        if blocks:
            self.prose[topic].append(TextSection(section.title, section.level, blocks))
        else:
            self._replace_heading(section.title)
        if is_session(section) and not headings.named_topic(section.title):
            self._read_children(section)
        else:
            nested = topic != "summary" and section.title != self.wrapper
            self._read_children(section, None if topic == "overview" else topic, nested=nested)

    def _read_list(self, section: TextSection, topic: Topic) -> None:
        if topic == "start":
            # "Start here" is either the steps themselves, or the state of things with the steps under a label.
            labelled = lift_labels(section.blocks)[1] + section.children
            if any(headings.named_topic(part.title) in _STEPS for part in labelled):
                return self._read_prose(section, "summary")
            state = list(takewhile(_states_a_value, section.blocks))
            if 0 < len(state) < len(section.blocks):
                self.prose["summary"].append(TextSection(blocks=state))
                section = TextSection(section.title, section.level, section.blocks[len(state) :], section.children)
        blocks = self._lift(section, topic)
        if topic in _STEPS:
            blocks = self._without_asides(section, blocks, topic)
        items = items_of(blocks)
        # "Importer: done" below "Status" is part of what its items say.
        specific = section.level > 2 and not named_topic(section.title) and topic not in ("changed", "next")
        is_headed_steps = topic in _STEPS and section.level > 0
        qualifies = (topic in ("constraints", "later") or is_headed_steps) and headings.qualifies_items(section.title)
        lead = section.title if specific or qualifies else ""
        self._add(topic, prefixed(lead, items) if items else [])
        if section.title.lower() in _FIRST_STEP:
            self.first_steps += [item.text for item in items]
        if not (lead and items):
            self._replace_heading(section.title)
        old = older(section.children) if topic in _STEPS else set()
        for position, child in enumerate(section.children):
            # "1. Test" below "Next steps" is a step, though "Test" alone would name a topic.
            is_step = topic in _STEPS and re.match(r"\d+[.)] ", child.title)
            own = None if is_step else headings.named_topic(child.title)
            if topic not in _STEPS and headings.topic_of(child.title) == "next":
                own = "next"
            if position in old:
                self.older.append(child)
            elif (own and own not in (*_PROSE, "plan")) or (
                topic in _STEPS
                and (own in ("goal", "overview", "summary", "done_when") or headings.is_aside(child.title))
            ):
                self._read(child, own)
            else:
                self._add(topic, prefixed(lead, items_under(child)))
        return None

    def _without_asides(self, section: TextSection, blocks: list[Block], topic: Topic) -> list[Block]:
        """The steps of a section, without their goal, remarks, estimates, or a line that says there are none."""
        theme = re.split(r" ?[:：—–] ?| - ", section.title.partition("(")[0], maxsplit=1)[1:]
        if topic == "next" and not self._steps() and theme and len(work_in(theme[0]).split()) > 2:
            self.themes += theme
        # Beside a list, a paragraph such as "The editor is done." is a remark on it.
        listed = section.children or any(block.kind in ("item", "table") for block in blocks)
        steps = []
        for block in blocks:
            remark = listed and block.kind == "text" and _REMARK.match(block.text) and not introduces(block)
            label = label_of(block.text) if block.kind == "text" else None
            if label and label[1] and named_topic(label[0]) in ("goal", "done_when") and len(blocks) > 1:
                self._read(TextSection(label[0], blocks=[Block("text", label[1])]), named_topic(label[0]))
            elif remark or headings.says_none(block.text) or (label and label[1] and headings.is_aside(label[0])):
                self.prose[None].append(TextSection(section.title, blocks=[block]))
            else:
                steps.append(block)
        return steps

    def _lift(self, section: TextSection, topic: Topic | None) -> list[Block]:
        """Read the labelled parts as sections of their own, and return the remaining blocks."""
        if not section.level and section.title:  # Already a labelled part.
            return section.blocks
        blocks, parts = lift_labels(section.blocks, within=topic, in_list=topic not in _PROSE)
        for part in parts:
            self._read(part, headings.named_topic(part.title))
        return blocks

    def _add(self, topic: Topic, items: list[Item]) -> None:
        for item in items:
            if item.done and topic in (*_STEPS, "blockers", "questions"):
                self.items["completed"].append(item.text)
            elif item.done is False and topic == "completed":
                self.items["remaining"].append(item.text)
            elif topic == "completed" and _UNFINISHED.search(item.text.partition("\n")[0]):
                self.items["plan"].append(item.text)
            elif item.done is not None and topic == "checks":
                self.items[topic].append(f"[{'x' if item.done else ' '}] {item.text}")
            else:
                self.items[topic].append(item.text)

    def _replace_heading(self, title: str) -> None:
        if title and not headings.only_names_topic(title):
            self.replaced_headings.append(title)

    def _take(self, topic: Topic, room: int | None) -> str:
        """The topic's text, up to the block that overflows the room. The rest stays, to become notes."""
        taken: list[str] = []
        left: list[TextSection] = []
        used = 0
        for section in self.prose[topic]:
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
                taken.append(f"{section.title}:\n{join(section.blocks[:count])}")
            elif count:
                self._replace_heading(section.title)
                taken.append(section.blocks[0].text if count == 1 else join(section.blocks[:count]))
        self.prose[topic] = left
        return "\n\n".join(taken)

    def _stand_in_goal(self, steps: list[str]) -> str:
        said = [block for block in self.intro if id(block) not in self.front and says_something(block.text)]
        if not self.title and not self.front and said and is_request(said[0]):
            self.prose["goal"] = [TextSection(blocks=said[:1])]
            self.intro = [block for block in self.intro if block is not said[0]]
            return self._take("goal", _GOAL_BYTES)
        paragraphs = [block for block in said if block.kind == "text" and not label_of(block.text)]
        parts = [TextSection(blocks=[Block("text", work_in(title))]) for title in self.sessions[:1]]
        parts += [*self.prose["summary"][:2], TextSection(blocks=paragraphs)]
        parts += [section for section in self.prose[None][:1] if section.title == self.first_heading]
        phases = (_PHASE.fullmatch(block.text) for block in self.intro if id(block) in self.front)
        phase = next((found[1].replace("-", " ").capitalize() for found in phases if found), "")
        names_work = work_in(self.title) and not _RULES_TITLE.match(self.title)
        title = self.title if names_work else phase or self.wrapper
        intro = [block for block in self.intro if not (phase and id(block) in self.front)]
        return stand_in(title, intro, self.prose["overview"], parts, self.themes + steps, self.items["completed"][:3])

    def _read_unmarked_steps(self) -> None:
        """With no section of next steps, look in the unknown ones: for a "Next:" label, a plan, or empty boxes."""
        unknown, self.prose[None] = self.prose[None], []
        for section in unknown:
            staying, parts = lift_labels(section.blocks)
            if parts and any(named_topic(part.title) in _STEPS for part in parts):
                section = TextSection(section.title, section.level, staying)
                for part in parts:
                    self._read(part, named_topic(part.title))
            self.prose[None].append(section)
        if not self._steps():
            blocks = self.intro + [block for section in self.prose[None] for block in section.blocks]
            self._add("remaining", [item for item in items_of(blocks) if item.done is False])

    def _steps(self) -> list[str]:
        return [step for topic in _STEPS for step in self.items[topic]]

    def _changed_files(self) -> list[dict[str, str]]:
        files, others = [], []
        for text in self.items["changed"]:
            if found := path_in(text):
                files.append({"path": found[0], "intent": found[1]} if found[1] else {"path": found[0]})
            else:
                others.append(Block("item", f"- {text}"))
        if others:
            self.prose["reading"].append(TextSection("Changed files", blocks=others))
        return files

    def _paths_to_read(self) -> list[str]:
        items = (item for section in self.prose["reading"] for item in items_of(section.blocks))
        return list(dict.fromkeys(found[0] for item in items if (found := path_in(item.text))))

    def _notes(self) -> list[dict[str, str]]:
        sections = [section for topic in _PROSE for section in self.prose[topic]] + self.older
        self.replaced_headings += [section.title for section in sections if section.title and not section.body]
        sections.append(
            TextSection("Headings in the imported file", blocks=[Block("text", "\n".join(self.replaced_headings))])
        )
        notes = ({"title": section.title, "text": section.body} for section in sections)
        return [note if note["title"] else {"text": note["text"]} for note in notes if note["text"]]


def _take_footer(root: TextSection) -> list[Block]:
    """A closing "Last updated ..." is about the file, and is no item of the section that happens to be last."""
    last = root
    while last.children:
        last = last.children[-1]
    closing = list(takewhile(lambda block: block.kind == "text", reversed(last.blocks[1:]))) if last.level else []
    footer = list(dropwhile(lambda block: not _STAMP.match(block.source), reversed(closing)))
    # A label that names a topic is content, wherever it stands.
    if not footer or lift_labels(footer)[1]:
        return []
    del last.blocks[-len(footer) :]
    return footer


def _gather_sessions(parent: TextSection) -> None:
    """In a flat log, where each session's heading is followed by its own "Next steps", put those below it."""
    blocks: list[list[TextSection]] = [[]]
    for child in parent.children:
        if is_session(child) and not named_topic(child.title):
            blocks.append([])
        blocks[-1].append(child)
    before, *sessions = blocks
    if sum(any(named_topic(part.title) in _STEPS for part in session) for session in sessions) < 2:
        return
    for first, *rest in sessions:
        first.children += [part for part in rest if named_topic(part.title) != "constraints"]
        before += [first, *(part for part in rest if named_topic(part.title) == "constraints")]
    parent.children = before


def _is_plain_item(block: Block) -> bool:
    return block.kind == "item" and not label_of(block.text)


def _states_a_value(block: Block) -> bool:
    """As "**Last merge:** 1a2b3c" does, where a label that introduces a list does not."""
    label = label_of(block.text)
    return label is not None and bool(label[1]) and not label[1].endswith(":")


def _is_title(section: TextSection) -> bool:
    """Whether a first heading below H1 names the document, rather than being the first of its sections."""
    return headings.subject_of(section.title) != section.title and headings.named_topic(section.title) is None


def is_session(section: TextSection) -> bool:
    """Whether the heading marks a session's block, rather than naming a topic."""
    title = section.title
    marked = _date(title) or _NUMBER.search(title) or (title and not subject_of(title))
    return bool(marked) and named_topic(title) in (None, "summary")


def older(siblings: list[TextSection]) -> set[int]:
    """The positions of the sections that a newer one of their kind has replaced."""
    kinds: dict[str | None, list[int]] = defaultdict(list)
    for position, section in enumerate(siblings):
        numbered_steps = _NUMBER.search(section.title) and named_topic(section.title) in _STEPS
        if is_session(section) or _date(section.title) or numbered_steps:
            kinds[named_topic(section.title)].append(position)
    return {position for log in kinds.values() for position in set(log) - {_newest(log, siblings)}}


def _newest(log: list[int], siblings: list[TextSection]) -> int:
    marked = [position for position in log if _NEWEST.search(siblings[position].title)]
    if len(marked) == 1:
        return marked[0]
    ages = {position: _age(siblings[position]) for position in log}
    if not all(date for date, _, _ in ages.values()) and all(number for _, number, _ in ages.values()):
        ages = {position: ((), number, ()) for position, (_, number, _) in ages.items()}
    # Blocks of one day follow the direction of the whole log, which grows downwards unless it shows otherwise.
    newest_first = ages[log[0]] > ages[log[-1]]
    return max(log if newest_first else reversed(log), key=ages.__getitem__)


def _age(section: TextSection) -> _Age:
    opening = section.blocks[0].source[:80] if section.blocks else ""
    dated = section.title if _date(section.title) else opening
    number, time = _NUMBER.search(section.title), _TIME.search(dated)
    return _date(dated), int(number[1]) if number else 0, tuple(map(int, time.groups())) if time else ()


def _date(text: str) -> tuple[int, ...]:
    for pattern in _DATES:
        if found := pattern.search(text):
            month = found["m"].casefold()
            named = (number for number, names in enumerate(languages.MONTHS, 1) if month in names.split("|"))
            return int(found["y"]), next(named, None) or int(month), int(found["d"])
    return ()
