"""Vectors for hybrid recall: a local model, and the work that keeps the store up with it."""

import logging
import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handoff.gateway.memory.encoder import Encoder

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 300


class Loading:
    def __init__(self, name: str) -> None:
        self.encoder: Encoder | None = None
        self.trouble = "is still loading"
        self.failed_at: float | None = None
        self.has_job = False
        """Whether a server embeds in the background, so that a recall need not wait for the model or work for long."""
        self._started_at = time.monotonic()
        self._thread = threading.Thread(target=self._load, args=(name,), name="handoff-model", daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> None:
        """Wait up to this many seconds for the model. They count from the start of loading, so a download that hangs is
        waited for only once."""
        self._thread.join(max(0, self._started_at + seconds - time.monotonic()))

    def _load(self, name: str) -> None:
        try:
            from handoff.gateway.memory.encoder import Encoder

            self.encoder = Encoder(name)
        except Exception as error:
            if isinstance(error, ImportError):
                self.trouble = "needs an extra: run `pip install '.[hybrid]'` in your clone of Handoff"
            else:
                self.trouble = "cannot be loaded (check `embedding_model`; the log has the cause)"
            cause = str(error).strip().partition("\n")[0]
            logger.warning("The embedding model %s cannot be loaded: %s: %s", name, type(error).__name__, cause)
            self.failed_at = time.monotonic()


_loadings: dict[str, Loading] = {}
_lock = threading.Lock()


def load(name: str) -> Loading:
    """Returns at once. A model that failed is tried again after a few minutes."""
    with _lock:
        known = _loadings.get(name)
        if not known or (known.failed_at and time.monotonic() - known.failed_at > _RETRY_SECONDS):
            _loadings[name] = Loading(name)
        return _loadings[name]
