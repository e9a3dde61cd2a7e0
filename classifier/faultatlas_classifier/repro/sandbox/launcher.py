"""Starting a sandbox, and supervising the scripts that run in it."""

import json
import os
import platform
import re
import select
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self

from faultatlas_classifier.repro.options import Limits
from faultatlas_classifier.repro.sandbox import harness, view
from faultatlas_classifier.repro.sandbox.descriptors import file_holding, kill_process, open_process
from faultatlas_classifier.repro.sandbox.gpus import Gpu
from faultatlas_classifier.repro.sandbox.interpreters import Interpreter
from faultatlas_classifier.repro.sandbox.syscalls import MACHINES, clone_number, seccomp_program
from faultatlas_classifier.repro.sandbox.usage import exceeded_limit
from faultatlas_miner.errors import FaultatlasError

_POLL_SECONDS = 0.05
STARTUP_SECONDS = 120
"""What a framework may take to load for the first time."""
_KEPT_HEAD, _KEPT_TAIL = 32 << 10, 256 << 10
_HARNESS_FRAME = re.compile(r'^ *File "/faultatlas/harness\.py", line \d+, in \S+\n(?: +(?!File ")\S.*\n){0,2}', re.M)


class Unavailable(FaultatlasError):
    """Scripts cannot be run: there is no sandbox, wheel or GPU. It never says anything about a script."""


@dataclass(frozen=True)
class Attempt:
    """One start of one script."""

    status: int | None
    """Negative for a signal. None when a limit stopped the script."""
    output: str
    """Standard output and standard error, as they were interleaved."""
    seconds: float
    cold: bool
    stopped_by: str | None = None
    """`time`, `memory`, `disk` or `output`."""


@dataclass(frozen=True)
class Plan:
    """Everything that decides what a sandbox is like."""

    bwrap: Path
    interpreter: Interpreter
    limits: Limits = field(default_factory=Limits)
    gpu: Gpu | None = None
    preload: str = ""
    """Code that is run once, after which each script gets a fork. Without it, a sandbox runs one script, cold."""
    reseed: str = ""
    """Code that is run in each fork, so that forks do not all draw the same random numbers."""


def require_linux() -> None:
    if platform.system() != "Linux" or platform.machine() not in MACHINES:
        raise Unavailable(f"the sandbox needs Linux on {' or '.join(MACHINES)}")


def run_cold(plan: Plan, code: str) -> Attempt:
    with Sandbox(plan) as sandbox:
        return sandbox.run(code)


class Sandbox:
    """A running bubblewrap with the harness in it. It dies with the thread that made it."""

    def __init__(self, plan: Plan) -> None:
        require_linux()
        self.plan = plan
        self._init: int | None = None
        self._resources = ExitStack()
        try:
            self._launch()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        return self._init is not None

    def close(self) -> None:
        """Kill everything inside, and return only when it is gone."""
        self.kill()
        self._init = None
        self._resources.close()

    def kill(self) -> None:
        """End the run in progress. Any thread may call this."""
        if (init := self._init) is not None:
            with suppress(OSError):
                kill_process(init)

    def run(self, code: str, seconds: float | None = None) -> Attempt:
        started = time.monotonic()
        reader, writer = _pipe()
        with reader:
            with writer, file_holding(code.encode(errors="replace")) as script, suppress(ConnectionError):
                socket.send_fds(self._control, [harness.READY], [script.fileno(), writer.fileno()])
            output = bytearray()
            stopped_by = self._supervise(reader, output, started + (seconds or self.plan.limits.seconds))
            answer = b"" if stopped_by else self._receive()
            if not (answer and self.plan.preload):
                self.close()
            output += reader.read()
        if not output.startswith(harness.READY):
            raise Unavailable(f"the sandbox could not start a script: {last_line(output)}")
        # With no answer and no limit reached, the script has killed the harness.
        status = None if stopped_by else _signed(answer[0]) if answer else -signal.SIGKILL
        text = self._readable(output.removeprefix(harness.READY))
        return Attempt(status, text, time.monotonic() - started, not self.plan.preload, stopped_by)

    def _supervise(self, reader: BinaryIO, output: bytearray, deadline: float) -> str | None:
        """Collect output until the harness answers or a limit is reached, and name that limit."""
        watched = select.poll()
        watched.register(reader, select.POLLIN)
        watched.register(self._control, select.POLLIN)
        next_look = time.monotonic() + _POLL_SECONDS
        while True:
            ready = dict(watched.poll(_POLL_SECONDS * 1000))
            if self._control.fileno() in ready:
                return None
            if ready:
                output += (chunk := reader.read(1 << 16))
                if not chunk:
                    watched.unregister(reader)
            if len(output) > self.plan.limits.output_kb << 10:
                return "output"
            if (now := time.monotonic()) > deadline:
                return "time"
            if now > next_look:
                next_look = now + _POLL_SECONDS
                try:
                    if limit := exceeded_limit(self._root, self.plan.limits):
                        return limit
                except PermissionError:
                    # It could be measured when it started, so the script has hidden it.
                    return "memory"

    def _receive(self) -> bytes:
        try:
            return self._control.recv(1)
        except (ConnectionError, TimeoutError):
            return b""

    def _readable(self, output: bytearray) -> str:
        if len(output) > _KEPT_HEAD + _KEPT_TAIL:
            output[_KEPT_HEAD:-_KEPT_TAIL] = b"\n[...]\n"
        text = _HARNESS_FRAME.sub("", output.decode(errors="replace")).replace(view.ASIDE, "")
        # Output ends up in published reports, and a prefix often holds a user's name.
        for prefix in sorted(self.plan.interpreter.prefixes, key=lambda prefix: -len(prefix.parts)):
            text = text.replace(f'"{prefix}/lib', '"/env/lib').replace(f"{prefix}/lib/python", "/env/lib/python")
        return text

    def _launch(self) -> None:
        keep = self._resources.enter_context
        self._control, inside = socket.socketpair()
        keep(self._control).settimeout(STARTUP_SECONDS)
        log = keep(file_holding(bytes(_KEPT_TAIL)))
        (info, info_writer), (gate, gate_opener) = _pipe(), _pipe()
        try:
            with info, gate_opener:
                with inside, info_writer, gate:
                    self._spawn(log, inside.fileno(), info_writer.fileno(), gate.fileno())
                # When bubblewrap gives up early, it says nothing here, and its log has the reason.
                if report := info.read():
                    self._adopt(json.loads(report)["child-pid"])
            if self._receive() == harness.READY and self.alive:
                # A sandbox that cannot be measured is of no use.
                exceeded_limit(self._root, self.plan.limits)
                return
            log.seek(0)
            cause = last_line(log.read().rstrip(b"\0"))
        except OSError as error:
            cause = str(error)
        raise Unavailable(f"the sandbox did not start: {cause}")

    def _spawn(self, log: BinaryIO, control: int, info: int, gate: int) -> None:
        with ExitStack() as files:
            passed = [control, info, *([gate] if _is_root() else [])]

            def holding(data: bytes) -> str:
                passed.append(files.enter_context(file_holding(data)).fileno())
                return str(passed[-1])

            command = _command(self.plan, holding, control, info, gate)
            process = subprocess.Popen(
                command,
                env={},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=passed,
                start_new_session=True,
            )
        self._resources.callback(process.wait)
        self._resources.callback(process.kill)

    def _adopt(self, pid: int) -> None:
        self._root = Path(f"/proc/{pid}/root")
        self._init = open_process(pid)
        self._resources.callback(os.close, self._init)
        # A namespace's first process ends after all the others.
        ended = select.poll()
        ended.register(self._init, select.POLLIN)
        self._resources.callback(ended.poll)
        if _is_root():
            # Root builds the mounts, because only root can reach a cache in its home. The harness then becomes nobody.
            for ids in ("uid_map", "gid_map"):
                Path(f"/proc/{pid}/{ids}").write_text(f"0 0 1\n{harness.NOBODY} {harness.NOBODY} 1\n")


