import string
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.gateway.base.terms import index_terms, query_terms


def shared(text, query):
    return index_terms(text) & set(query_terms(query))


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("The migration failed twice.", ["Why are migrations failing?", '"failed', "failed AND (", "MIGRATION*"]),
        ("Café Łódź Straße", ["cafe", "cafe\u0301", "lodz", "STRASSE", "ｃａｆｅ"]),
        ("Ошибка: всё упало", ["ошибка", "все"]),
        ("Σφάλμα σύνδεσης", ["σφαλμα", "ΣΥΝΔΕΣΗΣ"]),
        ("فَشِلَ الاتصال، مجددا", ["فشل", "الاتصال"]),
        ("שָׁלוֹם עולם", ["שלום"]),
        ("डेटाबेस त्रुटि।", ["त्रुटि"]),
        ("การเชื่อมต่อล้มเหลว", ["เชื่อมต่อ"]),
        ("서버에서 값을 읽었다", ["서버", "서버가", "값", "값이"]),
        ("サーバーの鍵を更新した", ["サーバー", "ｻｰﾊﾞｰ", "更新", "鍵は"]),
        ("重启redis后连接超时", ["超时", "redis", "启", "为什么连接会超时？"]),
        ("retry_count", ["retry_count", "retries", "retryCount"]),
        ("parseHTTPResponse", ["parsehttpresponse", "http", "responses"]),
        ("postgresql on github", ["PostgreSQL", "GitHub"]),
        ("src/auth/login_flow.py", ["login_flow.py", "login", "auth/login_flow.py", "auth\\login_flow.py"]),
        ("See src/a.py:42.", ["src/a.py:42", "a.py", "42"]),
        ("(POL-358)", ["pol-358", "358"]),
        ("Don’t touch Ana's branch", ["don't", "dont", "ana"]),
        ("C/C++17, C# and .NET", ["C++", "c#", ".net", "C"]),
        ("Shipped v1.2.3.", ["v1.2.3", "1.2.3"]),
        ("build --no-cache", ["--no-cache", "cache"]),
        ("oauth2", ["OAuth2", "oauth"]),
        ("3f786850e387550fdab836ed7e6dc881de23001b", ["3f78685", "3f786850e3"]),
        ("done🚀👍🏽⚠️", ["🚀", "👍", "⚠", "done"]),
        ("x" * 500, ["x" * 500]),
    ],
)
def test_text_is_found(text, queries):
    assert [query for query in queries if not shared(text, query)] == []


@pytest.mark.parametrize(
    ("text", "query"),
    [("C", "C++"), ("C++", "C"), ("C++", "C#"), ("v1.2.3", "v3.2.1"), ("超级时间", "超时"), ("कुल", "कल"), ("🚀", "🔥")],
)
def test_other_text_is_not(text, query):
    assert shared(text, query) == set()


@pytest.mark.parametrize(
    ("query", "exact", "loose"),
    [
        ("login_flow", "src/login_flow.py", "the flow of a login"),
        ("loginFlow", "this.loginFlow()", "the flow of a login"),
        ("login_flow.py", "C:\\src\\login_flow.py", "login_flow in py"),
        ("auth/login_flow.py", "src/auth/login_flow.py", "auth and web/login_flow.py"),
        ("POL-358", "POL-358", "POL-12 took 358 ms"),
        ("--no-cache", "use no-cache", "no cache"),
        (".NET", "on .NET 8", "net gain"),
    ],
)
def test_an_exact_match_shares_more_terms(query, exact, loose):
    assert shared(exact, query) > shared(loose, query) > set()


def test_query_terms_are_distinct_ordered_and_capped():
    assert query_terms("Why do the tests fail when testing login_flow?") == [
        "test",
        "fail",
        "login_flow",
        "login",
        "flow",
    ]
    assert query_terms(" ".join(map(str, range(100)))) == [str(number) for number in range(32)]


@pytest.mark.parametrize("query", ["", "it", "NOT", "it's", '"', "* OR -", "\0\ud800"])
def test_a_query_of_nothing_has_no_terms(query):
    assert query_terms(query) == []


def test_threads_agree():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(index_terms, [f"connections/{number}" for number in range(200)]))
    assert found == [{f"connections/{number}", "connect", str(number)} for number in range(200)]


FORBIDDEN = set(string.punctuation) - set("+#./_-")
PIECES = st.one_of(st.characters(), st.sampled_from([*string.punctuation, *" aCé1超값ßΐ\u0301", "Flow", "y" * 40]))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(PIECES, max_size=20).map("".join))
def test_any_text_gives_safe_terms_and_finds_itself(text):
    terms = index_terms(text)
    assert set(query_terms(text)) <= terms
    for term in terms:
        assert 0 < len(term.encode()) <= 64
        assert term == unicodedata.normalize("NFKC", term.casefold())
        assert not any(c in FORBIDDEN or c.isspace() or unicodedata.category(c) in ("Cc", "Cf", "Cs") for c in term)
