"""Who is calling and what they may do: projects, tokens, sign-in and agents."""
