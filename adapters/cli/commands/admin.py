from handoff.adapters.cli.invocation import Family

family = Family("Operate", admin="Look after the store and the people who use it.")
