import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.adapters.harnesses.setup.json_text import JsonText

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a/"*\\é,}\n', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('k/"', max_size=2), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.dictionaries(st.text("abc", max_size=2), VALUES, max_size=4), VALUES, st.sampled_from([None, 2, 4, "\t"]))
def test_edits_agree_with_the_json_module_and_undo_exactly(data, value, indent):
    text = json.dumps(data, indent=indent)
    document = JsonText(text)
    document.set(("new",), value)
    assert json.loads(document.text) == data | {"new": value}
    document.delete(("new",))
    assert document.text == text
    for key in list(data):
        document.delete((key,))
        del data[key]
        assert json.loads(document.text) == data


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1 // one\n}\n',
        '{\r\n\t"a": 1, // one\r\n\t// the end\r\n}',
        '// top\n{ /* in */ "a": 1 /* after */ }',
        '{"a": 1 // one\n}',
        '{\n  "a": 1 /* two\n lines */\n}',
        '{\n  "a": 1\n  ,\n}',
    ],
)
def test_comments_and_trailing_commas_stay(text):
    document = JsonText(text)
    document.set(("url",), {"at": "https://example.com/*x*/"})
    assert JsonText(document.text).data == {"a": 1, "url": {"at": "https://example.com/*x*/"}}
    document.delete(("url",))
    assert document.text == text


def test_a_comment_stays_beside_the_line_that_it_explains():
    document = JsonText('{\n  "a": 1 // one\n}')
    document.set(("b",), 2)
    assert document.text == '{\n  "a": 1, // one\n  "b": 2\n}'


@pytest.mark.parametrize("text", ["{", '{"a" 1}', '{"a": 1 "b": 2}', "{a: 1}", "{} {}", "[1,,]", '{"a": 1} /* open'])
def test_broken_text_is_refused_with_its_place(text):
    with pytest.raises(ValueError, match="line 1 column"):
        JsonText(text)
