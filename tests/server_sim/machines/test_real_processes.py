"""The sampler and its commands, on real processes of several users."""

import json
import os
import signal
import statistics
import subprocess
import sys
from collections import Counter

import pytest

from server_sim.machines import processes, sample_machine, users_in
from server_sim.machines import sampler as sampling
from server_sim.machines.cgroups import Cgroups, Limits
from server_sim.machines.sampler import Sampler
from tests.support.busy_loops import busy, unused_uids
from tests.support.needs import needs
from tests.support.server import COMMAND, clean_environment, wait_until

as_root = needs("Linux", "root")

# A subreaper with nothing to do, as `systemd --user` is. Its child is a master with one worker.
REAPER = """
import ctypes, os, sys, time
reaper, owner = map(int, sys.argv[1:])
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
if not (master := os.fork()):
    os.setpgid(0, 0)
    os.setuid(owner)
    if not os.fork():
        while time.process_time() < 1: pass
        print(os.getppid(), flush=True)
    time.sleep(100)
os.setuid(reaper)
os.wait(), os.wait()
print("reaped", flush=True)
sys.stdin.read()
"""
AS_ANOTHER_USER = """
import os, sys
from games.cli import main
# Once as root, which loads all that it needs. The other user may not be able to read Python.
main(["top", "--json"], standalone_mode=False)
os.setgroups([]), os.setgid(int(sys.argv[1])), os.setuid(int(sys.argv[1]))
main(sys.argv[2:])
"""
# Four workers at a time, each of which ends soon and is replaced.
SHORT_LIVED = """
import os, sys, time
os.setuid(int(sys.argv[1])), os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
for started in range(10**6):
    if started >= 4:
        os.wait()
    if not os.fork():
        while time.process_time() < 0.03: pass
        os._exit(0)
"""
NVML = r"""
typedef struct { unsigned pid; unsigned long long bytes; unsigned instance, compute; } Process;
int nvmlInitWithFlags(unsigned flags) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 3; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) {
    *device = (void *)(index + 1ul);
    return index == 1 ? 15 : 0;  /* The second has fallen off the bus. */
}
int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, Process *found) {
    unsigned room = *count;
    *count = 1;
    if (!room) return 7;
    found[0] = (Process){PID, 3ull << 30, 0, 0};
    return 0;
}
"""


def printed(*command, **environment):
    ended = subprocess.run(
        command, capture_output=True, text=True, env=clean_environment(**environment)
    )
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout.splitlines()[-1])


def by_name(document):
    return {user["name"]: user for user in document["users"]}


@needs("root outside a container")
def test_each_user_has_their_workers_and_nice_and_shared_memory_counts_once():
    ann, bo = unused_uids(2)
    with busy(3, ann, megabytes=200), busy(2, bo, nice=19):
        # Beside other tests, it can take a few samples to measure every process's memory.
        sample = next(
            each
            for each in Sampler().every(0.5, duration=60)
            if all(use.memory_is_exact for use in each.by_user()[str(ann)])
        )
    users = {user.name: user for user in users_in(sample)}
    assert [(users[str(uid)].workers, users[str(uid)].nice) for uid in (ann, bo)] == [
        (3, 0),
        (2, 19),
    ]
    assert 0.18 < users[str(ann)].memory_gb < 0.25
    assert 0 < users[str(ann)].cores_used <= sum(use.cores for use in sample.uses) <= sample.cores


@as_root
def test_a_worker_killed_with_its_master_is_not_counted_again_for_the_reaper():
    reaper, owner = unused_uids(2)
    command = [sys.executable, "-I", "-c", REAPER, str(reaper), str(owner)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, start_new_session=True) as process:
        master, sampler = int(process.stdout.readline()), Sampler()
        os.killpg(master, signal.SIGKILL)
        assert process.stdout.readline() == b"reaped\n"
        seconds = Counter()
        for sample in sampler.every(0.1, duration=0.3):
            seconds.update({use.user: use.cores * sample.seconds for use in sample.uses})
        reaped = [each for each in sampler.table.values() if each.user == str(reaper)]
    assert reaped[0].reaped_seconds > 0.9
    assert seconds[str(reaper)] + seconds[str(owner)] < 0.1


@as_root
def test_workers_that_are_shorter_than_a_sample_are_counted():
    [ann] = unused_uids(1)
    command = [sys.executable, "-I", "-c", SHORT_LIVED, str(ann)]
    with subprocess.Popen(command, start_new_session=True) as master:
        samples = list(Sampler().every(0.5, duration=3))
        os.killpg(master.pid, signal.SIGKILL)
    workers = [use.workers for each in samples for use in each.uses if use.user == str(ann)]
    assert 3 <= statistics.median(workers) <= 5


@as_root
def test_a_quota_is_noted_for_a_user_who_waits(monkeypatch):
    [ann] = unused_uids(1)
    monkeypatch.setattr(Cgroups, "quota_of", lambda _cgroups, _pid: cores + 1)
    with busy((cores := os.cpu_count()) + 3, ann):
        [use] = sample_machine(0.5).by_user()[str(ann)]
    assert (use.workers, use.wanted_cores) == (pytest.approx(cores + 3, abs=0.3), cores + 1)


