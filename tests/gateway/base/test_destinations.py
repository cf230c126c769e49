"""The policy alone: nothing here opens a socket."""

from dataclasses import replace

import pytest

from handoff.gateway.base.destinations import check_url, name_problem, url_problem
from handoff.gateway.base.errors import InvalidInput

NOT_PUBLIC = (
    "127.0.0.1 127.1 0x7f000001 2130706433 localhost a.localhost LOCALHOST. 0.0.0.0 10.1.2.3 192.168.0.9 169.254.7.7 "
    "100.64.0.1 224.0.0.1 [::1] [::] [fe80::1] [fd00::1] [ff0e::1] [::ffff:100.64.0.1] [64:ff9b::7f00:1] "
    "[2002:7f00:1::] [::127.0.0.1]"
)


@pytest.mark.parametrize("host", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused_in_every_spelling(settings, host):
    assert "not at a public address" in url_problem(f"https://{host}/hook", settings)


@pytest.mark.parametrize(
    "url", ["", "a.test", "ftp://a.test", "https://", "https://a.test:x", "https://a.test/\nb", "https://u:pw@a.test"]
)
def test_a_malformed_url_is_refused_and_not_repeated(settings, url):
    with pytest.raises(InvalidInput) as refusal:
        check_url(url, settings)
    assert "a.test" not in refusal.value.message


@pytest.mark.parametrize(
    ("allowed", "url", "passes"),
    [
        ((), "HTTPS://Bücher.test:8443/a?b", True),
        ((), "https://[2a00::1]/", True),
        ((), "http://agent.test", False),
        (("Agent.test",), "http://agent.test", True),
        (("loopback",), "http://localhost:1", True),
        (("loopback",), "http://agent.test", False),
        (("loopback",), "https://10.0.0.1", False),
        (("10.0.0.0/24",), "http://10.0.0.1", True),
        (("10.0.0.0/24",), "http://10.0.1.1", False),
    ],
)
def test_the_operator_allows_exactly_what_they_list(settings, allowed, url, passes):
    assert (url_problem(url, replace(settings, allowed_outbound=allowed)) is None) == passes


def test_names_reserved_for_examples_are_never_resolved(settings):
    assert name_problem("hooks.Example.com.", settings)
    assert name_problem("notexample.com", settings) is None
