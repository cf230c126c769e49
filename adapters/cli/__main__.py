from handoff.adapters.cli import main

main()
