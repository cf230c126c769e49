"""Metrics over OTLP, if the standard `OTEL_*` variables ask for them."""


def start() -> None:
    pass
