"""A Debian virtual machine with a running systemd, for trying scripts that need root.

It needs root, and Debian's qemu-system-x86, mmdebstrap, e2fsprogs, openssh-client and pip. The machine
is emulated, reaches no network, and forgets every change when it stops.
"""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from textwrap import indent

from tests.support.server import wait_until
from tests.support.services import free_port

USERS = ("ann", "bo", "cy", "di")
PACKAGES = (
    "linux-image-cloud-amd64,systemd-sysv,udev,dbus,dbus-user-session,libpam-systemd,"
    "openssh-server,sudo,procps,curl,jupyterhub,"
    "slurmctld,slurmd,slurmdbd,slurm-client,munge,mariadb-server"
)
_SETTING_UP = f"""
printf '[Match]\\nName=e*\\n[Network]\\nDHCP=ipv4\\n' > /etc/systemd/network/all.network
systemctl --quiet enable systemd-networkd
systemctl --quiet disable slurmctld slurmd slurmdbd mariadb jupyterhub
rm /lib/systemd/system/jupyterhub.service
echo machine > /etc/hostname
echo '127.0.0.1 localhost machine' > /etc/hosts
echo 'AuthorizedKeysFile /etc/ssh/key.pub' >> /etc/ssh/sshd_config
echo '/dev/vda / ext4 defaults 0 0' > /etc/fstab
for user in {" ".join(USERS)}; do useradd -m -s /bin/bash -p '*' "$user"; done
"""


class VirtualMachine:
    def __init__(self, folder, port):
        options = (
            "-F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR"
        )
        self._ssh = f"ssh {options} -o ConnectTimeout=5 -i {folder}/key -p {port}".split()

    def run(self, script, user="root", check=True, given=""):
        """Runs it in a new login, with `given` as its input."""
        ended = subprocess.run(
            [*self._ssh, f"{user}@127.0.0.1", script], input=given, capture_output=True, text=True
        )
        assert not (check and ended.returncode), (script, ended.stdout, ended.stderr)
        return ended

    def unpack(self, archive, folder):
        command = [*self._ssh, "root@127.0.0.1", f"mkdir -p {folder} && tar -xC {folder}"]
        subprocess.run(command, input=archive, check=True)

    @contextmanager
    def reaching(self, port):
        """While this lasts, that port of its loopback leads to the same port of ours."""
        forward = ["-N", "-R", f"{port}:127.0.0.1:{port}", "root@127.0.0.1"]
        with subprocess.Popen([*self._ssh, *forward]) as tunnel:
            try:
                yield
            finally:
                tunnel.terminate()

    def run_script(self, script, arguments=""):
        self.run("cat > /run/script.sh", given=script)
        return self.run(f"bash /run/script.sh {arguments}", check=False)

    def show(self, title, script, arguments="", must_pass=False):
        ended = self.run_script(script, arguments)
        print(f"{title}:\n{indent(ended.stdout + ended.stderr, '    ')}", end="", flush=True)
        assert not (must_pass and ended.returncode), title
        return ended

    def state(self, script):
        return self.run(script, check=False).stdout.splitlines()

    def check_is_restored(self, script, before):
        differences = set(self.state(script)) ^ set(before)
        assert not differences, differences
        print(f"All {len(before)} lines of the state are as they were.", flush=True)


def image_of(release):
    """The folder with the disk, the kernel and the key. It is built once, in a few minutes."""
    folder = Path(tempfile.gettempdir()) / f"server-commons-{release}"
    if not (folder / "disk").exists():
        folder.mkdir(mode=0o700)
        (folder / "setting-up").write_text(_SETTING_UP)
        steps = f"""
            ssh-keygen -q -t ed25519 -N '' -f key
            mmdebstrap --quiet --variant=important --include={PACKAGES} {release} root
            cp key.pub root/etc/ssh/
            pip install -q --no-deps -t root/opt jupyterhub-systemdspawner
            chroot root sh -e < setting-up
            cp root/boot/vmlinuz-* kernel
            cp root/boot/initrd.img-* initrd
            mkfs.ext4 -q -d root disk 4G
            rm -r root
        """
        subprocess.run(["sh", "-ec", steps], cwd=folder, check=True)
    return folder


@contextmanager
def virtual_machine(release="bookworm", cores=2, threads_per_core=1):
    folder, port = image_of(release), free_port()
    command = f"""qemu-system-x86_64 -accel tcg -cpu Nehalem -m 2048 -display none -snapshot
        -smp cores={cores},threads={threads_per_core} -kernel kernel -initrd initrd
        -drive file=disk,format=raw,if=virtio -append root=/dev/vda
        -nic user,model=virtio,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:22"""
    with subprocess.Popen(command.split(), cwd=folder) as process:
        try:
            machine = VirtualMachine(folder, port)
            wait_until(lambda: machine.run("true", check=False).returncode == 0, 300)
            yield machine
        finally:
            process.terminate()
