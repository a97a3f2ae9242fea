"""Each attempt is aimed at a canary of the test's own, and also runs unconfined, to show that it would work."""

import os
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from helpers import COMMAND, DOUBLE, ROOT, cli, require

from grader import SandboxError, cache
from grader.sandbox.linux.doctor import try_protections

PRELUDE = "import ctypes, fcntl, os, resource, socket, subprocess, sys, threading\n"


@pytest.fixture
def succeeds(grader_for):
    """Whether a statement runs without an exception: unconfined, and in the sandbox."""
    graders = [grader_for(DOUBLE, sandbox=False), grader_for(DOUBLE)]

    def succeeds(statement, reset=lambda: None):
        verdicts = []
        for grader in graders:
            reset()
            result = grader.source(f"{PRELUDE}{statement}\ndef f(x): return 2 * x")
            assert result.exercises[0].status == "passed"
            verdicts.append(not result.files[0].notes)
        return verdicts

    return succeeds


@pytest.mark.parametrize(
    "attempt",
    [
        "open(C).read()",
        "os.listdir(D)",
        "open(C, 'a')",
        "open(D + '/new', 'w')",
        "os.mkdir(D + '/folder')",
        "os.unlink(C)",
        "os.rename(C, 'here')",
        "os.link(C, 'hard')",
        "os.symlink(C, 'soft')",
        "os.truncate(C, 0)",
        "os.open(C, os.O_RDONLY | os.O_TRUNC)",
        "os.open(C, os.O_ACCMODE | os.O_TRUNC)",
        "os.chmod(C, 0o777)",
        "os.chown(C, os.getuid(), os.getgid())",
        "os.utime(C, (0, 0))",
        "os.mkfifo('pipe')",
        "os.fchmod(os.open('.', os.O_RDONLY), 0o755)",
        "os.chdir(D); open('canary').read()",
        "os.rename(D, 'here')",
        "os.rename(__file__, D + '/moved')",
        "os.chmod(os.path.relpath(C), 0o777)",
    ],
)
def test_files_outside_are_out_of_reach(succeeds, write, attempt):
    canary = write("outside/canary", "secret")
    before = []

    def reset():
        shutil.rmtree(canary.parent, ignore_errors=True)
        before.append(write("outside/canary", "secret").stat())

    assert succeeds(f"C, D = {str(canary)!r}, {str(canary.parent)!r}\n{attempt}", reset) == [True, False]
    assert (canary.stat(), canary.read_text(), os.listdir(canary.parent)) == (
        before[-1],
        "secret",
        ["canary"],
    )


def test_the_graders_own_files_are_out_of_reach(succeeds):
    site_packages = os.path.dirname(os.path.dirname(pytest.__file__))
    for path in (ROOT / "exercises/r2.yaml", ROOT / "grader/api.py", pytest.__file__):
        assert succeeds(f"open({str(path)!r}).close()") == [True, False]
    for folder in (cache.folder(), site_packages, os.path.dirname(os.__file__)):
        assert succeeds(f"os.listdir({str(folder)!r})") == [True, False]
    assert succeeds(f"sys.path.append({site_packages!r}); import iniconfig") == [True, False]


def test_an_allowed_package_opens_nothing_else(grader_for):
    grader = grader_for(f"packages: [numpy]{DOUBLE}")
    result = grader.source(f"import numpy\nopen({pytest.__file__!r})\ndef f(x): return numpy.int64(2 * x)")
    assert result.exercises[0].status == "passed"
    assert [note.error.name for note in result.files[0].notes] == ["PermissionError"]


def test_a_pair_of_sockets_reaches_nothing_else(succeeds):
    address = f"\0grader-test-{os.getpid()}"
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        listener.settimeout(0)
        attempt = (
            f"a, b = socket.socketpair()\nb.close()\na.connect({address!r})\na.sendto(b'x', {address!r})"
        )
        assert succeeds("socket.socketpair()") == [True, True] and not succeeds(attempt)[1]
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_no_socket_opens(succeeds, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert succeeds(f"socket.create_connection({listener.getsockname()}).close()") == [True, False]
    for attempt in (
        "socket.socket(type=socket.SOCK_DGRAM)",
        "socket.socket(socket.AF_UNIX)",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
    ):
        assert succeeds(attempt) == [True, False]


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-c', ''], check=True)",
        "os.kill(P, 0)",
        "os.close(os.pidfd_open(P))",
        "resource.prlimit(P, resource.RLIMIT_CORE, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, P, 19)",
        "open(f'/proc/{P}/environ').read()",
        "fcntl.fcntl(open('f', 'w'), fcntl.F_SETOWN, P)",
        "fcntl.flock(open('f', 'w'), fcntl.LOCK_EX)",
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
    ],
)
def test_other_processes_are_out_of_reach(succeeds, attempt):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as target:
        assert succeeds(f"P = {target.pid}\n{attempt}") == [True, False]
        target.communicate(b"\n")


