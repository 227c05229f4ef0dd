"""Do the scripts for Linux work on a running systemd, and does Undo leave no trace?

    python -m benchmarks.systemd [DEBIAN_RELEASE] [CASE ...]

It needs what `benchmarks.virtual_machine` needs. The machine has two cores of two threads each.
"""

import sys
import time

from benchmarks.virtual_machine import virtual_machine
from server_sim import policies as p
from server_sim.traces.deploy.linux import recipe_for

THREADS = 4
BUSY = "sh -c 'while :; do :; done'"
# What the site had before: a limit of its own, a file of the same name, a group, and a sysctl.
EARLIER_SETTINGS = """
mkdir -p /etc/systemd/system/user-.slice.d
printf '[Slice]\\nTasksMax=500\\n' > /etc/systemd/system/user-.slice.d/50-server-commons.conf
groupadd -f heavy-users; sysctl -qw kernel.sched_autogroup_enabled=0; systemctl daemon-reload
[ -e /swap ] || { fallocate -l 600M /swap; chmod 600 /swap; mkswap -q /swap; swapon /swap; }
loginctl enable-linger ann bo
"""
STATE = """
find /etc /usr/local /var/lib/server-commons* -xdev 2>/dev/null -printf '%p %m %u %l\\n' | sort
find /etc/systemd /etc/security /etc/group -type f | sort | xargs md5sum
sysctl kernel.sched_autogroup_enabled
cd /sys/fs/cgroup/user.slice
grep . {.,user-1000.slice/user@1000.service}/cgroup.subtree_control
grep . user-1000.slice/{cpu.max,cpu.weight,memory.max,memory.swap.max,pids.max} 2>/dev/null
grep Cpus_allowed_list /proc/$(pgrep -ou ann)/status
"""
# RStudio Server starts each session as its user, in its own service. So does this stand-in.
LIKE_RSTUDIO = f"""systemd-run --unit=rstudio-server sh -c "
    for user in ann ann ann bo; do
        setpriv --reuid \\$user taskset -c 1 {BUSY} &
    done; wait"
"""


def cycle(machine, policies, server="linux", meanwhile=lambda: None):
    recipe, before = recipe_for(policies, THREADS, ["ann"], server), machine.state(STATE)
    if server == "linux":
        machine.show("Before", recipe.verify, "cy di")
    assert machine.run_script(recipe.apply).returncode
    assert machine.state(STATE) == before
    machine.show("Apply", recipe.apply, "--yes", must_pass=True)
    assert "in force already" in machine.run_script(recipe.apply, "--yes").stderr
    machine.show("Verify", recipe.verify, "cy di", must_pass=True)
    meanwhile()
    machine.show("Undo", recipe.undo, must_pass=True)
    machine.check_is_restored(STATE, before)


def cpu_share(machine):
    """Of ann, in the busy loops that ann and bo are running."""
    # A process that is moved to another cgroup may lose its CPU.
    machine.run("for pid in $(pgrep -f '^sh -c while'); do taskset -pc 1 $pid; done")
    reading = "for user in ann bo; do for pid in $(pgrep -fu $user '^sh -c while'); do"
    reading += " cut -d' ' -f1 /proc/$pid/schedstat; done | awk '{ s += $1 } END { print s }'; done"
    first, second, *later = map(float, machine.run(f"{reading}; sleep 8; {reading}").stdout.split())
    return f"{(later[0] - first) / (sum(later) - first - second):.0%}"


def memory_cap(machine):
    recipe = recipe_for([p.MemoryCap(memory_gb=0.25)], THREADS, [])
    hog = "nohup sh -c '(head -c 300M /dev/zero; sleep 600) | tail' >/dev/null 2>&1 & sleep 10"
    machine.run(hog, "ann")
    assert machine.show("Apply with a large job running", recipe.apply, "--yes").returncode
    machine.run("pkill -u ann -x tail && pkill -u ann -x sleep")
    cycle(machine, [p.MemoryCap(memory_gb=0.25)])


