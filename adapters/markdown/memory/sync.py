"""A three-way sync: each page in a folder, its record, and the digest of what both said last time."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from handoff.adapters.markdown.memory.page import MemoryPage, changes, file_name, id_in, page_of, parse, render
from handoff.adapters.markdown.memory.report import Action, Report, Send, listed, project_here
from handoff.adapters.markdown.packets.reading import decode
from handoff.gateway.base.errors import Conflict, InvalidInput, NotFound
from handoff.gateway.base.files import atomic_file
from handoff.gateway.memory.api import MEMORY_GET, MEMORY_REMEMBER, MEMORY_UPDATE, Memory, Saved

_LIVE = ("active", "pending")
_MOST_STRANGERS = 10
_NOT_PAGES = ("readme.md", "claude.md", "agents.md")
_LARGEST_FILE = 1024 * 1024


# The folder of pages. Links are never followed, so nothing outside it is read or written.


class Folder:
    def __init__(self, root: Path, *, dry_run: bool) -> None:
        self.root = root
        self.dry_run = dry_run

    def names(self) -> list[str]:
        found = []
        for parent, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += [
                Path(parent, name).relative_to(self.root).as_posix()
                for name in files
                if name.lower().endswith(".md") and name.lower() not in _NOT_PAGES and not name.startswith(".")
            ]
        return sorted(found)

    def read(self, name: str) -> str:
        path = self.root / name
        if path.is_symlink() or not path.is_file():
            raise InvalidInput("This is a link or a device, which is not followed. Put the page itself here.")
        return read_text(path)

    def has(self, name: str) -> bool:
        return os.path.lexists(self.root / name)

    def write(self, name: str, text: str) -> None:
        if self.dry_run:
            return
        self.root.mkdir(parents=True, exist_ok=True)
        with atomic_file(self.root / name, mode=0o666, durable=False) as file:
            file.write(text.encode())

    def remove(self, name: str) -> None:
        if not self.dry_run:
            (self.root / name).unlink()


@dataclass
class Sync:
    send: Send
    folder: Folder
    report: Report
    personal: bool = False
    pending: bool = False
    adopt: bool = False
    _records: dict[str, Memory] = field(default_factory=dict)
    _project_id: str | None = None
    _paged: dict[str, str] = field(default_factory=dict)
    """The page that stands for each record."""
    _awaiting: set[str] = field(default_factory=set)
    """Records whose page holds an edit that is still pending."""

    async def run(self) -> None:
        self._records = {memory.memory_id: memory for memory in await listed(self.send, _LIVE)}
        sources, unread = {}, []
        for name in self.folder.names():
            unread.append(name)
            with self.report.naming_faults(name):
                sources[name] = self.folder.read(name)
                unread.pop()
        if len(sources) > _MOST_STRANGERS and not self.adopt and not any(map(id_in, sources.values())):
            raise InvalidInput(
                f"This folder has {len(sources)} Markdown files and was never synced. "
                "Name an empty folder, or add --adopt to make a record of each."
            )
        of_pages = [await self._latest(each) for each in map(id_in, sources.values()) if each]
        projects = frozenset(each.project_id for each in of_pages if each and each.project_id)
        self._project_id = await project_here(self.send, projects)
        for name in sorted(sources, key=lambda name: id_in(sources[name]) is None):
            with self.report.naming_faults(name):
                await self._sync_page(name, sources[name])
        for memory in await listed(self.send, _LIVE if self.pending else ["active"]):
            name = file_name(memory)
            has_page = memory.memory_id in self._paged or memory.memory_id in self._awaiting or name in unread
            if has_page or not (memory.project_id == self._project_id if memory.project_id else self.personal):
                continue
            while self.folder.has(name):
                name = f"{name.removesuffix('.md')}-2.md"
            with self.report.naming_faults(name):
                self.folder.write(name, render(page_of(memory)))
                self.report.note("written", name, memory.memory_id)

    async def _sync_page(self, name: str, source: str) -> None:
        memory_id = id_in(source)
        memory = await self._latest(memory_id) if memory_id else None
        if memory is None:
            if memory_id and not self.adopt:
                raise NotFound("This gateway has no such record that you can read. To save it anew, add --adopt.")
            return await self._add(name, parse(source))
        if memory.status == "deleted":
            return self._remove(name, memory, "It was forgotten.")
        twin = self._claim(name, memory)
        page = parse(source)
        record = page_of(memory, page.synced)
        if page.digest in (page.synced, record.digest):
            if twin:
                return self._remove(name, memory, f"It repeats {twin}.")
            return self._show(name, source, memory)
        if twin:
            raise InvalidInput(f"It has the same record as {twin}. For a new record, remove the id line.")
        if memory.status not in _LIVE:
            raise Conflict(
                f"The page was edited, and its record is now {memory.status}. "
                "Remove the id line to save it anew, or delete the page."
            )
        return await self._merge(name, page, record, memory)

    async def _merge(self, name: str, page: MemoryPage, record: MemoryPage, memory: Memory) -> None:
        if (page.scope or record.scope, page.scope_id or record.scope_id) != (record.scope, record.scope_id):
            raise InvalidInput("A record's scope cannot change. Remove the id line to save a new record.")
        ours = replace(
            record,
            text=page.text if page.text_changed else record.text,
            fields=page.fields if page.fields_changed else record.fields,
        )
        theirs = replace(
            ours,
            text=record.text if record.text_changed else ours.text,
            fields=record.fields if record.fields_changed else ours.fields,
        )
        if ours != theirs:
            self.folder.write(name, render(replace(ours, synced=record.digest), theirs, foreign=page.foreign))
            raise Conflict("The page and its record both changed. Keep what is right in the page, and sync again.")
        changed = changes(record, ours)
        if self.report.dry_run:
            return self.report.note("updated", name, memory.memory_id, ", ".join(changed))
        saved = await self.send(MEMORY_UPDATE, {"memory_id": memory.memory_id, "version": memory.version, **changed})
        return self._saved("updated", name, page, saved, ", ".join(changed))

    async def _add(self, name: str, page: MemoryPage) -> None:
        fields = dict(page.fields)
        if fields.pop("status", "pending") != "pending":
            raise InvalidInput("A new page cannot be archived or invalidated. Remove its status, or the page.")
        if self.report.dry_run:
            return self.report.note("added", name)
        # What is written in a shared folder is for the project, even a preference.
        place = {"scope": page.scope or "project", "scope_id": page.scope_id, "project_id": self._project_id}
        fields |= {each: value for each, value in place.items() if value}
        source = "inferred" if "status" in page.fields else "sync"
        saved = await self.send(MEMORY_REMEMBER, {"content": page.text, "source": source, **fields})
        self._project_id = self._project_id or saved.project_id
        if twin := self._paged.get(saved.memory_id):
            return self._remove(name, saved, f"It repeats {twin}.")
        return self._saved("added", name, page, saved)

    def _saved(self, action: Action, name: str, page: MemoryPage, saved: Saved, detail: str = "") -> None:
        self._claim(name, saved)
        self._records.pop(saved.supersedes_memory_id or "", None)
        self._records[saved.memory_id] = saved
        if saved.status not in _LIVE:
            return self._remove(name, saved, f"It is {saved.status}.")
        self.folder.write(name, render(page_of(saved), foreign=page.foreign))
        if saved.conflict_id:
            action, detail = "conflict", f"It contradicts another record: see {saved.conflict_id}."
        elif saved.status == "pending":
            action, detail = "waiting", "A person must review it."
        return self.report.note(action, name, saved.memory_id, detail)

    def _show(self, name: str, source: str, memory: Memory) -> None:
        """Brings a page without edits up to date."""
        if memory.status not in _LIVE:
            return self._remove(name, memory, f"It is {memory.status}.")
        page, record = parse(source), page_of(memory)
        if page == record:
            self.report.unchanged += 1
        elif page.text != record.text and not (memory.project_id or self.personal):
            self.report.note("skipped", name, memory.memory_id, "It is personal. Add --personal to write it.")
        else:
            self.folder.write(name, render(record, foreign=page.foreign))
            self.report.note("written", name, memory.memory_id)
        return None

    def _remove(self, name: str, memory: Memory, why: str) -> None:
        self.folder.remove(name)
        self.report.note("removed", name, memory.memory_id, why)

    def _claim(self, name: str, memory: Memory) -> str | None:
        """Returns the page that already stands for the record, if there is one."""
        if memory.status == "pending" and memory.supersedes_memory_id:
            self._awaiting.add(memory.supersedes_memory_id)
        first = self._paged.setdefault(memory.memory_id, name)
        return None if first == name else first

    async def _latest(self, memory_id: str) -> Memory | None:
        """The record, or the last of its successors."""
        memory, seen = None, set()
        following: str | None = memory_id
        while following and following not in seen:
            seen.add(following)
            try:
                memory = self._records.get(following) or await self.send(MEMORY_GET, {"memory_id": following})
            except NotFound:
                break
            following = None if memory.status == "deleted" else memory.superseded_by_memory_id
        return memory


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise InvalidInput("The file is larger than 1 MiB. Split it.")
    return decode(data)