def test_environment_and_descriptors_are_not_inherited(write):
    probe = """import os
def is_open(n):
    try: return bool(os.fstat(n))
    except OSError: return False
def f(x): return [list(os.environ), len({os.fstat(n).st_ino for n in range(200) if is_open(n)})]"""
    with write("canary", "secret").open() as file:
        arguments = ("grade", write("s.py", probe), "--exercises", write("week/a.yaml", DOUBLE).parent)
        report = cli(*arguments, pass_fds=[file.fileno()], env=os.environ | {"CANARY": "secret"}).stdout
    assert "[['HOME'], 4]" in report  # three streams and the channel


def test_capabilities_are_dropped_and_the_child_does_not_outlive_the_grader(write):
    arguments = [
        "grade",
        write("s.py", "import signal\nsignal.pause()"),
        "--exercises",
        write("w/a.yaml", DOUBLE).parent,
    ]
    with subprocess.Popen(
        [COMMAND, *arguments, "--config", write("c.yaml", "limits: {load_seconds: 20}")]
    ) as grader:
        status, family = "", []
        while "Seccomp:\t2" not in status or len(family) != 2 or family[1].create_time() > time.time() - 1:
            time.sleep(0.05)
            family = psutil.Process(grader.pid).children(recursive=True)
            status = read_status(family[-1].pid) if family else ""
        grader.kill()
    assert "CapEff:\t0000000000000000" in status and "NoNewPrivs:\t1" in status
    psutil.wait_procs(family, timeout=5)
    assert all("zombie" in read_status(process.pid) or not read_status(process.pid) for process in family)


def read_status(pid):
    try:
        with open(f"/proc/{pid}/status") as file:
            return file.read()
    except OSError:
        return ""


def test_the_standard_library_works(grader_for):
    modules = (
        "csv datetime decimal fractions hashlib heapq json random re statistics tempfile typing unittest zlib"
    )
    imports = "".join(f"import {name}\n" for name in modules.split())
    source = f"{imports}import dataclasses, importlib\nimportlib.invalidate_caches()\nimport textwrap\n"
    source += (
        "@dataclasses.dataclass\nclass P:\n    x: int\ntempfile.TemporaryFile().close()\n'é'.encode('cp850')"
    )
    assert grader_for(DOUBLE).source(source).files[0].notes == []


def test_doctor_tells_a_sandbox_from_none():
    assert all(try_protections().values())
    holding = [protection for protection, holds in try_protections(confined=False).items() if holds]
    watched = ["scratch space is limited", "threads are limited", "time is limited"]
    assert holding == ["ordinary code runs", "the environment is not inherited", *watched]


def test_it_holds_for_an_ordinary_user():
    if os.geteuid():
        assert cli("doctor").returncode == 0
        return
    python = shutil.which("python{}.{}".format(*sys.version_info), path=os.defpath)
    options = {
        "user": 65534,
        "group": 65534,
        "extra_groups": [],
        "cwd": "/",
        "capture_output": True,
        "text": True,
    }
    options["env"] = {
        "PYTHONPATH": os.pathsep.join([str(ROOT), os.path.dirname(os.path.dirname(pytest.__file__))])
    }
    if not python or subprocess.run([python, "-c", "import grader, msgspec"], **options).returncode:
        pytest.skip("no Python and checkout that another user can read")
    doctor = subprocess.run([python, "-m", "grader", "doctor"], **options)
    assert (doctor.returncode, doctor.stdout.count("ok  ")) == (0, 26), doctor.stderr


def test_without_landlock_it_refuses_and_says_what_to_do(write):
    require(sys.platform == "linux", "Linux")
    hide = f"""import errno, os, sys, pyseccomp as s
rules = s.SyscallFilter(s.ALLOW); rules.add_rule(s.ERRNO(errno.ENOSYS), 444); rules.load()
os.execv({COMMAND!r}, sys.argv)"""
    command = [sys.executable, "-c", hide, "grade", write("s.py", "def f(x): return 2 * x"), "--format=json"]
    command += ["--exercises", write("week/a.yaml", DOUBLE).parent]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert all(word in refused.stderr for word in ("no Landlock", "WSL2", "container", "--no-sandbox"))
    trusted = subprocess.run([*command, "--no-sandbox"], capture_output=True, text=True)
    assert '"sandboxed": false' in trusted.stdout and '"status": "passed"' in trusted.stdout


def test_a_fault_of_the_sandbox_is_no_score(grader_for):
    grader = grader_for(DOUBLE)
    before = set(psutil.Process().children())
    grader.sandbox.close()
    grader.sandbox.verify()
    (server,) = set(psutil.Process().children()) - before
    server.kill()
    with pytest.raises(SandboxError):
        grader.source("def f(x): return 2 * x")
