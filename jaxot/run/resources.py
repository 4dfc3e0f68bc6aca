"""What a run may use, and sharing that among its jobs."""

import contextlib
import dataclasses
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass

from jaxot.base.device import Device
from jaxot.base.errors import JaxotError, OverBudgetError
from jaxot.base.workspace import Memory, Workspace
from jaxot.run import memory
from jaxot.run.devices import DeviceChoice, DeviceLike, device_memory

_LEAST_PER_WORKER = 5 * 10**8


@dataclass(frozen=True)
class Resources:
    """It names no particular machine, so it can be sent to another."""

    device: DeviceChoice | Device
    max_memory: int | None
    executor: Executor | None = None
    large: bool = False
    """Whether the job is worth starting a GPU for."""

    @classmethod
    def checked(
        cls,
        device: DeviceLike = "auto",
        max_memory: str | float | None = None,
        executor: Executor | None = None,
    ) -> "Resources":
        if not isinstance(device, DeviceChoice | Device):
            device = DeviceChoice(device)
        if not isinstance(executor, Executor | None):
            raise JaxotError(
                f"Expected a concurrent.futures.Executor, not {type(executor).__name__}. A Dask "
                "client gives one with client.get_executor()."
            )
        if isinstance(device, DeviceChoice) and device.name == "gpu" and executor is None:
            device.devices(large=True)  # Refuse at once if there is none.
        return cls(
            device, None if max_memory is None else memory.checked_size(max_memory), executor
        )

    @property
    def budget(self) -> int:
        return self.max_memory or memory.default_budget()

    @property
    def workers(self) -> int:
        """How many jobs this machine runs at once."""
        return max(1, min(cores(), self.budget // _LEAST_PER_WORKER))

    @property
    def allows_helpers(self) -> bool:
        """A GPU is shared among threads. So is a device that was given as such."""
        if self.executor or isinstance(self.device, Device) or not self.device.helpers:
            return False
        return self.devices()[0].shares_host_memory

    def sized(self, *, large: bool) -> "Resources":
        return dataclasses.replace(self, large=large)

    def less(self, held: int) -> "Resources":
        """What is left while the caller holds so many bytes."""
        return (
            self
            if self.executor
            else dataclasses.replace(self, max_memory=max(1, self.budget - held))
        )

    def here(self) -> "Resources":
        """The same without the executor: for a job that it runs, or one that stays here."""
        return dataclasses.replace(self, executor=None)

    def devices(self) -> list[Device]:
        if isinstance(self.device, Device):
            return [self.device]
        return self.device.devices(large=self.large)

    def on_host(self) -> Workspace:
        """A workspace for tables alone. JAX need not even be imported."""
        return Workspace(Memory(self.budget, 0))

    def workspace(
        self, sharing: int = 1, position: int = 0, stop: threading.Event | None = None
    ) -> Workspace:
        """That of one of so many jobs that run at once. They take the devices in turn."""
        devices = self.devices()
        device = devices[position % len(devices)]
        on_device = min(device_memory(device), self.max_memory or sys.maxsize)
        per_device = -(-sharing // len(devices))
        return Workspace(Memory(self.budget // sharing, on_device // per_device), device, stop)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def exhaustion_as_over_budget() -> Iterator[None]:
    """Memory can run out within the budget, if others use it too. The same should follow."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # XLA's errors are RuntimeErrors, told apart by their text alone.
        if isinstance(error, RuntimeError) and not _says_out_of_memory(str(error)):
            raise
        raise OverBudgetError(
            "The memory has run out. Close other programs, or give a lower --max-memory."
        ) from None


def _says_out_of_memory(message: str) -> bool:
    return "RESOURCE_EXHAUSTED" in message or "out of memory" in message.lower()
