"""Other libraries' ways of doing the benchmark's workloads.

Each library's module has `VERSION`, and `cases(problem)`, which yields the ways worth trying.
"""
