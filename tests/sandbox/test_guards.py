"""The limits on folders and threads, and faults of the machine. Every attempt is small enough to be harmless."""

import os
import shutil
import subprocess

import psutil
import pytest
from helpers import COMMAND, DOUBLE, cli, require

RIGHT = "\ndef f(x): return 2 * x"


def in_a_call(statements):
    return "import os\ndef f(x):\n    " + statements.replace("\n", "\n    ") + "\n    return 2 * x"


def test_the_folder_is_not_shared(grader_for):
    grader = grader_for(DOUBLE)
    keeps = (
        "import os\nassert os.listdir() == ['stdin']\nos.makedirs('a/b')\nopen('a/b/note', 'w').write('x')"
    )
    assert [grader.source(keeps + RIGHT).files[0].notes for _ in range(2)] == [[], []]


def test_files_that_change_places_are_put_back(grader_for, write):
    write("work/a", "1")
    write("work/b", "2")
    swaps = "import os\nassert open('a').read() == '1'\nos.rename('a', 'c')\nos.rename('b', 'a')\nos.rename('c', 'b')"
    folder, grader = write("work/s.py", swaps + RIGHT).parent, grader_for(DOUBLE)
    assert [grader.grade(folder).files[0].notes for _ in range(2)] == [[], []]


@pytest.mark.parametrize(
    "statements",
    [
        "for n in range(300): open(str(n), 'w').close()",
        "os.mkdir('a')\nfor n in range(300): open(f'a/{n}', 'w').close()",
        "os.makedirs('a/b')\nfor n in range(3): open(f'a/b/{n}', 'wb').write(bytes(2 << 20))",
        "os.mkdir('a', 0o300)\nfor n in range(3): open(f'a/{n}', 'wb').write(bytes(2 << 20))",
        "for n in range(1200): os.mkdir('a' * 9); os.chdir('a' * 9)",
    ],
)
def test_scratch_is_limited_in_any_folder_and_cleaned_up(write, tmp_path, statements):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    arguments = write("s.py", in_a_call(statements)), "--exercises", write("week/a.yaml", DOUBLE).parent
    graded = cli("grade", *arguments, "--format=json", env=os.environ | {"TMPDIR": str(temporary)})
    assert (graded.returncode, graded.stderr.count("\n") <= 1) == (0, True)
    assert '"kind": "scratch"' in graded.stdout and os.listdir(temporary) == []


def test_one_file_is_limited_by_the_kernel(grader_for):
    large = in_a_call("with open('big', 'wb') as file: file.write(bytes(6 << 20))")
    exercise = grader_for(DOUBLE, "limits: {scratch_mb: 1}").first(large + "\n")
    assert exercise.status != "passed"
    size = "import os\ntry:\n    open('big', 'wb').write(bytes(6 << 20))\nexcept OSError: pass\n"
    size += "SIZE = os.path.getsize('big'); os.remove('big')\ndef f(x): return 2 * x * (SIZE < 2 << 20)"
    assert grader_for(DOUBLE, "limits: {scratch_mb: 1}").first(size).status == "passed"


def test_handed_in_files_are_no_scratch(grader_for, write):
    for number in range(150):
        write(f"work/data/{number}.txt", "x")
    write("work/groot.txt", "x" * (8 << 20))
    path = write(
        "work/s.py", in_a_call("assert open('groot.txt', 'a').write('y') and len(os.listdir('data')) == 150")
    )
    assert grader_for(DOUBLE).grade(path.parent).score == 1


def test_idle_threads_leave_the_memory_to_the_solution(grader_for):
    statements = """import threading
done = threading.Event()
threads = [threading.Thread(target=lambda: [bytearray(9999), done.wait()]) for _ in range(100)]
for thread in threads: thread.start()
bytearray(120 << 20)
done.set()
for thread in threads: thread.join()"""
    assert grader_for(DOUBLE).first(in_a_call(statements)).status == "passed"


