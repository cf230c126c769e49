"""The mirror's Cypher runs on Ladybug, a real embedded engine. It needs its tables declared, where Neo4j does not."""

import socket
import sys
from contextlib import nullcontext
from typing import get_args

import ladybug
import pytest

from handoff.adapters.outbound import neo4j
from handoff.gateway.base.errors import Conflict
from handoff.gateway.provenance.api import EdgeKind, GraphChanges, NodeKind
from tests.test_docs import examples

[MANUALS_QUERY] = examples("docs/guides/trace-work.md", "cypher")
HOSTILE = "x'}) DETACH DELETE h; // \\u0027 \\' \" `$id` {a}\n:exit\r\x1b[2J\u202e 日本 🙂\U000e0041 \\"


class Mirror:
    def __init__(self):
        self._engine = ladybug.Connection(ladybug.Database(buffer_pool_size=1 << 28, max_db_size=1 << 30), 1)
        labels = [neo4j.label(kind) for kind in get_args(NodeKind)]
        for label in labels:
            names = neo4j.HANDOFF_PROPERTIES if label == "Handoff" else ["name", "project_id"]
            columns = ", ".join(f"{name} {'INT64' if name == 'version' else 'STRING'}" for name in names)
            self.ask(f"CREATE NODE TABLE {label}(id STRING PRIMARY KEY, {columns})")
        self.ask("CREATE NODE TABLE HandoffSync(id STRING PRIMARY KEY, cursor STRING, runs INT64)")
        said = "intent STRING, committed BOOL, result STRING, outcome STRING, rationale STRING, unblock STRING"
        targets = "Project;Agent Person;Agent Person;Agent Person;File;Command;Test;Decision;Decision;Blocker;FollowUp"
        for kind, to in zip(get_args(EdgeKind), f"{targets};Handoff Memory;Handoff;Handoff".split(";"), strict=True):
            pairs = ", ".join(f"FROM Handoff TO {label}" for label in to.split())
            self.ask(f"CREATE REL TABLE {kind.upper()}({pairs}, {said}, position INT64)")

    def ask(self, text, parameters=None):
        return self._engine.execute(text, parameters).get_all()

    def transact(self, work):
        self.ask("BEGIN TRANSACTION")
        try:
            result = work(lambda statement: next(iter(self.ask(*statement)), [None])[0])
        except Conflict:
            self.ask("ROLLBACK")
            raise
        self.ask("COMMIT")
        return result

    def names(self, label):
        return sorted(name for (name,) in self.ask(f"MATCH (n:{label}) RETURN n.name"))


@pytest.fixture
def mirror(monkeypatch):
    made = Mirror()
    monkeypatch.setattr(neo4j, "connected", lambda *_: nullcontext(made.transact))
    return made


@pytest.fixture(autouse=True)
def _no_database_of_the_user(monkeypatch):
    for name in ("URI", "USERNAME", "PASSWORD", "DATABASE"):
        monkeypatch.delenv(f"NEO4J_{name}", raising=False)


@pytest.fixture
def ana(served, monkeypatch):
    monkeypatch.setenv("HANDOFF_URL", served.url)
    monkeypatch.setenv("HANDOFF_TOKEN", served.token("ana"))
    return served.client("ana")


@pytest.fixture(params=["parameters", "script"])
def sync(request, handoff, mirror):
    since = []

    def by_script():
        printed = handoff("graph", "sync", "--print", *since)
        assert printed.status == 0, printed.err
        for line in printed.out.splitlines()[len(neo4j.schema()) :]:
            mirror.ask(line)
        since[:] = printed.err.split()[-2:]

    def by_parameters():
        done = handoff("graph", "sync", "--uri", "unused")
        assert done.status == 0, done.err

    return by_script if request.param == "script" else by_parameters


