"""The real embedding model, which is downloaded once and then read from the hub's cache."""

import pytest

from handoff.gateway.memory.embedding import load

MODEL = "Xenova/all-MiniLM-L6-v2"


def require_model():
    loading = load(MODEL)
    loading.wait(300)  # pytest ends a test after 400 seconds.
    if not loading.encoder:
        pytest.skip(f"{MODEL} {loading.trouble}")
    return MODEL
