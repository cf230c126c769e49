"""Which search terms a handoff has: its words, its title's words once more, and its changed files."""

import hashlib
from collections.abc import Iterable

from handoff.gateway.base.json_input import strings_in
from handoff.gateway.base.terms import index_terms
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs import storage
from handoff.gateway.handoffs.messages import Artifact, Envelope
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.store import search_index
from handoff.gateway.store.tables import HandoffRow

# Attachments can be far larger than a packet, and every other write waits while they are split into terms.
_MOST_ATTACHED_CHARACTERS = 256 * 1024
_DEEPEST_PATH = 16


def title_term(term: str) -> str:
    return f"^{term}"


def path_key(path: str) -> str:
    """The same for every way of writing one path."""
    return "/".join(_segments(path))


def file_term(path: str) -> str:
    return "@" + hashlib.blake2s(path_key(path).encode(), digest_size=8).hexdigest()


def file_terms(path: str) -> set[str]:
    """What finds a changed file: its path, each end of it, and each folder above it."""
    steps = _segments(path)[-_DEEPEST_PATH:]
    runs = (run for cut in range(len(steps)) for run in (steps[cut:], steps[: cut + 1]))
    return {file_term(path), *(file_term("/".join(run)) for run in runs)}


def terms_of(row: HandoffRow, packet: Packet, attached: Iterable[Envelope | Artifact]) -> set[str]:
    texts = dict.fromkeys(strings_in([packet.model_dump(exclude_defaults=True), row.token_agent, row.claimed_agent]))
    parts = [[part.text, part.data, part.filename, part.url] for holder in attached for part in holder.parts]
    more = "\n".join(text for text in strings_in(parts) if text not in texts)[:_MOST_ATTACHED_CHARACTERS]
    terms = index_terms("\n".join([*texts, more, *packet.extra]))
    terms.update(map(title_term, index_terms(f"{row.name or ''}\n{row.goal}")))
    for file in packet.changed_files:
        terms |= file_terms(file.path)
    return terms


def reindex(write: Write, row: HandoffRow) -> None:
    attached: list[Envelope | Artifact] = [*storage.own_artifacts(write, row)]
    attached += reversed(storage.own_messages(write, row))
    terms = terms_of(row, storage.load_packet(write, row), attached)
    search_index.remove(write.tx, row.seq)
    search_index.add(write.tx, row.seq, terms)
    write.tx.update(HandoffRow, row, term_count=len(terms))


def _segments(path: str) -> list[str]:
    return [step for step in path.strip().casefold().replace("\\", "/").split("/") if step not in ("", ".")]
