"""The body of `controleer.py`. It drives the grader's own runner, with the standard library alone."""
