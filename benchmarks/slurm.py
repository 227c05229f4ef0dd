"""Do the scripts for Slurm work on a site with settings of its own, and jobs in its queue?

    python -m benchmarks.slurm [DEBIAN_RELEASE] [CASE ...]

It needs what `benchmarks.virtual_machine` needs. The machine runs a whole Slurm, with a node that
claims 32 cores and four GPUs, and a second cluster in the same database.
"""

import sys

from benchmarks.virtual_machine import virtual_machine
from server_sim.traces.deploy.slurm import ALL_PARTITIONS, Steps

SLURM_CONF = """\
ClusterName=trial
SlurmctldHost=machine
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageTRES=gres/gpu
AccountingStorageEnforce=associations  # Since 2019.
JobAcctGatherType=jobacct_gather/linux
JobCompType=jobcomp/filetxt
JobCompLoc=/var/log/slurm/jobcomp
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
schedulertype=sched/builtin
PriorityType=priority/basic
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
MessageTimeout=60
ReturnToService=2
GresTypes=gpu
NodeName=machine CPUs=32 RealMemory=131072 Gres=gpu:4
PartitionName=main Nodes=machine Default=YES MaxTime=7-0
PartitionName=long Nodes=machine
PartitionName=gpu Nodes=machine QOS=for-gpus  # Bought in 2024.
"""
SETTING_UP = """set -e; cd /etc/slurm
for gpu in 0 1 2 3; do mknod /dev/gpu$gpu c 1 3; done; echo 'Name=gpu File=/dev/gpu[0-3]' > gres.conf
echo 'CgroupPlugin=cgroup/v2' > cgroup.conf
printf 'DbdHost=localhost\\nSlurmUser=slurm\\nStorageType=accounting_storage/mysql\\n' > slurmdbd.conf
printf 'StorageUser=slurm\\nStoragePass=trial\\n' >> slurmdbd.conf
chown slurm slurmdbd.conf; chmod 600 slurmdbd.conf
systemctl start munge mariadb
mariadb -e "grant all on slurm_acct_db.* to slurm@localhost identified by 'trial'"
systemctl start slurmdbd; for _ in $(seq 90); do sacctmgr -n show qos >/dev/null 2>&1 && break; sleep 2; done
manage() { sacctmgr -iQ "$@" >/dev/null; }
manage add cluster trial; manage add cluster other
manage add qos urgent Priority=50; manage add qos for-gpus MaxTRESPerUser=cpu=24
manage modify qos normal set MaxJobsPerUser=50
manage add account all; manage add user ann,bo,cy account=all QOS=normal,urgent DefaultQOS=normal
systemctl start slurmctld; sleep 10; systemctl start slurmd
"""
STATE = """
md5sum /etc/slurm/*; ls -d /var/lib/server-commons*
sacctmgr -nP show qos; sacctmgr -nP show association
scontrol show config | grep -vE '^(Configuration data|BOOT_TIME|NEXT_JOB_ID)'; scontrol show partition
squeue -h -o '%i %u %q %t %l'
"""


def set_up(machine):
    machine.run("cat > /etc/slurm/slurm.conf", given=SLURM_CONF)
    machine.run(SETTING_UP)
    submit(machine, "ann", "-n 8 -t 5", seconds=20)
    machine.run("while squeue -h | grep -q .; do sleep 2; done")
    # One job fills the node, so that the others stay pending throughout.
    submit(machine, "ann", "-n 32 -t 600")
    submit(machine, "ann", "-n 8 -t 60 --qos urgent")
    submit(machine, "bo", "-n 12 -t 120")
    submit(machine, "bo", "-n 2 -t 60 -p gpu --gpus 1")


def submit(machine, user, options, seconds=30_000):
    machine.run(f"sbatch -o /dev/null {options} --wrap 'sleep {seconds}'", user)


def recipe(*changes):
    steps = Steps()
    for name, *arguments in changes:
        getattr(steps, name)(*arguments)
    return steps.recipe()


