"""Suites and a submission in, a Result out: run, compare, score, diagnose."""
