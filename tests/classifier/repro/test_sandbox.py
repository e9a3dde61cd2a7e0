"""Each guard, tried with a harmless probe on files and listeners of the test's own, both cold and in a fork."""

import ast
import json
import os
import signal
import socket
import subprocess
import sys
import textwrap
import time
import uuid
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import faultatlas_classifier
import faultatlas_miner
from faultatlas_classifier.repro.options import Limits
from faultatlas_classifier.repro.sandbox import harness
from faultatlas_classifier.repro.sandbox.interpreters import describe
from faultatlas_classifier.repro.sandbox.launcher import Plan, Sandbox, Unavailable, run_cold

ERRNO = """
import errno
def refusal(action):
    try:
        action()
    except OSError as error:
        return errno.errorcode[error.errno]
"""


@pytest.fixture(scope="module")
def cold_plan(bwrap):
    return Plan(bwrap, describe(Path(sys.executable), "json"))


@pytest.fixture(params=["cold", "fork"])
def run(request, cold_plan):
    def run(code, **limits):
        plan = replace(cold_plan, limits=Limits(**limits), preload="import json" if request.param == "fork" else "")
        with Sandbox(plan) as sandbox:
            return sandbox.run(ERRNO + textwrap.dedent(code))

    return run


def shown(attempt):
    assert attempt.status == 0, attempt.output
    return ast.literal_eval(attempt.output)


def processes_named(marker):
    return [process for process in psutil.process_iter(["cmdline"]) if marker in (process.info["cmdline"] or ())]


@pytest.mark.parametrize(
    ("code", "status", "output"),
    [
        ("import sys; print('out'); print('err', file=sys.stderr); print(__name__)", 0, "out\nerr\n__main__\n"),
        ("raise SystemExit(3)", 3, ""),
        ("raise SystemExit('why')", 1, "why\n"),
        ("import os; os.kill(os.getpid(), 11)", -signal.SIGSEGV, ""),
        ("import atexit; atexit.register(print, 'last')", 0, "last\n"),
        ("import threading; threading.Timer(0.1, print, ['late']).start()", 0, "late\n"),
        ("import os; os.write(1, b'\\xff')", 0, "\ufffd"),
    ],
)
def test_a_script_ends_as_it_would_under_plain_python(run, code, status, output):
    attempt = run(code)
    assert (attempt.status, attempt.output) == (status, output)


def test_a_traceback_shows_neither_the_harness_nor_the_hosts_paths(run):
    output = run("import json; json.loads('')").output
    assert output.startswith(f'Traceback (most recent call last):\n  File "{harness.SCRIPT}"')
    assert '"/env/lib/python3' in output
    assert "harness" not in output


def test_a_listener_on_the_host_is_out_of_reach(run):
    name = f"\0faultatlas-{uuid.uuid4()}"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.create_server(name, family=socket.AF_UNIX):
        probe = f"""
            import socket
            print([
                refusal(lambda: socket.create_connection({tcp.getsockname()})),
                refusal(lambda: socket.socket(socket.AF_UNIX).connect({name!r})),
                [name for _, name in socket.if_nameindex() if name != "lo" and name in open("/proc/net/route").read()],
            ])
        """
        assert shown(run(probe)) == ["ECONNREFUSED", "ECONNREFUSED", []]


def test_a_script_has_a_loopback_of_its_own(run):
    probe = """
        import socket
        server = socket.create_server(("localhost", 0))
        print(refusal(lambda: socket.create_connection(server.getsockname())))
    """
    assert shown(run(probe)) is None


def test_host_files_are_not_there(run, tmp_path):
    secret = tmp_path / "token"
    secret.write_text("secret")
    paths = [str(secret), __file__, "/etc/hostname", "/var", "/run"]
    assert shown(run(f"import os; print([path for path in {paths} if os.path.exists(path)])")) == []


def test_nothing_is_inherited_from_the_host_process(run, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "not-a-real-token")
    probe = """
        import glob, os
        texts = [repr(os.environ)]
        for path in glob.glob("/proc/*/environ") + glob.glob("/proc/*/cmdline"):
            refusal(lambda: texts.append(open(path).read()))
        descriptors = [number for number in range(1024) if not refusal(lambda: os.fstat(number))]
        print(["not-a-" + "real-token" in "".join(texts), descriptors, len(glob.glob("/proc/[0-9]*")) <= 3])
    """
    assert shown(run(probe)) == [False, [0, 1, 2], True]