@needs("Linux")
@pytest.mark.parametrize(("quota", "idle_outside", "hidden"), [(0.5, 1, 0), (4, 0, 4)])
def test_a_container_has_no_more_idle_than_its_quota_and_its_host_leave(
    monkeypatch, quota, idle_outside, hidden
):
    times = iter([[(0, 0, 0)] * 64, [(1 - idle_outside, idle_outside, 0)] * 64])
    monkeypatch.setattr(sampling, "_core_times", lambda: next(times))
    monkeypatch.setattr(sampling, "read_table", lambda _earlier: {})
    monkeypatch.setattr(Cgroups, "of_the_machine", lambda _cgroups: Limits(quota, 8, 8))
    sample = Sampler().take()
    assert (sample.idle_cores, sum(use.cores for use in sample.uses)) == (quota - hidden, hidden)


@as_root
def test_without_root_it_sees_the_others_and_marks_their_memory_as_an_estimate():
    ann, me = unused_uids(2)
    with busy(2, ann, megabytes=100):
        seen = printed(sys.executable, "-c", AS_ANOTHER_USER, str(me), "top", "--once", "--json")
    own = by_name(seen)[str(ann)]
    assert (own["workers"], own["memory_is_exact"]) == (2, False)
    assert any("estimate" in note for note in seen["notes"])


@needs("root outside a container")
def test_hidepid_is_named_and_the_hidden_load_still_counts():
    ann, me = unused_uids(2)
    hiding = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount -t proc -o hidepid=2 proc /proc; exec "$@"',
        "-",
    ]
    with busy(1, ann):
        seen = printed(*hiding, sys.executable, "-c", AS_ANOTHER_USER, str(me), "top", "--json")
    assert (seen["hiding"], "hidepid" in seen["notes"][0]) == ("hidepid", True)
    assert by_name(seen).keys() == {"(hidden users)"}
    assert by_name(seen)["(hidden users)"]["cores_used"] > 0.2


@needs("Linux")
def test_cpu_affinity_limits_the_cores_and_the_advice():
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *COMMAND]
    assert printed(*pinned, "top", "--once", "--json")["cores"] == 1
    assert printed(*pinned, "advise", "--core-hours", "1,5", "--seconds=0.1", "--workers-only") == 1


@needs("Linux")
@pytest.mark.parametrize("job", [["printenv", "MC_CORES"], ["cd / && printenv MC_CORES | cat"]])
def test_the_line_to_run_gives_the_job_its_workers_however_the_job_was_typed(job):
    advice = printed(*COMMAND, "advise", "--core-hours=1", "--seconds=0.1", "--json", *job)
    assert printed("sh", "-c", advice["command"]) == advice["workers"]


@pytest.mark.parametrize("words", ["fit --core-hours 8", "--core-hours 8 fit --worker-memory-gb=9"])
def test_an_option_after_the_jobs_command_is_not_lost_in_silence(words):
    ended = subprocess.run([*COMMAND, "advise", *words.split()], capture_output=True, check=False)
    assert (ended.returncode, b"before your job's command" in ended.stderr) == (2, True)


@needs("Linux", "gcc")
def test_gpus_are_read_through_a_stand_in_for_nvidias_library(tmp_path):
    build = ["gcc", "-shared", "-fPIC", "-nostdlib", "-xc", "-", f"-DPID={os.getpid()}"]
    subprocess.run([*build, "-o", tmp_path / "libnvidia-ml.so.1"], input=NVML.encode(), check=True)
    seen = printed(*COMMAND, "top", "--json", LD_LIBRARY_PATH=str(tmp_path))
    on_gpus = [(user["gpus"], user["gpu_memory_gb"]) for user in seen["users"] if user["gpus"]]
    assert (seen["gpus"], on_gpus) == (3, [(2, 6)])


@needs("Linux")
def test_top_redraws_in_a_terminal_until_ctrl_c():
    import pty

    ours, theirs = pty.openpty()
    command, screen = [*COMMAND, "top", "--interval", "0.1"], bytearray()
    with subprocess.Popen(command, stdout=theirs, env=clean_environment(TERM="xterm")) as top:
        wait_until(lambda: screen.extend(os.read(ours, 9999)) or screen.count(b"Slows others") > 2)
        top.send_signal(signal.SIGINT)
        wait_until(lambda: screen.extend(os.read(ours, 9999)) or b"\x1b[?1049l" in screen)
    os.close(ours), os.close(theirs)
    assert top.returncode == 0


@needs("Linux")
def test_the_reader_for_other_platforms_agrees_with_the_one_for_linux():
    def own(table):
        [found] = [each for (pid, _born), each in table.items() if pid == os.getpid()]
        return found.user, found.parent, found.nice, pytest.approx(found.resident_gb, rel=0.2)

    assert own(processes._read_with_psutil()) == own(processes.read_table({}))


@needs("Linux")
def test_a_sleeping_process_is_read_again_only_when_it_has_changed():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as sleeper:

        def read(earlier):
            table = processes.read_table(earlier)
            return {key: each for key, each in table.items() if key[0] == sleeper.pid}

        [key] = read({})
        wait_until(lambda: (table := read({}))[key] is read(table)[key])
        asleep = read({})
        first_read_at = asleep[key].read_at
        assert read(asleep)[key].read_at > first_read_at
        os.setpriority(os.PRIO_PROCESS, sleeper.pid, 19)
        assert read(asleep)[key].nice == 19


def test_top_and_advise_start_without_numpy_and_the_package_keeps_its_names():
    script = """
import json, sys, games.cli.advise, games.cli.top, server_sim
is_light = "numpy" not in sys.modules
names = [hasattr(server_sim, name) for name in (*server_sim.__all__, "policies")]
print(json.dumps([is_light, all(names), hasattr(server_sim, "nothing")]))
"""
    assert printed(sys.executable, "-c", script) == [True, True, False]
