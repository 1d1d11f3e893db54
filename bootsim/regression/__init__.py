"""A boot held against what a project expects of it: suppressions, budgets, a snapshot, another build."""
