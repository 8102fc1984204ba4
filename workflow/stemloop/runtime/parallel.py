"""Spreading work over processes, and showing its progress."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def set_up_process() -> None:
    """For a process that runs one job. Call this before NumPy is imported."""
    # Jobs spread their own work over the cores they were given.
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")})
    # Collecting garbage during imports and at exit is much of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


@contextmanager
def library_threads(threads: int) -> Iterator[None]:
    """For work that is not spread over processes: let the OpenMP libraries that are loaded use the job's cores."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(threads, "openmp"):
        yield


def batches(items: Iterable[Item], cost: Callable[[Item], float], budget: float) -> Iterator[list[Item]]:
    """Runs of items, each ended by the item that brings its cost to the budget."""
    batch, spent = [], 0.0
    for item in items:
        batch.append(item)
        spent += cost(item)
        if spent >= budget:
            yield batch
            batch, spent = [], 0.0
    if batch:
        yield batch


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for work for ever."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def ordered_map(
    function: Callable[[Item], Result], items: Sequence[Item], processes: int
) -> Generator[Result, None, None]:
    """`map` over processes, which run only a little ahead of the consumer so that results do not pile up."""
    if processes == 1 or len(items) < 2:
        yield from map(function, items)
        return
    # Forked workers start with the libraries loaded, and do not run the caller's script again.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(min(processes, len(items)), context, _end_with_parent)
    try:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 4 * processes:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """A function to call with each amount done. A bar appears in a terminal once the work has taken a second."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its watchdog thread must not be running when workers fork
    with tqdm(total=total, unit=unit, unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update
