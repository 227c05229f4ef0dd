"""Who has processes on the machine's GPUs, where NVIDIA's library is installed."""

from collections import defaultdict
from contextlib import suppress

import pynvml

from server_sim.machines.processes import GB, Table
from server_sim.machines.sample import HIDDEN_USERS, GpuUse


class Gpus:
    def __init__(self) -> None:
        self.count = 0
        with suppress(pynvml.NVMLError):
            pynvml.nvmlInit()
            self.count = pynvml.nvmlDeviceGetCount()

    def uses(self, table: Table) -> list[GpuUse]:
        users = {pid: each.user for (pid, _born), each in table.items()} if self.count else {}
        held: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for number in range(self.count):
            # One that has failed, or is not ours to ask, must not hide the others.
            with suppress(pynvml.NVMLError):
                device = pynvml.nvmlDeviceGetHandleByIndex(number)
                for process in pynvml.nvmlDeviceGetComputeRunningProcesses(device):
                    user = users.get(process.pid, HIDDEN_USERS)
                    held[user][number] += (process.usedGpuMemory or 0) / GB
        return [
            GpuUse(user=user, gpus=len(own), memory_gb=round(sum(own.values()), 2))
            for user, own in sorted(held.items())
        ]
