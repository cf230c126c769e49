"""Sort a file's sections by topic."""

import re
from collections import defaultdict
from itertools import dropwhile, takewhile

from handoff.adapters.markdown import headings, languages
from handoff.adapters.markdown.headings import STEPS, Topic, named_topic
from handoff.adapters.markdown.items import (
    Item,
    introduces,
    is_numbered,
    is_order,
    items_of,
    items_under,
    prefixed,
    says_done,
)
from handoff.adapters.markdown.outline import Block, TextSection, join, label_of
from handoff.adapters.markdown.packets.cues import LIKELY, POSSIBLE, likeliest_steps
from handoff.adapters.markdown.packets.goal import is_about_the_file, work_in
from handoff.adapters.markdown.packets.labels import lift_labels
from handoff.adapters.markdown.packets.sessions import gather_sessions, is_counted, is_dated, is_session, older

PROSE: tuple[Topic | None, ...] = ("goal", "overview", "summary", "done_when", "reading", "history", None)
_STAMP = re.compile(r"[*_> ]*+(?:last updated|generated (?:by|on|at)|最終更新|最后更新|최종 (?:수정|업데이트))", re.I)
_TRACKED = re.compile(r"\b(?:completed?|done|in progress)\b|✅", re.IGNORECASE)
_SHORT_STATUS = re.compile(r"status: +\S++(?: \S++){0,2}")
_POSITION = re.compile(r"task: +(?:\S++(?: \S++)?|(?:\w++ )?\d++ of \d++)")
_NUMBERED_STEP = re.compile(r"\W*+(?:step|priority|paso|passo|schritt|étape|шаг) ?\d", re.IGNORECASE)
_SESSION = re.compile(rf"{languages.SESSION}|\bhere\b|세션|セッション|会话", re.IGNORECASE)
UNFINISHED = re.compile(
    r"(?:[—–(\[]| -)[ *]{0,3}(?:in progress|not started)\b|status: (?:in_progress|not_started|gaps|fail|block|pend)",
    re.I,
)
_REMARK = re.compile(
    r"> |[_*]?\(|(?:The|This|These|Those|All|Both|Everything|There|We|I|It) (?!(?:next|first|need|should|must)\b)"
)
_READ_THIS = re.compile(r"\W*+read this(?: hand-?(?:off|over))?(?: (?:file|doc(?:ument)?))?(?: first)?\W*+", re.I)
_AFTER_LABEL = re.compile(r" ?[:：—–] ?| - ")
_FIRST_STEP = ("next action", "immediate next action", "first action")


