"""A Slurm of our own on loopback, with a node that claims 32 cores.

It needs root on Debian, with slurmctld, slurmd, slurmdbd, slurm-client, munge and mariadb-server
installed and stopped. Unlike the one in `benchmarks.slurm` it is not emulated, so it keeps time.
"""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.server import wait_until
from tests.support.services import free_port, is_listening

CORES = 32
HEAVY, LIGHT = "daemon", "bin"


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.controller = folder, None
        self.ports = {name: free_port() for name in ("sql", "dbd", "ctld", "node")}
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        # The settings with which a slurmd can run the node's jobs, whatever this machine has.
        self.real_node = (
            f"SlurmdSpoolDir={folder}/spool\nSlurmdPidFile={folder}/node.pid\nReturnToService=2\n"
            "SlurmdParameters=config_overrides\nProctrackType=proctrack/pgid\nMpiDefault=none\n"
        )

    def start(self):
        folder, ports = self.folder, self.ports
        self.shell(f"mungekey -c -k {folder}/key")
        files = f"--socket {folder}/munge --key-file {folder}/key --seed-file {folder}/seed"
        self.daemon(f"munged -F -f {files} --pid-file {folder}/munge.pid")
        data = f"--no-defaults --user=root --datadir={folder}/sql"
        self.shell(f"mariadb-install-db {data}")
        where = f"--bind-address=127.0.0.1 --port={ports['sql']} --socket={folder}/sql.sock"
        self.daemon(f"mariadbd {data} {where} --skip-grant-tables", ports["sql"])
        (settings := folder / "slurmdbd.conf").write_text(
            f"AuthInfo=socket={folder}/munge\nDbdHost=localhost\nDbdAddr=127.0.0.1\n"
            f"DbdPort={ports['dbd']}\nPidFile={folder}/dbd.pid\nSlurmUser=root\n"
            "CommunicationParameters=NoInAddrAny\nStorageType=accounting_storage/mysql\n"
            f"StorageHost=127.0.0.1\nStoragePort={ports['sql']}\nStorageUser=root\n"
        )
        settings.chmod(0o600)
        self.daemon("slurmdbd -D", ports["dbd"])
        self.restart("")
        self.shell(f"sacctmgr -i add account all; sacctmgr -i add user {HEAVY},{LIGHT} account=all")

    def restart(self, configuration):
        folder, ports = self.folder, self.ports
        if self.controller:
            self.controller.terminate()
            self.controller.wait()
        (folder / "slurm.conf").write_text(
            f"ClusterName=trial\nSlurmctldHost=localhost(127.0.0.1)\nSlurmUser=root\n"
            f"SlurmctldPort={ports['ctld']}\nSlurmdPort={ports['node']}\n"
            f"StateSaveLocation={folder}\nSlurmctldPidFile={folder}/ctld.pid\n"
            f"AuthInfo=socket={folder}/munge\nCommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n"
            "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageHost=127.0.0.1\n"
            f"AccountingStoragePort={ports['dbd']}\nAccountingStoragePass={folder}/munge\n"
            "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nSlurmdTimeout=0\n"
            f"NodeName=paper NodeAddr=127.0.0.1 CPUs={CORES} RealMemory=131072 State=IDLE\n"
            f"PartitionName=all Nodes=paper Default=YES\n{configuration}"
        )
        self.controller = self.daemon("slurmctld -D -c", ports["ctld"])
        wait_until(lambda: "UP" in self.shell("scontrol ping", check=False))

    def daemon(self, command, port=None):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(command.split(), stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.terminate)
        if port:
            wait_until(lambda: is_listening(port))
        return process

    def shell(self, script, user=None, check=True):
        group = user and pwd.getpwnam(user).pw_gid
        ended = subprocess.run(
            ["bash", "-ec", script], user=user, group=group, cwd="/", capture_output=True, text=True
        )
        assert not (check and ended.returncode), (script, ended.stdout, ended.stderr)
        return ended.stdout


@contextmanager
def scratch_cluster():
    # Slurm listens on the address of the host's name.
    assert socket.gethostbyname(socket.gethostname()).startswith("127."), "it is not loopback"
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    with Cluster(folder) as cluster:
        cluster.start()
        print(cluster.shell("sinfo --version").strip())
        yield cluster
    shutil.rmtree(folder)
