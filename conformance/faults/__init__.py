"""The fault run: clients work through every door while the gateway, its database, its disk and its receivers fail."""
