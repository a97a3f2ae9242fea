"""The system calls that a child may make. All others fail with EACCES."""

import errno
import os
import tempfile

from grader.sandbox.inside.wire import CHANNEL

# Landlock decides which files the calls on paths may touch.
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek fsync ftruncate dup dup2 dup3
    stat lstat fstat newfstatat statx getdents64 getcwd unlink unlinkat rename renameat
    brk mmap munmap mremap mprotect madvise
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    select pselect6 poll ppoll sched_yield
    getpid gettid getuid geteuid getgid getegid getrandom uname exit exit_group
"""
_FUTEX_PRIVATE = 128


def compile_filter() -> bytes:
    """The allow-list as a BPF program for this machine. libseccomp adds the architecture check."""
    import fcntl

    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))

    def allow(name: str, *conditions: object) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _ALLOWED.split():
        allow(name)
    allow("close", seccomp.Arg(0, seccomp.LT, CHANNEL))  # so the channel closes only when the child dies
    allow("futex", seccomp.Arg(1, seccomp.MASKED_EQ, _FUTEX_PRIVATE, _FUTEX_PRIVATE))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # reading its own
    allow("sched_getaffinity", seccomp.Arg(0, seccomp.EQ, 0))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))

    # Landlock's first ABI does not check truncating a file opened to read, nor opening for neither use.
    checked = os.O_ACCMODE | os.O_PATH | (os.O_TMPFILE & ~os.O_DIRECTORY)
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, checked | os.O_TRUNC, os.O_RDONLY))
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, checked, os.O_WRONLY))
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, checked, os.O_RDWR))

    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
