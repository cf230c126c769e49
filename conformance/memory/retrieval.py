"""Retrieval recall on a data set: the gateway's, beside stemmed BM25 on the same records and questions."""

import re
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import closing

from conformance.memory.datasets import Dialogue
from handoff import Client, errors

DEPTHS = (5, 10)

_ITEMS, _BUDGET = 100, 100_000
_STALLED_SECONDS = 300
_STOP_WORDS = """a about after all also an and any are as at be been before being but by can could did do does for from
had has have he her hers him his how i if in into is it its me my of on or our s she should so some t than that the
their them then there these they this those to us was we were what when where which who whom whose why will with would
you your"""

Ranking = list[str]


class NotHybrid(Exception):
    """A figure measured now would be text recall's, under the wrong name."""


def by_bm25(dialogue: Dialogue) -> Iterator[Ranking]:
    """SQLite's FTS5 with Porter stemming, without stop words, any term matching."""
    stop_words = set(_STOP_WORDS.split())
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE records USING fts5(label UNINDEXED, text, tokenize=porter)")
        database.executemany("INSERT INTO records VALUES (?, ?)", dialogue.records)
        for question in dialogue.questions:
            words = dict.fromkeys(re.findall(r"[^\W_]+", question.text.lower()))
            terms = " OR ".join(f'"{word}"' for word in words if word not in stop_words) or '""'
            best = "SELECT label FROM records WHERE records MATCH ? ORDER BY rank LIMIT ?"
            yield [label for (label,) in database.execute(best, (terms, _ITEMS))]


def by_gateway(owner: Client, dialogue: Dialogue) -> Iterator[Ranking]:
    project = owner.project_create(f"evaluation-{uuid.uuid4().hex[:12]}").project_id
    labels: dict[str, str] = {}
    for record in dialogue.records:
        try:
            saved = owner.memory_remember(content=record.text, project_id=project, scope="project", source="import")
        except errors.InvalidInput:  # It looks like a secret. Its questions count as missed.
            continue
        labels.setdefault(saved.memory_id, record.label)
    wait_for_vectors(owner, project)
    limit = max(DEPTHS) if len({record.label for record in dialogue.records}) == len(dialogue.records) else _ITEMS
    for question in dialogue.questions:
        recalled = owner.memory_recall(query=question.text, project_id=project, limit=limit, budget=_BUDGET)
        yield [labels[item.memory_id] for item in recalled.items]


def wait_for_vectors(client: Client, project: str) -> None:
    """Recall's notices say when the model or some vectors are missing."""
    last, since = "", time.monotonic()
    while True:
        notices = client.memory_recall(query="zzzz", project_id=project, limit=1).notices
        if not (notice := next((each for each in notices if "words only" in each), None)):
            return
        if notice != last:
            last, since = notice, time.monotonic()
        if not re.search("still loading|not embedded yet", notice) or time.monotonic() - since > _STALLED_SECONDS:
            raise NotHybrid(notice)
        time.sleep(0.1)


def scores(dialogues: list[Dialogue], rankings: list[Ranking]) -> list[float]:
    """At each depth, the percentage of questions with any evidence found; then the mean share of evidence found."""
    questions = [question for dialogue in dialogues for question in dialogue.questions]
    shares = [
        [
            len(question.evidence.intersection(list(dict.fromkeys(ranking))[:depth])) / len(question.evidence)
            for question, ranking in zip(questions, rankings, strict=True)
        ]
        for depth in DEPTHS
    ]
    hits = [sum(share > 0 for share in each) for each in shares]
    return [100 * total / len(questions) for total in (*hits, *map(sum, shares))]