def core_cap(machine):
    def under_sudo():
        machine.run("echo 'bo ALL=NOPASSWD: ALL' > /run/bo && mv /run/bo /etc/sudoers.d/")
        print("Under sudo:", machine.run("sudo cat /proc/self/cgroup", "bo").stdout.strip())
        machine.run("rm /etc/sudoers.d/bo")

    cycle(machine, [p.FairShare(), p.CoreCap(cores=1)], meanwhile=under_sudo)
    for_more = recipe_for([p.CoreCap(cores=8)], 64, [])
    assert machine.show("Apply for 64 cores", for_more.apply, "--yes").returncode


def sessions(machine, server):
    def after_a_logout():
        machine.run("true", "ann")
        print("With the rule, ann's three workers get", cpu_share(machine))

    print("With no rule, ann's three workers get", cpu_share(machine))
    plain = recipe_for([p.FairShare()], THREADS, [])
    assert machine.show("Apply for plain logins", plain.apply, "--yes").returncode
    cycle(machine, [p.FairShare()], server, after_a_logout)
    print("After Undo, they get", cpu_share(machine))


def rstudio(machine):
    machine.run(LIKE_RSTUDIO)
    sessions(machine, "rstudio")
    machine.run("systemctl stop rstudio-server")


def start_hub(machine, more_settings=""):
    """A real hub. Each user's server answers it, and runs busy loops."""
    loops = f"for _ in $(seq $([ $USER = ann ] && echo 3 || echo 1)); do taskset -c 1 {BUSY} & done"
    port = "$(echo $JUPYTERHUB_SERVICE_URL | grep -oE ':[0-9]+' | tr -d :)"
    server = f"{loops}\nexec /usr/bin/python3 -m http.server -b 127.0.0.1 {port}"
    settings = f"""
c.JupyterHub.ip = "127.0.0.1"
c.JupyterHub.services = [dict(name="tester", api_token="only-for-this-trial", admin=True)]
c.Spawner.cmd, c.Spawner.http_timeout = ["/bin/bash", "/run/server.sh"], 120
{more_settings}"""
    machine.run("cat > /run/server.sh", given=server)
    machine.run(
        "rm -rf /run/hub; mkdir /run/hub; cat > /run/hub/jupyterhub_config.py", given=settings
    )
    machine.run(
        "systemd-run --unit=jupyterhub --working-directory=/run/hub -E PYTHONPATH=/opt jupyterhub"
    )
    api = "curl -sf -X POST -H 'Authorization: token only-for-this-trial' 127.0.0.1:8081/hub/api"
    for user in ("ann", "bo"):
        machine.run(f"for _ in $(seq 90); do {api}/users/{user} && break; sleep 2; done")
        machine.run(f"{api}/users/{user}/server")
    time.sleep(20)


def jupyterhub(machine):
    start_hub(machine)
    sessions(machine, "jupyterhub")
    machine.run("systemctl stop jupyterhub")


def systemd_spawner(machine):
    recipe = recipe_for([p.FairShare()], THREADS, [], "jupyterhub")
    spawner = "c.JupyterHub.spawner_class = 'systemdspawner.SystemdSpawner'\n"
    start_hub(machine, spawner)
    assert machine.show("Apply without the lines for the hub", recipe.apply, "--yes").returncode
    machine.run("systemctl stop jupyterhub 'jupyter-*'")
    start_hub(machine, spawner + recipe.configuration)
    cycle(machine, [p.FairShare()], "jupyterhub", lambda: print("ann gets", cpu_share(machine)))
    machine.run("systemctl stop jupyterhub 'jupyter-*'")


CASES = {
    "fair_share": lambda machine: cycle(machine, [p.FairShare()]),
    "core_cap": core_cap,
    "memory_cap": memory_cap,
    "process_cap": lambda machine: cycle(machine, [p.ProcessCap(workers=4)]),
    "forced_nice": lambda machine: cycle(machine, [p.ForcedNice(applies_to="A", nice=10)]),
    "reservation": lambda machine: cycle(machine, [p.Reservation(cores=1)]),
    "rstudio": rstudio,
    "jupyterhub": jupyterhub,
    "systemd_spawner": systemd_spawner,
}


def main(release="bookworm", *cases):
    with virtual_machine(release, cores=2, threads_per_core=2) as machine:
        print(machine.run("systemctl --version").stdout.splitlines()[0])
        machine.run(EARLIER_SETTINGS)
        for name in cases or CASES:
            print(f"\n== {name}", flush=True)
            CASES[name](machine)


if __name__ == "__main__":
    main(*sys.argv[1:])