def cycle(machine, *changes):
    scripts, before = recipe(*changes), machine.state(STATE)
    assert machine.show("Before", scripts.verify).returncode
    assert machine.run_script(scripts.apply).returncode
    assert machine.state(STATE) == before
    machine.show("Apply", scripts.apply, "--yes", must_pass=True)
    machine.show("Verify", scripts.verify, must_pass=True)
    jobs = machine.run("squeue -h -o '%u %q %t %r'").stdout
    assert [jobs.count(each) for each in (" R ", " PD ", "Invalid")] == [1, 3, 0], jobs
    print(machine.run("scontrol show config | grep StorageEnforce").stdout, end="")
    machine.show("Undo", scripts.undo, must_pass=True)
    machine.check_is_restored(STATE, before)


def refusals(machine):
    before = machine.state(STATE)
    for title, change in {
        "A pending job is too wide": ("limit_cores", "main", 10),
        "A pending job is too long": ("limit_time", "main", 90),
        "The site has a tighter limit": ("limit_cores", "gpu", 28),
        "The partitions differ": ("limit_cores", ALL_PARTITIONS, 16),
        "There is no such partition": ("limit_cores", "gone", 16),
    }.items():
        assert machine.show(title, recipe(change).apply, "--yes").returncode
    for title, (setting, value, earlier) in {
        "An account has a tighter limit": ("sacctmgr -iQ modify account all set MaxWall=", 700, -1),
        "A partition is closed": ("scontrol update PartitionName=long State=", "DOWN", "UP"),
    }.items():
        machine.run(f"{setting}{value}")
        assert machine.show(title, recipe(("limit_time", "main", 900)).apply, "--yes").returncode
        machine.run(f"{setting}{earlier}")
    machine.check_is_restored(STATE, before)


def with_safe(machine):
    editing = "sed -i s/Enforce={}/Enforce={}/ /etc/slurm/slurm.conf; systemctl restart slurmctld; sleep 9"
    machine.run(editing.format("associations", "safe"))
    cycle(machine, ("limit_cores", "main", 16))
    machine.run(editing.format("safe", "associations"))


def failing_restart(machine):
    """The controller does not come up with the new settings."""
    folder = "/run/systemd/system/slurmctld.service.d"
    refusing = (
        "[Service]\nExecStartPre=/bin/sh -c '! grep -q server-commons /etc/slurm/slurm.conf'\n"
    )
    machine.run(
        f"mkdir {folder}; cat > {folder}/trial.conf; systemctl daemon-reload", given=refusing
    )
    before = machine.state(STATE)
    assert machine.show("Apply", recipe(("limit_cores", "main", 16)).apply, "--yes").returncode
    machine.check_is_restored(STATE, before)
    machine.run(f"rm -r {folder}; systemctl daemon-reload")


CASES = {
    "cores": lambda machine: cycle(machine, ("limit_cores", "main", 16), ("limit_cores", "gpu", 8)),
    "shared_nodes": lambda machine: cycle(machine, ("limit_cores", "main,long", 16)),
    "gpus": lambda machine: cycle(machine, ("limit_gpus", "gpu", 2)),
    "memory": lambda machine: cycle(machine, ("limit_memory", "main", 16384)),
    "time": lambda machine: cycle(machine, ("limit_time", "main", 180)),
    "fair_share": lambda machine: cycle(machine, ("use_fair_share",)),
    "backfilling": lambda machine: cycle(machine, ("use_backfilling",)),
    "refusals": refusals,
    "with_safe": with_safe,
    "failing_restart": failing_restart,
}


def main(release="bookworm", *cases):
    with virtual_machine(release) as machine:
        set_up(machine)
        print(machine.run("sinfo --version").stdout)
        for name in cases or CASES:
            print(f"\n== {name}", flush=True)
            CASES[name](machine)


if __name__ == "__main__":
    main(*sys.argv[1:])