def test_only_scratch_folders_can_be_written(run):
    probe = """
        import os, sys
        places = ["/", "/dev", "/etc", "/usr/lib", os.path.dirname(os.__file__), sys.prefix, ".", "/tmp", "/dev/shm"]
        print([place for place in places if os.access(place, os.W_OK)])
    """
    assert shown(run(probe)) == [".", "/tmp", "/dev/shm"]


def test_a_script_has_no_privileges(run):
    probe = """
        fields = dict(line.split(":", 1) for line in open("/proc/self/status"))
        print([int(fields[name], 16) for name in ("CapEff", "CapPrm", "CapAmb", "CapInh", "NoNewPrivs")])
    """
    assert shown(run(probe)) == [0, 0, 0, 0, 1]
    assert shown(run("import os; print(os.getuid())")) == (os.getuid() or harness.NOBODY)


def test_a_python_built_for_old_systems_can_start_and_stop_a_sandbox(cold_plan, monkeypatch):
    """conda's builds lack these."""
    for name in ("os.memfd_create", "os.pidfd_open", "signal.pidfd_send_signal", "fcntl.F_ADD_SEALS"):
        monkeypatch.delattr(name, raising=False)
    assert run_cold(cold_plan, "print(6 * 7)").output == "42\n"
    with Sandbox(cold_plan) as sandbox:
        assert sandbox.run("import time; time.sleep(999)", seconds=3).stopped_by == "time"


def test_calls_that_would_get_around_a_limit_are_refused(run):
    probe = """
        import ctypes, socket
        libc = ctypes.CDLL(None, use_errno=True)
        print([
            libc.unshare(0x10000000) and errno.errorcode[ctypes.get_errno()],
            libc.shmget(0, 4096, 0o600) and errno.errorcode[ctypes.get_errno()],
            libc.memfd_create(b"x", 0) < 0 and errno.errorcode[ctypes.get_errno()],
            refusal(lambda: socket.socket(socket.AF_PACKET, socket.SOCK_RAW)),
        ])
    """
    assert shown(run(probe)) == ["ENOSYS"] * 4


def test_every_process_in_reach_is_filtered_and_holds_no_file_that_could_grow(run):
    probe = """
        import glob, os, stat
        filtered = {"Seccomp:\\t2" in open(status).read() for status in glob.glob("/proc/[0-9]*/status")}
        def grow(path):
            if not stat.S_ISREG(os.stat(path).st_mode):
                raise OSError(errno.EINVAL, path)
            os.truncate(path, 1 << 20)
        print([filtered, [path for path in glob.glob("/proc/[0-9]*/fd/*") if not refusal(lambda: grow(path))]])
    """
    assert shown(run(probe)) == [{True}, []]


def test_time_is_limited_even_for_a_script_that_ignores_signals_and_closes_its_output(run):
    probe = (
        "import os, signal, time; signal.signal(15, signal.SIG_IGN); print('up'); os.closerange(0, 3); time.sleep(99)"
    )
    attempt = run(probe, seconds=1)
    assert (attempt.status, attempt.stopped_by) == (None, "time")


@pytest.mark.parametrize(
    "probe",
    [
        "held = b'x' * (200 << 20)",
        "import mmap; held = mmap.mmap(-1, 200 << 20); held[::4096] = b'x' * (50 << 10)",
        "import os; os.fork(); os.fork(); held = b'x' * (50 << 20)",
    ],
)
def test_memory_is_limited_however_it_is_held(run, probe):
    assert run(f"{probe}; import time; time.sleep(99)", memory_mb=128).stopped_by == "memory"


def test_memory_that_workers_share_is_counted_once_even_while_they_end(run, monkeypatch):
    monkeypatch.setattr("faultatlas_classifier.repro.sandbox.launcher._POLL_SECONDS", 0.001)
    probe = "import os, time; held = b'x' * (60 << 20); os.fork(); os.fork(); time.sleep(0.3)"
    assert run(probe, memory_mb=160).status == 0


