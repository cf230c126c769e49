"""The HTTP door: the routes, their OpenAPI document and the Python client."""