def _command(plan: Plan, holding: Callable[[bytes], str], control: int, info: int, gate: int) -> list[str]:
    command = [str(plan.bwrap), "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    command += ["--hostname", "sandbox", "--info-fd", str(info), "--cap-drop", "ALL"]
    if _is_root():
        command += ["--userns-block-fd", str(gate)]
        for capability in ("SETUID", "SETGID", "SETPCAP", "SYS_ADMIN"):
            command += ["--cap-add", f"CAP_{capability}"]
    command += ["--dir", "/etc", *view.mounts(plan.interpreter, plan.limits, plan.gpu)]
    for path, data in view.files().items():
        command += ["--dir", str(Path(path).parent), "--perms", "0444", "--ro-bind-data", holding(data), path]
    command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]
    for name, value in view.variables(plan.interpreter, plan.gpu).items():
        command += ["--setenv", name, value]
    seccomp = seccomp_program(platform.machine())
    if not plan.preload:
        # A cold script shares its namespaces with the harness, so that is filtered too. A server filters each fork.
        command += ["--seccomp", holding(seccomp)]
    spec = {
        "root": _is_root(),
        "gate": gate,
        "control": control,
        "rlimits": _resource_limits(plan),
        "disk_bytes": plan.limits.disk_mb << 20,
        "seccomp": seccomp.hex(),
        "clone": clone_number(platform.machine()),
        "preload": plan.preload,
        "reseed": plan.reseed,
    }
    return [*command, "--", str(plan.interpreter.executable), "-I", "-S", harness.PATH, "enter", json.dumps(spec)]


def _resource_limits(plan: Plan) -> dict[str, int]:
    # A core limit of 1, unlike 0, also keeps a crash from the host's crash handler.
    limits = {"RLIMIT_NPROC": plan.limits.processes, "RLIMIT_NOFILE": 1024, "RLIMIT_CORE": 1, "RLIMIT_MSGQUEUE": 0}
    if not plan.gpu:
        # Only a backstop for the watch on resident memory: libraries map far more than they use, and CUDA far more yet.
        limits["RLIMIT_AS"] = (2 * plan.limits.memory_mb + 8192) << 20
    return limits


def _is_root() -> bool:
    """Whether this is a root that can become another user. One with a single user id is another user's alias."""
    ranges = [line.split() for line in Path("/proc/self/uid_map").read_text().splitlines()]
    return os.geteuid() == 0 and sum(int(count) for _, _, count in ranges) > 1


def _pipe() -> tuple[BinaryIO, BinaryIO]:
    reader, writer = os.pipe()
    return os.fdopen(reader, "rb", buffering=0), os.fdopen(writer, "wb", buffering=0)


def _signed(status: int) -> int:
    return 128 - status if 128 < status < 128 + signal.NSIG else status


def last_line(output: bytes | bytearray | str) -> str:
    text = output if isinstance(output, str) else output.decode(errors="replace")
    return next((line.strip()[:300] for line in reversed(text.splitlines()) if line.strip()), "no output")
