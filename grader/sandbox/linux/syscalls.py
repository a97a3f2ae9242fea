"""The system calls that a child may make. All others fail with EACCES."""

import errno
import os
import tempfile

from grader.sandbox.linux.inside import CHANNEL

# Landlock decides which files the calls on paths may touch.
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek fsync fdatasync ftruncate dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx getdents64 getcwd access faccessat faccessat2
    chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat
    brk mmap munmap mremap mprotect madvise
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait sched_yield
    sendto recvfrom getsockname set_robust_list rseq
    getpid getppid gettid getuid geteuid getgid getegid getrandom uname exit exit_group
"""
_FUTEX_WAIT, _FUTEX_WAIT_BITSET, _FUTEX_PRIVATE = 0, 9, 128
_CLONE_THREAD = 0x10000
# Only these may go with it: VM, FS, FILES, SIGHAND, SYSVSEM, SETTLS, PARENT_SETTID, CHILD_CLEARTID, DETACHED.
_THREAD_FLAGS = 0x7C0F00


def compile_filter() -> bytes:
    """The allow-list as a BPF program for this machine. libseccomp adds the architecture check."""
    import fcntl
    import socket
    import termios

    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))

    def allow(name: str, *conditions: object) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    def answer(error: int, name: str, *conditions: object) -> None:
        rules.add_rule(seccomp.ERRNO(error), name, *conditions)

    for name in _ALLOWED.split():
        allow(name)
    allow("close", seccomp.Arg(0, seccomp.LT, CHANNEL))  # so the channel closes only when the child dies
    allow("futex", seccomp.Arg(1, seccomp.MASKED_EQ, _FUTEX_PRIVATE, _FUTEX_PRIVATE))
    # `pthread_join` waits on a shared futex. Waking one stays refused, so two children cannot signal.
    for wait in (_FUTEX_WAIT, _FUTEX_WAIT_BITSET):
        allow("futex", seccomp.Arg(1, seccomp.MASKED_EQ, 0xFF, wait))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, 0xFFFFFFFF & ~_THREAD_FLAGS, _CLONE_THREAD))
    answer(errno.ENOSYS, "clone3")  # Its flags cannot be checked, and this makes libc use `clone`.
    # asyncio wakes itself through a pair of sockets. A connected stream reaches nothing else.
    stream = seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM)
    allow("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), stream)
    for request in (termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    # SQLite wants a lock. A real one on a shared file would let two children talk.
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        answer(0, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for name in ("listxattr", "llistxattr"):  # `shutil.copy2` takes this for an answer.
        answer(errno.ENOTSUP, name)
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # reading its own
    allow("sched_getaffinity", seccomp.Arg(0, seccomp.EQ, 0))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_GETLK, fcntl.F_DUPFD_CLOEXEC):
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
