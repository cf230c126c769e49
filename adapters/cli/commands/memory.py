from handoff.adapters.cli.invocation import Family

family = Family("Memory")
