"""The formats that recordings come in."""
