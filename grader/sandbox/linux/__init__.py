"""The native back end: fork, Landlock and seccomp. Without those last two it is `--no-sandbox`.

Three kinds of process take part. The *parent* is the grader. It starts a *server*, a fresh interpreter that
never sees a job. The server forks a *child* for each run, which confines itself and then hosts the runner.
`inside/` is the code of the server and the child; the rest runs in the parent.
"""
