"""Both ends of `student_tests`: pytest in the student's process, and the module under test in another.

Only the servers of such an exercise import this package.
"""
