"""Memory as a folder of pages, and from instruction files."""
