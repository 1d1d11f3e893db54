"""The rules, and the checks that turn a timeline into findings."""
