"""Runs a teacher's tests with pytest, and writes down what they ask of the solution.

This package is copied into the sandbox, so it imports nothing else of grader. `instrument` makes each
statement of the tests report its values. `terms` rewrites a statement so that only the solution's part is
still code, `assertions` says what it demands, `steps` collects the results, and `scripts` makes them cases.
"""
