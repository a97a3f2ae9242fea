"""Calls in, outcomes out: runs code in a process that holds nothing worth stealing and decides nothing.

Three kinds of process take part. The *parent* is the grader. It starts a *server*, a fresh interpreter
that never sees a job. The server forks a *child* for each run, which confines itself and then talks to
the parent directly. `inside/` is the code of the server and the child; the rest runs in the parent.
"""
