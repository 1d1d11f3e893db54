"""Boards: their schema, and choosing one for an image."""
