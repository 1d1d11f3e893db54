"""Explain what Cortex-M firmware does between reset and main."""
