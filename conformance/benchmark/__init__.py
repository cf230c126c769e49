"""Handoff beside its peers, in one run on one machine. `python -m conformance.benchmark --help` lists the parts."""
