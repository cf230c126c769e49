"""Who passed what to whom, and what each was given."""
