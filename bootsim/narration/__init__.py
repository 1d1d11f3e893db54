"""Retells the evidence of a trace as a history: steps, and the variables and source lines that they show."""
