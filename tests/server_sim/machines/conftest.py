import pytest

from server_sim.machines.cgroups import Cgroups


@pytest.fixture
def tree(tmp_path):
    def tree(own, files, autogroups="1"):
        named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        named |= {"proc/self/cgroup": own, "proc/sys/kernel/sched_autogroup_enabled": autogroups}
        for name, text in named.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return Cgroups(tmp_path)

    return tree
