"""The use cases on handoffs that span the layers below: create, resume, update, get and claim."""
