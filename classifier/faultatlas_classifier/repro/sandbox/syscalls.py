"""The seccomp filter: system calls that would get a script around a limit, or out of its namespaces."""

import errno
import socket
import struct

MACHINES = ("x86_64", "aarch64")

# Each row is in the order of MACHINES.
_ARCHITECTURE = (0xC000003E, 0xC00000B7)
_CLONE = (56, 220)
_SOCKET = (41, 198)
_REFUSED = {
    # With a user namespace of its own, a script could mount a disk of any size.
    "unshare": (272, 97),
    "clone3": (435, 435),
    # Memory that no process is seen to hold.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # Keyrings outlast a run.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Much of the kernel's attack surface, and of no use to a repro.
    "bpf": (321, 280),
    "io_uring_setup": (425, 425),
    "perf_event_open": (298, 241),
    "ptrace": (101, 117),
    "userfaultfd": (323, 282),
}
# A network namespace does not confine every family: a virtual machine's sockets, for one, reach its host.
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, 16)  # 16 is netlink, which name lookups use

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_BITS, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _FIRST_ARGUMENT_AT = 0, 4, 16
_X32_CALLS, _CLONE_NEWUSER = 0x40000000, 0x10000000


def _step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, value)


def clone_number(machine: str) -> int:
    return _CLONE[MACHINES.index(machine)]


def seccomp_program(machine: str) -> bytes:
    """Classic BPF. A refused call fails as on a kernel that lacks it, which libraries know how to handle."""
    column = MACHINES.index(machine)
    allow, refuse = _step(_RETURN, 0x7FFF0000), _step(_RETURN, 0x00050000 | errno.ENOSYS)
    argument = _step(_LOAD, _FIRST_ARGUMENT_AT)
    steps = [_step(_LOAD, _ARCHITECTURE_AT), _step(_IF_EQUAL, _ARCHITECTURE[column], 1), refuse]
    steps += [_step(_LOAD, _NUMBER_AT), _step(_IF_AT_LEAST, _X32_CALLS, 0, 1), refuse]
    for numbers in _REFUSED.values():
        steps += [_step(_IF_EQUAL, numbers[column], 0, 1), refuse]
    steps += [_step(_IF_EQUAL, _CLONE[column], 0, 4), argument, _step(_IF_BITS, _CLONE_NEWUSER, 0, 1), refuse, allow]
    steps += [_step(_IF_EQUAL, _SOCKET[column], 1), allow, argument]
    for family in _FAMILIES:
        steps += [_step(_IF_EQUAL, family, 0, 1), allow]
    return b"".join([*steps, refuse])
