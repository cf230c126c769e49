from tests.support.browser import browser, chromium
from tests.support.provider import provider

__all__ = ["browser", "chromium", "provider"]
