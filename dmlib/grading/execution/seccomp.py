"""A system-call filter that keeps student code to one process, so that one memory limit bounds it all.

The usual limit on processes does not bind root. Threads stay allowed: they share the process's memory.
"""

import errno
import platform
import struct

# For each processor: its code in the kernel's audit.h, the number of clone, and the calls that are refused:
# unshare, memfd_create, shmget, msgget, semget, add_key, request_key, keyctl and, where they exist, fork and vfork.
PROCESSORS = {
    "x86_64": (0xC000003E, 56, [272, 319, 29, 68, 64, 248, 249, 250, 57, 58]),
    "aarch64": (0xC00000B7, 220, [97, 279, 194, 186, 190, 217, 218, 219]),
}
# Reported as absent, so that the C library falls back on clone: clone3, io_uring_setup and memfd_secret.
ABSENT = [435, 425, 447]
CLONE_THREAD, FOREIGN_CALLS = 0x10000, 0x40000000
LOAD, IF_EQUAL, IF_AT_LEAST, IF_BITS, RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
NUMBER, PROCESSOR, FIRST_ARGUMENT = 0, 4, 16  # offsets in struct seccomp_data
ALLOW, FAIL = 0x7FFF0000, 0x00050000


def one_process_filter() -> bytes:
    """The filter as classic BPF. An instruction is (operation, jump if true, jump if false, value)."""
    processor, clone, refused = PROCESSORS[platform.machine()]
    deny, absent = (RETURN, 0, 0, FAIL | errno.EPERM), (RETURN, 0, 0, FAIL | errno.ENOSYS)
    program = [(LOAD, 0, 0, PROCESSOR), (IF_EQUAL, 1, 0, processor), deny]
    program += [(LOAD, 0, 0, NUMBER), (IF_AT_LEAST, 0, 1, FOREIGN_CALLS), deny]
    for call in refused + ABSENT:
        program += [(IF_EQUAL, 0, 1, call), absent if call in ABSENT else deny]
    program += [(IF_EQUAL, 0, 3, clone), (LOAD, 0, 0, FIRST_ARGUMENT), (IF_BITS, 1, 0, CLONE_THREAD), deny]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in [*program, (RETURN, 0, 0, ALLOW)])
