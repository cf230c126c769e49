"""The A2A door. A task is a handoff, so there is no task store here."""

import os

# The SDK reads this on import. Its spans would repeat the dispatcher's, and record exceptions that quote content.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
