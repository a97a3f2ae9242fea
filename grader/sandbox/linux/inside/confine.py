"""Linux's protections: Landlock for files, seccomp for everything else, and no capabilities."""

import ctypes
import os
import resource
import signal
import stat
import struct
from contextlib import suppress

from grader.sandbox.linux.inside import CHANNEL

# From linux/landlock.h. Only the rights of ABI 1 are used, and the seccomp filter refuses what later
# ABIs add, so every kernel enforces the same policy.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_RULE_PATH_BENEATH = 1
_ABI_1_RIGHTS = (1 << 13) - 1
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8

# From linux/prctl.h, linux/seccomp.h and linux/capability.h.
_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS = 1, 22, 38
_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522

_SYSTEM_DATA = ["/etc/ld.so.cache", "/usr/share/zoneinfo", "/dev/urandom"]

# The parent enforces lower limits. These two hold while it is suspended, and between two of its looks.
_CPU_SECONDS = 3 * 3600
_MORE_THREADS = 1000
_SOMEONE_ELSE = 65533

_libc = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Prepared once in the server, entered by each child."""

    def __init__(self, importable: list[str], folder: str, seccomp_filter: bytes) -> None:
        self._filter = ctypes.create_string_buffer(seccomp_filter, len(seccomp_filter))
        try:
            self._ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", _ABI_1_RIGHTS), 8, 0)
        except OSError as error:
            raise OSError(f"this kernel offers no Landlock ({error.strerror})") from None
        for path in importable + _SYSTEM_DATA:
            self._allow(path, _READ_FILE | _READ_DIR)
        for path in _shared_libraries():
            self._allow(path, _READ_FILE)
        self._allow(os.devnull, _READ_FILE | _WRITE_FILE)
        changes = _WRITE_FILE | _MAKE_FILE | _REMOVE_FILE | _MAKE_DIR | _REMOVE_DIR
        self._allow(folder, _READ_FILE | _READ_DIR | changes)

    def enter(self, memory: int, file_size: int) -> None:
        with open("/proc/self/statm", "rb") as statm:
            in_use = int(statm.read().split()[0]) * resource.getpagesize()
        _limit(resource.RLIMIT_AS, in_use + memory)
        _limit(resource.RLIMIT_FSIZE, file_size)
        _limit(resource.RLIMIT_CPU, _CPU_SECONDS)
        _limit(resource.RLIMIT_NOFILE, CHANNEL)
        _limit(resource.RLIMIT_CORE, 1)  # unlike 0, this also stops dumps to a pipe
        _limit_threads()
        _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
        _call("prctl", _SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _call("syscall", _RESTRICT_SELF, self._ruleset, 0)
        os.closerange(3, CHANNEL)
        program = struct.pack("HP", len(self._filter) // 8, ctypes.addressof(self._filter))
        _call("prctl", _SET_SECCOMP, _MODE_FILTER, program, 0, 0)
        # Root without its capabilities may have lost Python itself, which must not cost a student points.
        os.close(os.open(os.__file__, os.O_RDONLY))

    def _allow(self, path: str, rights: int) -> None:
        try:
            descriptor = os.open(path, os.O_PATH)
        except FileNotFoundError:
            return
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= ~_READ_DIR
        rule = struct.pack("=Qi", rights, descriptor)
        _call("syscall", _ADD_RULE, self._ruleset, _RULE_PATH_BENEATH, rule, 0)
        os.close(descriptor)


def _shared_libraries() -> list[str]:
    """What extension modules may link to: the libraries beside those that this interpreter loaded."""
    with open("/proc/self/maps", "rb") as maps:
        mapped = {os.fsdecode(line[line.find(b"/") : -1]) for line in maps if b".so" in line}
    paths = []
    for folder in {os.path.dirname(path) for path in mapped if ".cpython-" not in path}:
        if "-linux-" in os.path.basename(folder):  # a multiarch folder, which holds nothing else
            paths.append(folder)
        else:
            paths += [entry.path for entry in os.scandir(folder) if ".so" in entry.name and entry.is_file()]
    return paths


def _limit_threads() -> None:
    """The kernel counts all threads of the real user, which are at most those of the whole machine."""
    with open("/proc/loadavg", "rb") as load:
        on_this_machine = int(load.read().split()[3].partition(b"/")[2])
    if os.getuid() == 0:
        # Root is exempt. Files go by the effective user, so only the real one changes. This fails in a
        # user namespace with one user, whose root is not exempt.
        with suppress(OSError):
            os.setresuid(_SOMEONE_ELSE, -1, -1)
    _limit(resource.RLIMIT_NPROC, on_this_machine + _MORE_THREADS)


def _limit(kind: int, value: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(kind, (value, value))


def _call(function: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