def test_processes_are_limited(run):
    probe = """
        import os, time
        def start():
            if not os.fork():
                time.sleep(99)
        print(sum(refusal(start) is None for _ in range(40)))
    """
    assert 10 < shown(run(probe, processes=20)) < 20


@pytest.mark.parametrize("folder", harness.WRITABLE)
def test_disk_is_limited(run, folder):
    assert shown(run(f"print([refusal(lambda: open('{folder}/big', 'wb').write(bytes(3 << 20)))])", disk_mb=2)) == [
        "ENOSPC"
    ]


def test_output_is_limited_and_only_its_two_ends_are_kept(run):
    assert run("while True: print('x' * 1000)", output_kb=64).stopped_by == "output"
    output = run("print('first'); print('x' * 2_000_000); print('last')").output
    assert output.startswith("first\n") and output.endswith("last\n") and len(output) < 300_000


@pytest.mark.parametrize("ending", ["", "time.sleep(99)"])
def test_nothing_outlives_a_run(run, ending):
    marker = uuid.uuid4().hex
    probe = f"""
        import subprocess, sys, time
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)", "{marker}"], start_new_session=True)
        print(True)
        {ending}
    """
    assert run(probe, seconds=4 if ending else 30).output == "True\n"
    assert processes_named(marker) == []


def test_one_fork_leaves_nothing_for_the_next(cold_plan):
    marker = uuid.uuid4().hex
    meddler = f"""
import json, os, socket, subprocess, sys
json.loads = None
os.environ["LEFT"] = "1"
for folder in (".", "/tmp", "/dev/shm", os.environ["HOME"]):
    open(folder + "/left", "w").close()
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)", "{marker}"], start_new_session=True)
os.set_blocking(1, False)
os.kill(0, 9)
"""
    witness = """
import glob, json, os
left = [path for folder in ("/tmp/**", "/dev/shm") for path in glob.glob(folder + "/left", recursive=True)]
print([json.loads("1"), "LEFT" in os.environ, left, os.get_blocking(1), len(glob.glob("/proc/[0-9]*"))])
"""
    with Sandbox(replace(cold_plan, preload="import json")) as sandbox:
        assert sandbox.run(meddler).status == -signal.SIGKILL
        assert processes_named(marker) == []
        assert shown(sandbox.run(witness)) == [1, False, [], True, 2]


def test_forks_draw_different_random_numbers(cold_plan):
    plan = replace(cold_plan, preload="import numpy.random", reseed="import numpy; numpy.random.seed()")
    with Sandbox(plan) as sandbox:
        draws = [
            shown(sandbox.run("import numpy, random; print([numpy.random.rand(), random.random()])")) for _ in "ab"
        ]
    assert len({*draws[0], *draws[1]}) == 4


def test_a_sandbox_that_does_not_start_is_not_blamed_on_the_script(cold_plan, tmp_path):
    broken = tmp_path / "bwrap"
    broken.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
    broken.chmod(0o755)
    with pytest.raises(Unavailable, match="No permissions"):
        run_cold(replace(cold_plan, bwrap=broken), "")


def test_the_launcher_needs_only_the_standard_library_and_its_scripts_die_with_it(bwrap):
    marker = uuid.uuid4().hex
    script = (
        f"import os, sys; os.execv(sys.executable, [sys.executable, '-c', 'import time; time.sleep(99)', {marker!r}])"
    )
    roots = [str(Path(package.__file__).parents[1]) for package in (faultatlas_classifier, faultatlas_miner)]
    host = f"""
import sys
sys.path += {json.dumps(roots)}
from pathlib import Path
from faultatlas_classifier.repro.sandbox.interpreters import describe
from faultatlas_classifier.repro.sandbox.launcher import Plan, run_cold
run_cold(Plan(Path({str(bwrap)!r}), describe(Path(sys.executable), "json")), {script!r})
"""
    with subprocess.Popen([sys.executable, "-I", "-S", "-c", host]) as launcher:
        while not (running := processes_named(marker)):
            assert launcher.poll() is None
            time.sleep(0.02)
        launcher.kill()
    assert psutil.wait_procs(running, timeout=30)[1] == []


def test_the_harness_is_written_for_the_oldest_python_of_any_recipe():
    tree = ast.parse(Path(harness.__file__).read_text(), feature_version=(3, 7))
    assert not [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and "faultatlas" in node.module]
