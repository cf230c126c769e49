import csv
import io
import json
import re
from contextlib import closing

import httpx

from handoff.gateway.base.settings import load_settings
from handoff.gateway.store.databases import find_database

FORMULA = '=HYPERLINK("x","é")'


def test_an_export_follows_every_page_and_a_name_stays_text(handoff, monkeypatch):
    for _ in range(5):
        handoff("create", "--goal", "G", "--agent", FORMULA)
    listed = handoff("audit", "list", "--json").json["items"]
    monkeypatch.setenv("HANDOFF_MAX_PAGE", "2")

    assert [json.loads(line) for line in handoff("audit", "export").out.splitlines()] == listed
    rows = csv.DictReader(io.StringIO(handoff("audit", "export", "--format", "csv", "--action", "create").out))
    assert [row["agent"] for row in rows] == [f"'{FORMULA}"] * 5


def test_verify_prints_a_head_and_fails_on_a_broken_chain(handoff):
    handoff("create", "--goal", "G")
    head = handoff("audit", "verify").out.split()[-1]
    assert handoff("audit", "verify", "--head", head).status == 0

    with closing(find_database(load_settings()).connect()) as connection:
        connection.execute("DELETE FROM events WHERE seq = 2")
    broken = handoff("audit", "verify")
    assert (broken.status, broken.out) == (1, "Broken. Event 2 is missing, and retention did not prune it.\n")


def test_the_list_tells_a_visitor_from_the_clock_and_names_the_project(served, clock, handoff, monkeypatch):
    ana = served.client("ana")
    httpx.get(ana.share(ana.create(goal="G", expires_at="1h").code).url)
    clock.advance(hours=2)
    monkeypatch.setenv("HANDOFF_URL", served.url)
    monkeypatch.setenv("HANDOFF_TOKEN", served.token("owner", role="admin"))

    listed = handoff("audit", "list").out
    assert re.search(r"share +ana +http +team .* until: [\d-]{10} \d\d:\d\d UTC", listed)
    assert re.search("link_read +someone not signed in", listed)
    assert re.search("expire +the clock", listed)
    assert handoff("audit", "list", "--subject", "nobody").out == "No event matches.\n"
