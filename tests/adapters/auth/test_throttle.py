from dataclasses import replace

import pytest

from handoff import errors
from handoff.adapters.auth.throttle import FailedSignIns, client_address
from handoff.gateway.base.rate_limits import Limiter


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("192.0.2.1", ["198.51.100.7"], "192.0.2.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("10.0.0.1", ["203.0.113.9, 198.51.100.7, 10.0.0.2"], "198.51.100.7"),
        ("10.0.0.1", ["203.0.113.9", "198.51.100.7:4711"], "198.51.100.7"),
        ("::ffff:10.0.0.1", ["[2001:db8::1]:443"], "2001:db8::1"),
        ("10.0.0.1", ["203.0.113.9, unknown"], "10.0.0.1"),
    ],
)
def test_only_a_trusted_proxy_may_name_the_client(settings, peer, forwarded, client):
    scope = {"client": (peer, 1), "headers": [(b"x-forwarded-for", line.encode()) for line in forwarded]}
    assert client_address(scope, replace(settings, trusted_proxies=("10.0.0.0/8",))) == client


def test_a_proxy_that_is_no_address_stops_the_start(serve):
    with pytest.raises(errors.Misconfigured, match="TRUSTED_PROXIES"):
        serve(trusted_proxies=("nginx",))


def test_a_bucket_refills_up_to_its_burst_and_the_idlest_is_forgotten():
    now = 0
    limiter = Limiter(0.5, 2, most_keys=2, clock=lambda: now)
    assert [limiter.take("ana") for _ in range(4)] == [0, 0, 2, 2]
    now = 100
    assert [limiter.take("ana") for _ in range(3)] == [0, 0, 2]
    assert [limiter.take("ben"), limiter.wait("ana"), limiter.take("cy"), limiter.wait("ana")] == [0, 2, 0, 0]


def test_failed_sign_ins_count_for_a_whole_ipv6_network():
    failures = FailedSignIns(2)
    failures.note("2001:db8::1")
    failures.check("2001:db8::1")
    failures.note("2001:db8::2")
    with pytest.raises(errors.RateLimited) as refusal:
        failures.check("2001:db8::3")
    assert 0 < refusal.value.details["retry_after"] <= 30
    failures.check("2001:db8:0:1::1")
