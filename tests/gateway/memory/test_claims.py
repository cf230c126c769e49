import pytest

from handoff.gateway.memory.claims import claim_of, disagreement

CONTRADICTIONS = """
The database port is 5432 | The database port is 6543.
The timeout is 30 seconds | the timeout is 5 minutes
The API listens on port 8080 | The API listens on port 9090
The project uses Python 3.11 | The project uses Python 3.12
The cluster has three nodes | The cluster has 5 nodes
The default branch is main | The default branch is master
The config path is /etc/shop.toml | The config path is ~/.shop.toml
Ana lives in Paris | Ana lives in New York
The billing service is owned by Ana | The billing service is owned by Ben
We use pnpm for packages | We use npm for packages
Ana prefers tabs | Ana prefers spaces
Issue 12 is closed | Issue 12 is open
We deploy on Tuesdays | We deploy on Thursdays
LOG_LEVEL=debug | LOG_LEVEL=info
The tests need Docker | The tests don\u2019t need Docker
The build uses Redis | The build no longer uses Redis
The worker retries uploads | The worker does not retry uploads
Always squash commits | Never squash commits
The port is 5432 | The port isn't 5432
"""
COMPATIBLE = """
Issue 12 is closed | Issue 13 is closed
Issue 12 is closed | Issue 13 is open
Ana fixed issue 12 | Ana fixed issue 13
Ana is working on issue 12 | Ana is working on issue 13
The staging port is 5432 | The production port is 6543
The timeout is 30 on port 80 | The timeout is 30 on port 81
The timeout is 30 on port 80 | The timeout is 60 on port 81
We use Redis | We use Kafka
Ana likes Rust | Ana likes Go
The API is fast | The API is public
The default branch is main | The default branch is protected
The database is Postgres | The database is slow
The port is not 80 | The port is not 81
The port is not 80 | The port is 81
The port is 5,432 | The port is 5432
Python 3.11 is supported | Python 3.12 is supported
The library runs on Python 3.11 | The library runs on Linux
Log it when the cache is warm | Log it when the cache is not warm
!!! | ???
"""


def verdicts(pair):
    old, new = map(claim_of, pair.split(" | "))
    return [disagreement(old, new), disagreement(new, old)]


@pytest.mark.parametrize("pair", CONTRADICTIONS.strip().splitlines())
def test_a_contradiction_is_found_in_either_order(pair):
    assert all(verdicts(pair))


@pytest.mark.parametrize("pair", COMPATIBLE.strip().splitlines())
def test_statements_that_can_both_be_true_raise_no_alarm(pair):
    assert verdicts(pair) == [None, None]
