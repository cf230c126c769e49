"""What a harness saw an agent do, and the drafts that are rescued from it."""
