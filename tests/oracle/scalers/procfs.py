"""Reads the state of a child process from procfs."""
from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

TCP_LISTEN_STATE = "0A"
PROCFS_LOOPBACK_ADDRESS = "0100007F"


def get_cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def list_listen_addresses(pid: int) -> list[str]:
    """Returns the process's listening TCP addresses, hexadecimal as in procfs, without ports."""
    targets = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets.add(os.readlink(descriptor))
    rows = [line.split() for table in Path(f"/proc/{pid}/net").glob("tcp*")
            for line in table.read_text().splitlines()[1:]]
    return [row[1].partition(":")[0] for row in rows
            if row[3] == TCP_LISTEN_STATE and f"socket:[{row[9]}]" in targets]
