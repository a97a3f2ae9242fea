"""Calls in, outcomes out: runs a solution in processes that hold nothing worth stealing and decide nothing.

`solution.py` says which runs go to which process. `backend.py` is all that it asks of a back end, and
`linux/` is one. All but `linux/` uses the standard library alone, since `controleer.py` embeds it.
"""
