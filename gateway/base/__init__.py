"""What every layer shares: errors, models, settings, text and files. It imports no store."""
