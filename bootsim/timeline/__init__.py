"""What a trace means: the phases of startup, and who constructed what."""
