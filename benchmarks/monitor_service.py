"""`top` and the monitor's service with no root, under a real systemd with cgroups of version 2.

`python -m benchmarks.monitor_service` needs what `benchmarks/virtual_machine.py` does.
"""

import html
import io
import json
import re
import sysconfig
import tarfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.earlier import ROOT
from benchmarks.hall import embedded
from benchmarks.virtual_machine import virtual_machine
from tests.support.server import wait_until

LAUNCHER = """#!/usr/bin/python3
import sys
sys.path.insert(0, "/opt/ours")
from games.entry_point import main
main()
"""
# Four workers that share 200 MB.
FORKING = """setsid python3 -c '
import os
shared = b"x" * (200 << 20)
os.fork(), os.fork()
while True: pass' </dev/null >/dev/null 2>&1 &"""
PACKAGES = """annotated_types certifi charset_normalizer click filelock idna markdown_it mdurl numpy
numpy.libs platformdirs psutil pydantic pydantic_core pygments pynvml.py requests rich
typing_extensions.py typing_inspection urllib3 yaml"""


def our_code():
    installed, archive = Path(sysconfig.get_path("purelib")), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path in (
            ROOT / "games",
            ROOT / "server_sim",
            *map(installed.joinpath, PACKAGES.split()),
        ):
            tar.add(path, path.name)
    return archive.getvalue()


def show_top(machine, title):
    seen = json.loads(machine.run("server-sim top --json", user="ann").stdout)
    users = [
        "{name} at nice {nice}: {workers:g} workers, {cores_used} cores, {memory_gb} GB".format_map(
            each
        )
        for each in seen["users"]
        if each["name"] != "root"
    ]
    facts = {key: seen[key] for key in ("cores", "memory_gb", "sharing", "hiding")}
    print(f"{title}: {facts}; {'; '.join(users)}", flush=True)


def try_top(machine):
    machine.run(FORKING, user="bo")
    wait_until(lambda: machine.run("pgrep -cu bo python3", check=False).stdout.strip() == "4")
    show_top(machine, "as installed")
    machine.run(FORKING.replace("setsid", "setsid nice -n 19"), user="cy")
    wait_until(lambda: machine.run("pgrep -cu cy python3", check=False).stdout.strip() == "4")
    show_top(machine, "beside another user at nice 19")
    machine.run("pkill -u cy python3")
    slice_ = f"user-{machine.run('id -u ann').stdout.strip()}.slice"
    machine.run(f"systemctl set-property --runtime {slice_} CPUQuota=100% MemoryMax=1G")
    show_top(machine, "with a quota of one core and 1 GB")
    machine.run("mount -o remount,hidepid=2 /proc")
    show_top(machine, "with hidepid")
    machine.run("mount -o remount,hidepid=0 /proc; pkill -u bo python3")


def try_the_service(machine, site):
    teacher = site.teacher()
    page = teacher.submit("/machines/", name="virtual")
    pasted = html.unescape(re.search(r'id="keep-it"[^>]*>(.*?)</pre>', page.text, re.DOTALL)[1])
    route = f"/api/v1{page.url.path.removesuffix('/settings/')}"

    def heard_at():
        return teacher.as_a_page("GET", route).json()["now"]["sampled_until"] or 0

    def state():
        asking = "systemctl --user -M ann@ show -P ActiveState server-sim-monitor"
        return machine.run(asking).stdout.strip()

    with machine.reaching(urlsplit(site.url).port):
        ended = machine.run("bash -e", user="ann", given=pasted, check=False)
        print(
            f"the page's commands, as a user: exit {ended.returncode}. {ended.stderr}", flush=True
        )
        # With no polkit, a user may not ask for this.
        machine.run("loginctl enable-linger ann")
        wait_until(heard_at, 180)
        print(f"samples arrive after the login has ended, and the service is {state()}", flush=True)
        machine.run("pkill -KILL -u ann -f 'server-sim monitor'")
        killed_at = time.time()
        wait_until(lambda: heard_at() > killed_at + 5, 180)
        print("killed: systemd starts it again, and samples arrive", flush=True)
        teacher.as_a_page("POST", f"{route}/token")
        wait_until(lambda: state() == "failed", 180)
        print("with its token replaced, it stops and stays stopped")


def main():
    with virtual_machine() as machine, embedded() as (site, _webs):
        machine.unpack(our_code(), "/opt/ours")
        machine.run("cat > /usr/local/bin/server-sim; chmod +x /usr/local/bin/*", given=LAUNCHER)
        machine.run("chmod -R a+rX /opt/ours; server-sim top --once")
        try_top(machine)
        try_the_service(machine, site)


if __name__ == "__main__":
    main()
