"""Memory as Markdown: a folder of pages that syncs both ways, and the import of instruction files."""
