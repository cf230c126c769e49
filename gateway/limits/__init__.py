"""How much one caller may ask for, and one project may store."""
