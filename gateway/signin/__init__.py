"""OAuth clients, and the codes and tokens of a sign-in."""
