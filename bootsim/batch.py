"""One function over many jobs, on a pool of processes. A job that crashes takes no other with it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_MAX_WORKERS = 61  # Windows allows no more


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int, crashed: Callable[[Job, str], Result]
) -> Iterator[Result]:
    """The results in the jobs' order. `crashed` stands in for `work` where that raises, or kills its process."""
    guarded, done, find_culprit = partial(_guarded, work, crashed), 0, False
    while done < len(jobs):
        # A broken pool does not tell which job broke it, so the first one left is then tried alone.
        share = jobs[done : done + 1] if find_culprit else jobs[done:]
        try:
            for result in _pooled(guarded, share, workers):
                done += 1
                yield result
            find_culprit = False
        except BrokenExecutor:
            if find_culprit:
                yield crashed(jobs[done], "its process died")
                done += 1
            find_culprit = not find_culprit


def _pooled(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> Iterator[Result]:
    # Forked workers inherit the imports, which take as long as ten small traces. Only Linux forks safely.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(min(workers, len(jobs), _MAX_WORKERS), context, _start_worker) as pool:
        try:
            for future in [pool.submit(work, job) for job in jobs]:
                yield future.result()
        except (KeyboardInterrupt, GeneratorExit):  # or leaving the pool would wait for every job
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _guarded(work: Callable[[Job], Result], crashed: Callable[[Job, str], Result], job: Job) -> Result:
    try:
        return work(job)
    except Exception as error:
        return crashed(job, repr(error))


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever when CI kills their parent."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
