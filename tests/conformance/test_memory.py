import json

import pytest

from conformance.memory import pack, retrieval
from conformance.memory.__main__ import main
from conformance.memory.cases import Case, Unreadable, read_cases
from conformance.memory.datasets import Dialogue, Question, read_dialogues
from tests.support.embedding import require_model

LOCOMO = {
    "conversation": {
        "session_10": [{"speaker": "B", "dia_id": "D10:1", "text": "Look!", "blip_caption": "a kite"}],
        "session_2": [{"speaker": "A", "dia_id": "D2:1", "text": "I drive a red car to work."}],
        "session_2_date_time": "noon",
    },
    "qa": [
        {"question": "Who has a kite?", "evidence": ["D10:01; D9:9"], "category": 1},
        {"question": "Which vehicle is used for commuting?", "evidence": ["D2:1"], "category": 4},
        {"question": "Whose boat?", "evidence": ["D2:1"], "category": 5},
    ],
}
LONGMEMEVAL = {
    "question_id": "q1",
    "question": "What breed is my dog?",
    "haystack_session_ids": ["s1", "s2"],
    "haystack_sessions": [
        [{"role": "user", "content": "word " * 2000}, {"role": "assistant", "content": "A dog breed."}],
        [{"role": "user", "content": "My dog is a beagle.", "has_answer": True}],
    ],
    "answer_session_ids": ["s2"],
}


def written(tmp_path, *samples, encoding="utf-8"):
    (tmp_path / "data").write_text(json.dumps(samples), encoding=encoding)
    return tmp_path / "data"


@pytest.mark.parametrize("hybrid", [False, True])
def test_the_built_in_pack_passes(serve, hybrid):
    served = serve(embedding_model=require_model() if hybrid else None)
    owner = served.client("owner", role="admin")
    cases = [case for path in pack.BUILT_IN for case in read_cases(path)]
    assert {case.name: found for case in cases if (found := pack.faults(served.url, owner, case))} == {}


@pytest.mark.parametrize("door", ["mcp", "a2a", "cli"])
def test_no_door_gives_an_outdated_fact_first_and_unmarked(served, door):
    owner = served.client("owner", role="admin")
    cases = read_cases(pack.BUILT_IN[1])[:6]  # A newer record that leads, a dispute, and a mark.
    assert {case.name: found for case in cases if (found := pack.faults(served.url, owner, case, door))} == {}


@pytest.mark.parametrize(
    ("order", "field", "label", "faults"),
    [("on", None, "", 2), ("o", "id", "", 1), ("o", None, "; disputed by id", 1), ("no", None, "", 0)],
)
def test_the_items_and_the_pack_are_each_judged_for_an_outdated_fact(order, field, label, faults):
    said = {"o": "We use npm.", "n": "We use bun."}
    case = Case(
        query="q", memories=[{"content": text} for text in said.values()], outdated=said["o"], current=said["n"]
    )
    items = [{"content": said[each], "newer_memory_id": field} for each in order]
    text = "From memory" + "".join(f"\n- [fact{label}] {said[each]}" for each in order)
    assert len(list(pack.judge(case, {"items": items, "pack": text}))) == faults


def test_a_case_fails_on_what_is_missing_and_on_what_must_not_be_recalled(served):
    case = Case(query="port", memories=[{"content": "The port is 5432."}], expect=["5433"], reject=["5432"])
    found = pack.faults(served.url, served.client("owner", role="admin"), case)
    assert found == ["did not recall '5433'", "recalled '5432'"]


def test_the_command_reports_hybrid_beside_the_default_and_bm25(tmp_path, monkeypatch, capsys):
    arguments = ["locomo", str(written(tmp_path, LOCOMO)), "--half", "both", "--embedding-model", require_model()]
    monkeypatch.setattr("sys.argv", ["memory", *arguments])
    assert main() == 0
    rows = [line.split(" | ")[:2] for line in capsys.readouterr().out.splitlines()[-3:]]
    assert rows == [["| Stemmed BM25", "50.0"], ["| Default", "50.0"], ["| Hybrid", "100.0"]]


def test_a_broken_model_is_not_reported_as_hybrid(serve, tmp_path):
    owner = serve(embedding_model=str(tmp_path)).client("owner", role="admin")
    with pytest.raises(retrieval.NotHybrid, match="embedding model"):
        retrieval.wait_for_vectors(owner, "team")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_locomo_is_read_in_order_without_its_unanswerable_questions(tmp_path, encoding):
    (dialogue,) = read_dialogues("locomo", written(tmp_path, {}, LOCOMO, encoding=encoding), "held-out")
    assert dialogue.records == [("D2:1", "A: I drive a red car to work."), ("D10:1", "B: Look! [photo: a kite]")]
    assert [question.evidence for question in dialogue.questions] == [{"D10:1"}, {"D2:1"}]


def test_longmemeval_is_scored_by_session(tmp_path, served):
    path = written(tmp_path, LONGMEMEVAL, LONGMEMEVAL | {"question_id": "q2_abs"})
    (dialogue,) = read_dialogues("longmemeval", path, "both")
    assert [record.label for record in dialogue.records] == ["s1", "s1", "s2"]
    assert list(retrieval.by_gateway(served.client("owner", role="admin"), dialogue)) == [["s2"]]


def test_scores_count_each_label_once():
    dialogue = Dialogue([], [Question("", frozenset("ez")), Question("", frozenset("f"))])
    assert retrieval.scores([dialogue], [list("aaabcde"), list("abcdef")]) == [50, 100, 25, 75]


@pytest.mark.parametrize("text", ["", "{", "[]", "[1, 2]", '{"query": "port"}'])
def test_a_wrong_file_is_named(tmp_path, text):
    (path := tmp_path / "wrong.json").write_text(text)
    for read in (read_cases, lambda path: read_dialogues("locomo", path, "both")):
        with pytest.raises(Unreadable, match=r"wrong\.json"):
            read(path)