def test_the_mirror_follows_edits_hiding_and_deletion(ana, mirror, sync):
    first = ana.create(
        goal="Fix the cart",
        name="Cart",
        changed_files=[{"path": "cart.py", "committed": True}, "old.py"],
        validation=[{"check": "pytest", "result": "passed"}],
        commands_run=["make"],
        blockers=["No key"],
        next_steps=["Ship"],
    )
    ana.create(goal="Mine", visibility="private", changed_files=["secret.py"])
    second = ana.create(goal="Finish", supersedes_handoff_id=first.code, changed_files=["cart.py"], decisions=["Round"])
    chain = "MATCH (a:Handoff)-[:SUPERSEDES]->(b) RETURN a.goal, b.goal, b.state"
    sync()
    assert mirror.ask(chain) == [["Finish", "Fix the cart", "superseded"]]
    assert mirror.ask("MATCH (:Handoff)-[r:CHECKED]->(t) RETURN t.name, r.outcome") == [["pytest", "passed"]]
    assert mirror.names("File") == ["cart.py", "old.py"]

    ana.update(second.code, decisions=["Truncate"])
    ana.delete(first.code)
    sync()
    assert mirror.ask(chain) == [["Finish", None, None]]
    assert [mirror.names(label) for label in ("File", "Decision", "Test")] == [["cart.py"], ["Truncate"], []]

    ana.update(second.code, visibility="private")
    sync()
    assert mirror.ask("MATCH (n) RETURN label(n)") == [["HandoffSync"]]
    ana.update(second.code, visibility="project")
    sync()
    assert mirror.ask(chain) == [["Finish", None, None]]


def test_the_manuals_query_finds_who_changed_a_file(ana, handoff, mirror):
    code = ana.create(goal="Fix the cart", changed_files=["src/cart.py"]).code
    handoff("graph", "sync", "--uri", "unused")
    assert mirror.ask(MANUALS_QUERY) == [[code, "Fix the cart", "open"]]


def test_users_text_stays_text(ana, mirror, sync):
    ana.create(goal=HOSTILE, decisions=[{"text": HOSTILE, "rationale": HOSTILE}])
    sync()
    assert mirror.ask("MATCH (h:Handoff)-[r:DECIDED]->(d) RETURN h.goal, r.rationale, d.name") == [[HOSTILE] * 3]


def test_a_literal_holds_nothing_that_a_parser_or_terminal_could_act_on():
    assert neo4j.literal("\\u0027'\n\x1b") == r"'\\' + 'u0027\'\u000a\u001b'"


def test_the_database_keeps_the_cursor(either_backend, handoff, mirror):
    def updated(*options):
        return handoff("graph", "sync", "--uri", "unused", "--json", *options).json["updated"]

    handoff("create", "--goal", "One")
    assert [updated(), updated()] == [1, 0]
    handoff("create", "--goal", "Two")
    assert [updated(), updated("--full")] == [1, 2]
    assert mirror.ask("MATCH (:Handoff)-[r:IN_PROJECT]->() RETURN count(r)") == [[2]]


def test_a_sync_goes_page_by_page_and_stops_when_another_overtakes_it(mirror):
    def fetch(cursor):
        if cursor == "g2":
            mirror.ask(*neo4j.save_cursor("shop", "g9"))
        return GraphChanges(project_id="shop", items=[], cursor={None: "g1", "g1": "g2", "g2": "g3"}[cursor], more=True)

    with pytest.raises(Conflict):
        neo4j.sync(fetch, mirror.transact, "shop", "shop")
    assert mirror.ask("MATCH (s:HandoffSync) RETURN s.cursor") == [["g9"]]


def test_each_fault_names_its_fix_and_never_the_password(ana, handoff, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}"
        for options, status, words in [
            ([], 2, "NEO4J_URI"),
            (["--uri", f"bolt://{place}", "--cursor", "g1"], 2, "--print"),
            (["--uri", f"bolt://{place}"], 1, "out of reach"),
            (["--uri", f"boltx://{place}"], 1, "no Neo4j address"),
            (["--uri", f"http://{place}"], 1, "no Neo4j address"),
            (["--uri", f"bolt://neo4j:hunter2@{place}"], 1, "NEO4J_PASSWORD"),
        ]:
            done = handoff("graph", "sync", *options)
            assert (done.status, words in done.err, "hunter2" in done.err) == (status, True, False), done.err
        monkeypatch.setitem(sys.modules, "neo4j", None)
        assert ".[neo4j]" in handoff("graph", "sync", "--uri", f"bolt://{place}").err