class Sorted:
    """A file's text by topic: lists in `items`, and the rest in `prose`."""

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
        self.closest: TextSection | None = None
        """With no steps, the section that may hold some."""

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
        has_steps = any(self.items[topic] for topic in STEPS[:3])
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
            if self.steps() or not any(map(is_session, log.children)):
                self.older.append(log)
            else:
                self.older.append(TextSection(log.title, blocks=log.blocks))
                self._read_children(log)
        if not self.steps():
            self._read_unmarked_steps()
        self.older.append(TextSection(blocks=footer))

    def _take_title(self, root: TextSection) -> str:
        """Dissolve the title's section into the root, so that its sections are read like any others."""
        gather_sessions(root)
        old = older(root.children)
        self.older += [child for position, child in enumerate(root.children) if position in old]
        root.children = [child for position, child in enumerate(root.children) if position not in old]
        if not root.children:
            return ""
        first, *others = root.children
        about_a_session = _SESSION.search(first.title) and any(headings.topic_of(part.title) for part in first.children)
        if about_a_session and named_topic(first.title) in STEPS and not others and first.level == 1:
            steps = list(filter(_is_plain_item, first.blocks))
            first.children[:0] = [TextSection("Next steps", 2, steps)] if steps else []
            first.blocks = [block for block in first.blocks if not _is_plain_item(block)]
        elif headings.only_names_topic(first.title) or (others and first.level > 1 and not _is_title(first)):
            return ""
        root.blocks += first.blocks
        root.children = first.children + others
        return first.title

    def _read_children(self, parent: TextSection, inherited: Topic | None = None, *, nested: bool = False) -> None:
        gather_sessions(parent)
        old = older(parent.children)
        for position, child in enumerate(parent.children):
            # Deep in an unknown section, a heading that only mentions a topic is about something else.
            mentioned = headings.topic_of(child.title)
            is_steps = mentioned == "next" or (mentioned == "remaining" and not nested)
            topic = mentioned if is_steps else named_topic(child.title) or (None if nested else mentioned)
            if not nested and not named_topic(child.title) and self._is_step(child, topic):
                topic = "plan"
            if topic in STEPS and says_done(child.title):
                topic = "completed"
            dated = is_session(child) and is_dated(child.title)
            if dated and topic != "next":
                topic = None  # What follows a date is that day's subject, whatever words it has.
            if position in old or topic == "past":
                self.older.append(child)
            elif is_session(child) and topic in (None, "summary") and not (nested and says_done(child.title)):
                self.sessions += [child.title] if (dated or is_counted(child.title)) and not topic else []
                self._read(child, "summary")
            else:
                self._read(child, topic or inherited)

    def _is_step(self, section: TextSection, topic: Topic | None) -> bool:
        """Whether its number makes it a step: "Step 2" does, and so does "2." in a file about the next session."""
        if _NUMBERED_STEP.match(section.title):
            return topic not in ("completed", *STEPS)
        return not topic and is_numbered(section.title) and named_topic(self.title) in STEPS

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
        elif topic in PROSE:
            self._read_prose(section, topic)
        elif topic:
            self._read_list(section, topic)

    def _read_empty(self, section: TextSection, topic: Topic | None) -> None:
        # "## Next: ship the parser" has its content in the heading.
        label, *rest = _AFTER_LABEL.split(section.title, maxsplit=1)
        if topic and rest and not section.blocks and headings.only_names_topic(label):
            self._read(TextSection(label, blocks=[Block("text", rest[0])]), topic)
        elif section.blocks:
            self.prose[None].append(section)
        else:
            self.replace_heading(section.title)

    def _read_prose(self, section: TextSection, topic: Topic | None) -> None:
        blocks = section.blocks if topic in ("done_when", "reading", None) else self._lift(section, topic)
        if topic == "summary":
            boxed = [block.kind == "item" and re.match(r"\[[ xX]\] ", block.text) for block in blocks]
            self._add("remaining", items_of([block for block, box in zip(blocks, boxed, strict=True) if box]))
            blocks = [block for block, box in zip(blocks, boxed, strict=True) if not box]
        if topic == "goal" and (marks := list(takewhile(_states_the_status, blocks))):
            self.prose["summary"].append(TextSection(section.title, section.level, marks))
            blocks = blocks[len(marks) :]
        if blocks:
            self.prose[topic].append(TextSection(section.title, section.level, blocks))
        else:
            self.replace_heading(section.title)
        if is_session(section) and not headings.named_topic(section.title):
            self._read_children(section)
        else:
            nested = topic != "summary" and section.title != self.wrapper
            self._read_children(section, None if topic == "overview" else topic, nested=nested)

    def _read_list(self, section: TextSection, topic: Topic) -> None:
        if topic == "start":
            # "Start here" is either the steps themselves, or the state of things with the steps under a label.
            labelled = lift_labels(section.blocks)[1] + section.children
            if any(headings.named_topic(part.title) in STEPS for part in labelled):
                return self._read_prose(section, "summary")
            state = list(takewhile(_states_a_value, section.blocks))
            if 0 < len(state) < len(section.blocks):
                self.prose["summary"].append(TextSection(blocks=state))
                section = TextSection(section.title, section.level, section.blocks[len(state) :], section.children)
        blocks = self._lift(section, topic)
        if topic in STEPS:
            blocks = self._without_asides(section, blocks, topic)
        items = items_of(blocks)
        # Above prose, "Next step: ship the parser" is the step, and the prose is about it.
        label, *task = _AFTER_LABEL.split(section.title, maxsplit=1)
        in_heading = topic == "next" and task and len(work_in(task[0]).split()) > 1 and named_topic(label) == "next"
        if in_heading and items and not section.children and all(block.kind in ("text", "code") for block in blocks):
            items = [Item(f"{task[0]}\n{join(blocks)}")]
        # "Importer: done" below "Status" is part of what its items say.
        specific = section.level > 2 and not named_topic(section.title) and topic not in ("changed", "next")
        is_headed_steps = topic in STEPS and section.level > 0
        qualifies = (topic in ("constraints", "later") or is_headed_steps) and headings.qualifies_items(section.title)
        lead = section.title if specific or qualifies else ""
        self._add(topic, prefixed(lead, items) if items else [])
        if section.title.lower() in _FIRST_STEP:
            self.first_steps += [item.text for item in items]
        if not (lead and items):
            self.replace_heading(section.title)
        old = older(section.children) if topic in STEPS else set()
        for position, child in enumerate(section.children):
            # "1. Test" below "Next steps" is a step, though "Test" alone would name a topic.
            is_step = topic in STEPS and re.match(r"\d+[.)] ", child.title)
            own = None if is_step else headings.named_topic(child.title)
            if topic not in STEPS and headings.topic_of(child.title) == "next":
                own = "next"
            if position in old:
                self.older.append(child)
            elif (own and own not in (*PROSE, "plan")) or (
                topic in STEPS
                and (own in ("goal", "overview", "summary", "done_when") or headings.is_aside(child.title))
            ):
                self._read(child, own)
            else:
                self._add(topic, prefixed(lead, items_under(child)))
        return None

    def _without_asides(self, section: TextSection, blocks: list[Block], topic: Topic) -> list[Block]:
        """The steps of a section, without their goal, remarks, estimates, or a line that says there are none."""
        theme = _AFTER_LABEL.split(section.title.partition("(")[0], maxsplit=1)[1:]
        if topic == "next" and not self.steps() and theme and len(work_in(theme[0]).split()) > 2:
            self.themes += theme
        # Beside a list, a paragraph such as "The editor is done." is a remark on it.
        listed = section.children or any(block.kind in ("item", "table") for block in blocks)
        steps = []
        for block in blocks:
            remark = listed and block.kind == "text" and _REMARK.match(block.text) and not introduces(block)
            # So is an opening that gives no order, and one such as "By priority:" that only leads to subsections.
            if block is blocks[0] and block.kind == "text" and not is_order(block.text):
                numbered = len(blocks) > 1 and blocks[1].kind == "item" and blocks[1].source.startswith("1.")
                leads = introduces(block) and section.children and len(blocks) == 1
                remark = remark or leads or (numbered and not introduces(block) and not label_of(block.text))
            label = label_of(block.text) if block.kind == "text" else None
            if label and label[1] and named_topic(label[0]) in ("goal", "done_when") and len(blocks) > 1:
                self._read(TextSection(label[0], blocks=[Block("text", label[1])]), named_topic(label[0]))
            elif remark or _is_no_step(block.text):
                self.prose[None].append(TextSection(section.title, blocks=[block]))
            else:
                steps.append(block)
        return steps

    def _lift(self, section: TextSection, topic: Topic | None) -> list[Block]:
        """Read the labelled parts as sections of their own, and return the remaining blocks."""
        if not section.level and section.title:  # Already a labelled part.
            return section.blocks
        blocks, parts = lift_labels(section.blocks, within=topic, in_list=topic not in PROSE)
        for part in parts:
            self._read(part, headings.named_topic(part.title))
        return blocks

    def _add(self, topic: Topic, items: list[Item]) -> None:
        for item in items:
            if item.done and topic in (*STEPS, "blockers", "questions"):
                self.items["completed"].append(item.text)
            elif item.done is False and topic == "completed":
                self.items["remaining"].append(item.text)
            elif (
                topic == "completed" and (label := label_of(item.text)) and label[1] and named_topic(label[0]) == "next"
            ):
                self.items["next"].append(label[1])
            elif topic == "completed" and UNFINISHED.search(item.text.partition("\n")[0]):
                self.items["plan"].append(item.text)
            elif item.done is not None and topic == "checks":
                self.items[topic].append(f"[{'x' if item.done else ' '}] {item.text}")
            else:
                self.items[topic].append(item.text)

    def replace_heading(self, title: str) -> None:
        if title and not headings.only_names_topic(title):
            self.replaced_headings.append(title)

    def _read_unmarked_steps(self) -> None:
        """With no section of next steps, look in the unknown ones: for a "Next:" label, a plan, or empty boxes."""
        unknown, self.prose[None] = self.prose[None], []
        for section in unknown:
            staying, parts = lift_labels(section.blocks)
            if parts and any(named_topic(part.title) in STEPS for part in parts):
                section = TextSection(section.title, section.level, staying)
                for part in parts:
                    self._read(part, named_topic(part.title))
            self.prose[None].append(section)
        if not self.steps():
            for blocks in (self.intro, *(section.blocks for section in self.prose[None])):
                self._add("remaining", [item for item in items_of(blocks) if item.done is False])
        if not self.steps():
            self._guess_steps()

    def _guess_steps(self) -> None:
        sections = [section for topic in ("summary", None) for section in self.prose[topic]]
        score, section = likeliest_steps(sections)
        if score >= LIKELY:
            self._add("remaining", prefixed(section.title, items_of(section.blocks)))
            for topic in ("summary", None):
                self.prose[topic] = [other for other in self.prose[topic] if other is not section]
        elif score >= POSSIBLE:
            self.closest = section

    def steps(self) -> list[str]:
        return [step for topic in STEPS for step in self.items[topic]]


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


def _is_no_step(text: str) -> bool:
    label = label_of(text)
    is_estimate = label is not None and bool(label[1]) and headings.is_aside(label[0])
    return is_estimate or headings.says_none(text) or bool(_READ_THIS.fullmatch(text))


def _is_plain_item(block: Block) -> bool:
    return block.kind == "item" and not label_of(block.text)


def _states_a_value(block: Block) -> bool:
    """As "**Last merge:** 1a2b3c" does, where a label that introduces a list does not."""
    label = label_of(block.text)
    return label is not None and bool(label[1]) and not label[1].endswith(":")


def _states_the_status(block: Block) -> bool:
    label = label_of(block.text)
    return label is not None and label[0].lower() == "status" and _states_a_value(block)


def _is_title(section: TextSection) -> bool:
    """Whether a first heading below H1 names the document, rather than being the first of its sections."""
    return headings.subject_of(section.title) != section.title and headings.named_topic(section.title) is None
