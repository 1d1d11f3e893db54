"""Answers from DWARF. pyelftools decodes every entry; byte searches only choose the few that it must decode."""
