"""Running on several machines, through Dask.

Under `srun`, every process runs the same command. Process 0 starts a scheduler and does the
command, and all serve as its workers. Whoever can reach a scheduler can run code on it, so ours
admits only those who can read its keys, in the user's home folder.
"""

import asyncio
import atexit
import contextlib
import json
import logging
import os
import socket
import time
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from jaxot.base.errors import JaxotError
from jaxot.base.files import private_folder
from jaxot.run.resources import Resources

_PATIENCE = 120
"""Seconds to wait for the other processes of a job."""
_KEYS = ("tls_ca_file", "tls_worker_cert", "tls_worker_key")
_NO_DASHBOARD: dict[str, Any] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


def join_cluster(scheduler: str | None = None) -> None:
    """Connect to a Dask scheduler by its address, or else make a cluster of this SLURM job.

    In a SLURM job, only process 0 returns. The others work for it, and exit when it does.
    """
    dask = _dask()
    if scheduler:
        try:
            client = dask.Client(scheduler, timeout=10)
        except (OSError, ValueError) as error:
            raise JaxotError(f"Cannot reach a Dask scheduler at {scheduler}: {error}.") from None
        atexit.register(client.close)
        return
    try:
        job, step, rank, size = (
            os.environ[f"SLURM_{name}"] for name in ("JOB_ID", "STEP_ID", "PROCID", "NTASKS")
        )
    except KeyError:
        raise JaxotError(
            "This process was not started by srun. Outside SLURM, give the address of a Dask "
            "scheduler with --scheduler."
        ) from None
    # Dask logs tracebacks as the job's processes leave, which would look like failures.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    restarts = os.environ.get("SLURM_RESTART_COUNT", 0)
    meeting = private_folder() / f"slurm-{job}-{step}-{restarts}.json"
    if int(rank) == 0:
        _lead(meeting, int(size))
    else:
        asyncio.run(_serve(meeting))
        raise SystemExit(0)


def leads_cluster() -> bool:
    """Whether this process has a cluster to hand work to."""
    try:
        _dask().get_client()
    except ValueError:
        return False
    return True


def cluster_executor() -> Executor:
    if not leads_cluster():
        raise JaxotError("A distributed run needs other processes: call `join_cluster` first.")
    return _dask().get_client().get_executor(pure=False)


def _lead(meeting: Path, processes: int) -> None:
    dask = _dask()
    cluster = dask.LocalCluster(
        n_workers=1,
        threads_per_worker=Resources.checked().workers,
        processes=False,
        host=_host(),
        protocol="tls",
        security=True,
        memory_limit=0,
        silence_logs=logging.CRITICAL,
        scheduler_kwargs=_NO_DASHBOARD,
        worker_dashboard_address=_NO_DASHBOARD["dashboard_address"],
    )
    client = dask.Client(cluster)
    atexit.register(client.shutdown)
    keys = {name: getattr(cluster.security, name) for name in _KEYS}
    partial = meeting.with_suffix(".partial")
    try:
        partial.touch(mode=0o600)
        partial.write_text(json.dumps({"address": cluster.scheduler_address, "keys": keys}))
        partial.replace(meeting)
        # Those who are late, or have died, are done without.
        with contextlib.suppress(TimeoutError):
            client.wait_for_workers(processes, timeout=_PATIENCE)
    finally:
        meeting.unlink(missing_ok=True)


async def _serve(meeting: Path) -> None:
    dask, deadline = _dask(), time.monotonic() + _PATIENCE
    # Listing the folder makes a network file system look again.
    while meeting not in meeting.parent.iterdir():
        if time.monotonic() > deadline:
            raise JaxotError(f"Process 0 has not written {meeting}. All must share that folder.")
        await asyncio.sleep(0.2)
    found = json.loads(meeting.read_text())
    async with dask.Worker(
        found["address"],
        security=dask.Security(require_encryption=True, **found["keys"]),
        host=_host(),
        protocol="tls",
        nthreads=Resources.checked().workers,
        memory_limit=0,
        death_timeout=_PATIENCE,
        **_NO_DASHBOARD,
    ) as worker:
        await worker.finished()


def _host() -> str:
    return os.environ.get("SLURMD_NODENAME") or socket.gethostname()


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise JaxotError(
            "Running on several machines needs Dask. Run `pip install '.[cluster]'` in the jaxot "
            "folder."
        ) from None
    return distributed
