"""Times calls of the shared library, in CPU seconds."""
from __future__ import annotations

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NANOSECONDS_PER_HOUR = 3600 * 10**9
NEVER = 2**63 - 1
ERROR_SIZE = 1024


def load_library(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    library.schedsim_load_text_with_flags.restype = library.schedsim_open.restype = ctypes.c_void_p
    library.schedsim_step.restype = library.schedsim_run.restype = ctypes.c_bool
    library.schedsim_metric.restype = ctypes.c_double
    return library


@contextmanager
def open_simulation(library: ctypes.CDLL, input_path: Path,
                    flags: list[str]) -> Iterator[ctypes.c_void_p]:
    error = ctypes.create_string_buffer(ERROR_SIZE)
    flag_array = (ctypes.c_char_p * (len(flags) + 1))(*(flag.encode() for flag in flags))
    loaded = ctypes.c_void_p(
        library.schedsim_load_text_with_flags(input_path.read_bytes(), None, flag_array, error))
    if not loaded:
        raise SystemExit(error.value.decode())
    simulation = ctypes.c_void_p(library.schedsim_open(loaded, None))
    yield simulation
    library.schedsim_close(simulation)
    library.schedsim_unload(loaded)


def time_run(library_path: Path, input_path: Path, flags: list[str], hours: int | None) -> float:
    """Returns the time to load the input and simulate `hours`, or to the end if that is None."""
    library, error = load_library(library_path), ctypes.create_string_buffer(ERROR_SIZE)
    until = ctypes.c_int64(NEVER if hours is None else hours * NANOSECONDS_PER_HOUR)
    start_time = time.process_time()
    with open_simulation(library, input_path, flags) as simulation:
        if not library.schedsim_run(simulation, until, error):
            raise SystemExit(error.value.decode())
    return time.process_time() - start_time


def time_metric_reads(library_path: Path, input_path: Path, step_count: int,
                      metrics: list[bytes]) -> float:
    """Returns the time of `step_count` steps, each followed by a read of all `metrics`."""
    library = load_library(library_path)
    error, done = ctypes.create_string_buffer(ERROR_SIZE), ctypes.c_bool()
    with open_simulation(library, input_path, []) as simulation:
        start_time = time.process_time()
        for step in range(step_count):
            if not library.schedsim_step(simulation, ctypes.byref(done), error) or done:
                raise SystemExit(f"the run ended at step {step} of {step_count}: {error.value!r}")
            for metric in metrics:
                library.schedsim_metric(simulation, metric)
        return time.process_time() - start_time
