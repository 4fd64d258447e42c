"""The tracking task, written once for a batch of members. Every front and engine uses it."""
