import pytest

from conformance.postgresql import postgresql_programs, scratch_postgresql


def require_postgresql():
    """The folder of its programs. A test that needs them is skipped without, which CI counts as a failure."""
    try:
        return postgresql_programs()
    except FileNotFoundError as missing:
        pytest.skip(str(missing))


def postgresql_server():
    require_postgresql()
    return scratch_postgresql("fsync=off", "max_connections=200")
