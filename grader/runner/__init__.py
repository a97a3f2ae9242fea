"""Runs a solution as Python would, and reports what it did as plain data.

This is all the code that shares a process with a student's. It uses the standard library alone and confines
nothing, so that every back end and `controleer.py` can host it. Start reading at `runner.py`.
"""
