import copy
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.planted import HARMLESS, SECRETS
from handoff.gateway.base.redaction import Redaction, Secret, find_secrets, redact, redact_text

GITHUB = SECRETS["github"].secret
GITHUB_APP = SECRETS["github_app"].secret
WORD = SECRETS["dotenv"].secret


@pytest.mark.parametrize("name", SECRETS)
@pytest.mark.parametrize("around", ["§", "Notes\n§\nDone.", "İ配置\r\n§\r\n完成"])
def test_a_planted_secret_goes_whole_and_once(name, around):
    line, secret = SECRETS[name]
    text = around.replace("§", line)
    [found] = find_secrets(text)
    assert secret in text[found.start : found.end]
    assert find_secrets(redact_text(text)) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_a_look_alike_passes(text):
    assert redact({"summary": text}) == ({"summary": text}, [])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("dotenv", "DB_PASSWORD=[REDACTED:password]"),
        ("dsn", "postgresql://app:[REDACTED:password]@db.example.com:5432/shop"),
        ("dsn_unescaped", "mysql://root:[REDACTED:password]@db.example.com/shop"),
        ("odbc", "Server=db;Uid=sa;Pwd=[REDACTED:password];Encrypt=yes"),
        ("query", "GET https://api.example.com/v1/items?access_token=[REDACTED:token]&page=2"),
        ("bearer", "curl -H 'Authorization: Bearer [REDACTED:authorization]' https://api.example.com"),
        ("cookie", "Cookie: theme=dark; session=[REDACTED:cookie]; lang=en"),
        ("json", '{"clientSecret": "[REDACTED:secret]", "region": "eu"}'),
        ("sentence", "The staging password is [REDACTED:password]."),
        ("cjk_assignment", "请设置DB_PASSWORD=[REDACTED:password]然后重启"),
        ("handoff", "Connect with [REDACTED:handoff_token]"),
        ("pem", "The deploy key: [REDACTED:private_key]"),
        ("pem_encrypted", "The deploy key: [REDACTED:private_key]"),
    ],
)
def test_what_surrounds_a_secret_stays_readable(name, expected):
    assert redact_text(SECRETS[name].line) == expected


def test_a_token_under_a_secret_name_is_one_finding_of_its_own_kind():
    assert find_secrets(f"GH_TOKEN={GITHUB}") == [Secret("github_token", 9, 49)]


def test_a_secret_that_another_hid_goes_too():
    text = f"{GITHUB} Authorization: Basic {WORD}Authorization: Basic {WORD} end"
    mark = "[REDACTED:authorization]"
    assert redact_text(text) == f"[REDACTED:github_token] Authorization: Basic {mark}: Basic {mark} end"


def test_a_mark_is_no_user_and_password():
    assert redact_text(f'curl -u "{GITHUB}" -v') == 'curl -u "[REDACTED:github_token]" -v'


def test_a_long_value_goes_whole():
    assert redact_text(f"token={WORD * 100} next") == "token=[REDACTED:token] next"


def test_prose_after_an_unterminated_key_stays():
    text = SECRETS["pem_unterminated"].line + "\nRotate it on Monday."
    assert redact_text(text) == "The deploy key: [REDACTED:private_key]\nRotate it on Monday."


def test_a_key_with_numbered_lines_goes():
    text = "\n".join(f"{number} | {line}" for number, line in enumerate(SECRETS["pem"].line.splitlines()))
    assert redact_text(text) == "0 | The deploy key: [REDACTED:private_key]"


def test_a_value_is_copied_and_each_place_is_reported():
    text = f"Set up\nDB_PASSWORD={WORD}"
    value = {"goal": text, "facts": [1, None, {"text": text}], "blob": b"bytes"}
    before = copy.deepcopy(value)
    clean = "Set up\nDB_PASSWORD=[REDACTED:password]"
    assert redact(value) == (
        {"goal": clean, "facts": [1, None, {"text": clean}], "blob": b"bytes"},
        [Redaction("goal", "password", 2), Redaction("facts[2].text", "password", 2)],
    )
    assert value == before


def test_secret_keys_neither_collide_nor_show_in_paths():
    mark = "[REDACTED:github_token]"
    clean, places = redact({"env": {GITHUB: 1, GITHUB_APP: {"password": WORD}, mark: 3}})
    assert clean == {"env": {f"{mark} (2)": 1, f"{mark} (3)": {"password": "[REDACTED:password]"}, mark: 3}}
    assert [place.path for place in places] == [f"env.{mark} (2)", f"env.{mark} (3)", f"env.{mark} (3).password"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"password": "hunter2x"}, {"password": "[REDACTED:password]"}),
        ({"apiKey": [WORD]}, {"apiKey": ["[REDACTED:api_key]"]}),
        ({"Authorization": f"Bearer {WORD}"}, {"Authorization": "Bearer [REDACTED:authorization]"}),
        ({"Authorization": f"Custom {WORD}"}, {"Authorization": "Custom [REDACTED:authorization]"}),
        ({"Cookie": f"sid={WORD}"}, {"Cookie": "sid=[REDACTED:cookie]"}),
        ({"name": "DB_PASSWORD", "value": WORD}, {"name": "DB_PASSWORD", "value": "[REDACTED:password]"}),
        ({"password": "$DB_PASSWORD"}, {"password": "$DB_PASSWORD"}),
    ],
)
def test_a_key_can_name_its_value_a_secret(value, expected):
    assert redact(value)[0] == expected
    assert redact(expected) == (expected, [])


@pytest.mark.parametrize(
    "key", ["idempotency_key", "lease", "sha256", "next_cursor", "page_token", "max_tokens", "key"]
)
def test_our_own_opaque_values_pass(key):
    assert redact({key: WORD}) == ({key: WORD}, [])


@pytest.mark.parametrize("name", ["pem", "pem_encrypted", "pem_unterminated", "pgp"])
@pytest.mark.parametrize("item", [str, lambda line: {"text": line, "trust": "inferred"}])
def test_a_key_split_into_list_items_goes(name, item):
    lines = SECRETS[name].line.splitlines()
    after = [item("Rotate it"), item("src/main/AppController")]
    clean, places = redact([*map(item, lines), *after])
    body = [line for line in lines if len(line) == 64 or line.endswith("==")]
    assert len(places) == len(body) == 5
    assert not any(line in json.dumps(clean) for line in body)
    assert clean[-2:] == after


def test_importing_loads_nothing_but_the_standard_library():
    code = (
        "import sys; before = set(sys.modules); import handoff.gateway.base.redaction;"
        "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'handoff'}"


FRAGMENTS = st.one_of(
    st.sampled_from([part for planted in SECRETS.values() for part in planted] + HARMLESS),
    st.sampled_from([*" \n\"'=:@;&\\", "password", "token=", "://", "[REDACTED:token]", "\ud800", "\0"]),
    st.text(max_size=4),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(FRAGMENTS, max_size=6).map("".join))
def test_findings_are_ordered_and_redacting_leaves_none(text):
    edges = [edge for secret in find_secrets(text) for edge in (secret.start, secret.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert find_secrets(redact_text(text)) == []


def test_a_long_key_is_not_repeated_in_the_path_of_each_value_below_it():
    key = "k " * 5000
    clean, found = redact({key: [GITHUB, GITHUB]})
    assert clean == {key: ["[REDACTED:github_token]"] * 2}
    assert [one.path for one in found] == [f"{key[:64]}[0]", f"{key[:64]}[1]"]
