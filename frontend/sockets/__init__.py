"""WebSocket consumers. Their messages are internal, and may change between releases."""
