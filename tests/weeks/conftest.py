from tests.gateway.auth.conftest import sign_in
from tests.gateway.conftest import team

__all__ = ["sign_in", "team"]
