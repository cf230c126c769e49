"""Single sign-on: the company's identity providers, and the tokens that they issue."""
