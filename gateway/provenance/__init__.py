"""Who passed what to whom, and the graph that follows from it."""