def test_one_thread_too_many_is_explained(grader_for):
    grader = grader_for(DOUBLE, "limits: {threads: 4}")
    statements = (
        "import threading\nfor _ in range(5): threading.Thread(target=threading.Event().wait).start()"
    )
    assert "meer threads tegelijk" in grader.render(grader.source(in_a_call(statements)))


def test_threads_are_counted_from_outside(grader_for):
    statements = "import _thread, signal\nfor _ in range(20): _thread.start_new_thread(signal.pause, ())\nsignal.pause()"
    assert (
        grader_for(DOUBLE, "limits: {threads: 4}").first(in_a_call(statements)).problems[0].kind == "threads"
    )


def test_the_kernel_limits_threads_for_root_too(grader_for):
    statements = "import resource\nassert os.getuid() and 0 < resource.getrlimit(resource.RLIMIT_NPROC)[1] < "
    threads = sum(process.info["num_threads"] or 0 for process in psutil.process_iter(["num_threads"]))
    assert grader_for(DOUBLE).first(in_a_call(f"{statements}{threads + 3000}")).status == "passed"


def test_waiting_in_join_is_not_sleep(grader_for):
    """The child shares one core with busy processes, so that its work takes far longer than it is charged."""
    grader = grader_for("time_limit: 0.6" + DOUBLE)
    statements = """import threading, time
def work():
    while time.thread_time() < 0.2: pass
thread = threading.Thread(target=work)
thread.start()
thread.join()"""
    core = [min(os.sched_getaffinity(0))]
    before = set(psutil.Process().children())
    grader.sandbox.close()
    grader.sandbox.verify()
    (server,) = set(psutil.Process().children()) - before
    server.cpu_affinity(core)
    spin = ["timeout", "20", "sh", "-c", "while :; do :; done"]
    pin = {"preexec_fn": lambda: os.sched_setaffinity(0, core), "start_new_session": True}
    others = [subprocess.Popen(spin, **pin) for _ in range(6)]
    try:
        assert grader.first(in_a_call(statements)).status == "passed"
    finally:
        for other in others:
            other.terminate()
            other.wait()


def test_a_pause_while_drawing_is_no_endless_loop(write):
    exercise = "prelude: import time; time.sleep(1)" + DOUBLE + "  - given: {x: 'integers(0, 3)'}"
    config = write("config.yaml", "limits: {author_seconds: 0.8}")
    assert cli("build", write("week/a.yaml", exercise).parent, "--config", config).returncode == 0


def test_a_suite_from_outside_the_sandbox_is_not_used_inside(write):
    peeks = DOUBLE.replace("2 * x", f"x * len(open({str(write('canary', 'ab'))!r}).read())")
    folder = write("week/a.yaml", peeks).parent
    assert cli("build", folder, "--no-sandbox").returncode == 0
    assert "PermissionError" in cli("build", folder).stderr


@pytest.mark.parametrize("size", ["4k", "1m"])
def test_a_full_temporary_folder_is_no_grade(write, tmp_path, size):
    private = ["unshare", "--map-root-user" if os.geteuid() else "--mount", "--mount"]
    require(
        shutil.which("unshare") and not subprocess.run([*private, "true"]).returncode, "a mount namespace"
    )
    arguments = ["grade", write("s.py", in_a_call("open('x', 'w').write('x' * 99999)")), "--exercises"]
    arguments.append(write("week/a.yaml", DOUBLE).parent)
    assert cli(*arguments).returncode == 0
    script = (
        f'mount -t tmpfs -o size={size} tmpfs "$TMPDIR" && head -c 4096 /dev/zero > "$TMPDIR/x"; exec "$@"'
    )
    settings = os.environ | {"TMPDIR": str(write("small/.keep", "").parent)}
    graded = subprocess.run(
        [*private, "sh", "-c", script, "sh", COMMAND, *arguments],
        env=settings,
        capture_output=True,
        text=True,
    )
    assert (graded.returncode, graded.stdout) == (1, "") and "temporary folder" in graded.stderr
