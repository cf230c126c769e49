"""The core: handoffs, access, the store and the operations. It knows no protocol."""
