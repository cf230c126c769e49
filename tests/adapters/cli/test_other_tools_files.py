import io
from pathlib import Path

import pytest

from handoff.adapters.common.member_lists import people_in
from handoff.gateway.base.errors import InvalidInput

INPUTS = Path(__file__).parent / "inputs"


def test_create_takes_another_tools_json(handoff):
    made = handoff("create", str(INPUTS.parent.parent / "markdown/inputs/gsd-HANDOFF.json"), "--json").json
    saved = handoff("get", made["handoff_id"], "--json").json
    assert (saved["state"], saved["goal"][:13], len(saved["next_steps"])) == ("open", "Parcel labels", 2)


@pytest.mark.parametrize(("name", "people"), [("members.csv", ["ana", "ben"]), ("members-commented.txt", ["eve"])])
def test_only_the_addresses_of_a_list_are_added(handoff, monkeypatch, name, people):
    handoff("project", "create", "web")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO((INPUTS / name).read_bytes())))
    assert handoff("member", "add", "-").status == 0
    names = [member["name"] for member in handoff("member", "list", "--json").json["items"]]
    assert names == ["owner", *(f"{person}@example.com" for person in people)]


@pytest.mark.parametrize(
    "text",
    [
        'To: "Silva, Ana" <a@x.org>,\n Ben Okafor <b@x.org>',
        "Silva, Ana <a@x.org>; Okafor, Ben <b@x.org>",
        '"silva, ana" <a@x.org>, "ben@old.org" <b@x.org>',
        "Ana Silva,a@x.org,admin\nBen,b@x.org,reader",
        "sep=;\nDepot team;;\nName;E-Mail;Manager\nana;a@x.org;m@x.org\n;;\nben;b@x.org;m@x.org",
        'email\tnote\na@x.org\t"two\nlines"\nb@x.org\t',
        "name,email\nDesk # 4,a@x.org\nben,b@x.org",
        "a@x.org # on leave\n# c@x.org\n'b@x.org'",
        "a@x.org b@x.org",
    ],
)
def test_every_form_of_a_list_gives_the_same_people(text):
    assert people_in(text).names == ["a@x.org", "b@x.org"]


def test_subjects_are_kept_and_doubtful_words_are_named():
    assert people_in("ana, b@x.org\ncy").names == ["ana", "b@x.org", "cy"]
    assert people_in("Ana, b@x.org").left_out == ["Ana"]
    with pytest.raises(InvalidInput, match="Line 3 names nobody in column 2"):
        people_in("name,email\nAna,a@x.org\nBen,")


def test_a_page_keeps_another_tools_front_matter(handoff):
    page = Path("pages/staging.md")
    page.parent.mkdir()
    theirs = "aliases:\n- stage\nmeta:\n  type: x\n"
    page.write_text((INPUTS / "page-basic-memory.md").read_text().replace("tags:", f"{theirs}tags:"))

    def sync():
        changes = handoff("memory", "sync", "pages", "--json").json["changes"]
        for lines in ("title: Staging database\n", "permalink: notes/staging-database\n", "type: note\n", theirs):
            assert page.read_text().count(lines) == 1
        return [change["action"] for change in changes]

    assert (sync(), sync()) == (["added"], [])
    (record,) = handoff("memory", "list", "--json").json["items"]
    assert (record["content"], record["tags"]) == ("The staging database listens on port 5433.", ["database"])
    handoff("memory", "update", record["memory_id"], "--content", "The staging database listens on port 5434.")
    assert sync() == ["written"]
    page.write_text(page.read_text().replace("5434", "5435"))
    assert (sync(), sync()) == (["updated"], [])
