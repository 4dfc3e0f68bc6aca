"""What a run may use, and sharing that among its jobs."""

import dataclasses
import functools
import os
import sys
import threading
from concurrent.futures import Executor
from dataclasses import dataclass

from jaxot.base.device import Device
from jaxot.base.errors import JaxotError, TooLargeError
from jaxot.base.text import memory_size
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
    held: int = 0
    """The bytes of the budget that are already spoken for."""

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
    def stated(self) -> int:
        """The budget of the whole run, as its user knows it."""
        return self.max_memory or memory.default_budget()

    @property
    def budget(self) -> int:
        """What is left for tables."""
        return max(1, memory.for_tables(self.stated) - self.held)

    @property
    def unspent(self) -> int:
        """The `max_memory` for a further question, asked while all this is still held."""
        return max(memory.LEAST, self.stated - self.held)

    @property
    def workers(self) -> int:
        """How many jobs this machine runs at once."""
        return max(1, min(cores(), self.budget // _LEAST_PER_WORKER))

    @property
    def helpers(self) -> int:
        """How many processes it may start. A GPU, or a device given as such, is for threads."""
        if self.executor or isinstance(self.device, Device) or not self.device.helpers:
            return 0
        if not self.devices()[0].shares_host_memory:
            return 0
        return min(cores(), self.budget // (memory.PROGRAM_BYTES + _LEAST_PER_WORKER))

    def sized(self, *, large: bool) -> "Resources":
        return dataclasses.replace(self, large=large)

    def less(self, held: int) -> "Resources":
        """What is left while the caller holds so many more bytes."""
        return dataclasses.replace(self, held=self.held + held)

    def only(self, budget: int) -> "Resources":
        """With just so much left for tables."""
        return self.less(self.budget - budget)

    def require(self, needed: int, what: str, advice: str) -> None:
        """Refuse before any work, unless so many bytes are left."""
        if needed > self.budget:
            raise TooLargeError(
                f"{what} would take {memory_size(needed)}, and the memory budget of "
                f"{memory_size(self.stated)} leaves {memory_size(self.budget)}. {advice}, or "
                "raise --max-memory."
            )

    def elsewhere(self) -> "Resources":
        """For a job that the executor runs. What is held here takes none of its memory."""
        return dataclasses.replace(self, executor=None, held=0)

    def here(self) -> "Resources":
        """For a job that stays on this machine."""
        return dataclasses.replace(self, executor=None)

    def devices(self) -> list[Device]:
        if isinstance(self.device, Device):
            return [self.device]
        memory.check_room_to_start()
        devices = self.device.devices(large=self.large)
        memory.check_address_space()
        return devices

    def on_host(self) -> Workspace:
        """A workspace for tables alone. JAX need not even be imported."""
        return Workspace(Memory(self.budget, 0), stated=self.stated)

    def workspace(
        self, sharing: int = 1, position: int = 0, stop: threading.Event | None = None
    ) -> Workspace:
        """That of one of so many jobs that run at once. They take the devices in turn."""
        devices = self.devices()
        device = devices[position % len(devices)]
        on_device = min(device_memory(device), self.max_memory or sys.maxsize)
        per_device = -(-sharing // len(devices))
        share = Memory(self.budget // sharing, on_device // per_device)
        make_room = functools.partial(memory.make_room, share.host)
        return Workspace(share, device, stop, self.stated, make_room, max(1, cores() // sharing))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
