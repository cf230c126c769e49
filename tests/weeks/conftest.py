from tests.gateway.access.conftest import sign_in
from tests.gateway.conftest import team

__all__ = ["sign_in", "team"]
