#!/usr/bin/env python3
"""Attach a tool to a running process for a while: attach.py PID TOOL SECONDS."""

import ctypes
import os
import sys
import time


def check(library: ctypes.CDLL, status: int) -> None:
    """Exit on a failure, whose cause the library has printed already."""
    if status != 0:
        library.rocattach_get_status_string.restype = ctypes.c_char_p
        sys.exit(library.rocattach_get_status_string(status).decode())


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    pid, tool, seconds = int(sys.argv[1]), sys.argv[2], float(sys.argv[3])
    library = ctypes.CDLL("librocprofiler-sdk-rocattach.so.1")

    os.environ["ROCPROF_ATTACH_TOOL_LIBRARY"] = tool
    check(library, library.rocattach_attach(pid))
    time.sleep(seconds)
    check(library, library.rocattach_detach(pid))


if __name__ == "__main__":
    main()
