"""Share links, as pages, Markdown and JSON."""
