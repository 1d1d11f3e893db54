"""The emulated chip. It runs and records, and judges nothing."""
