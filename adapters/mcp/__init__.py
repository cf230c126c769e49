"""The Model Context Protocol door: tools, prompts and resources, over Streamable HTTP and stdio."""
