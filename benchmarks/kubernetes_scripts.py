"""Do the scripts for Kubernetes work on kubeadm's own manifest, and does Undo restore it?

`python -m benchmarks.kubernetes_scripts` needs root, and what `benchmarks.kubernetes` needs, with
kubeadm and kubectl. The scripts get a scratch folder in place of /etc/kubernetes. There is no
kubelet, so the scheduler is started here with the command that the manifest has.
"""

import subprocess
from contextlib import contextmanager
from shutil import copy

import yaml

from benchmarks.kubernetes import WEIGHTS, control_plane, running
from server_sim.labs.scoring.kubernetes.configuration import configuration, scripts_with
from server_sim.traces.deploy.recipe import SAVED_STATE


def main():
    with control_plane(WEIGHTS[1]) as (_api, _start, folder):
        etc, manifest = (
            folder / "etc/kubernetes",
            folder / "etc/kubernetes/manifests/kube-scheduler.yaml",
        )

        def in_scratch(text):
            return text.replace("/etc/kubernetes", str(etc)).replace(SAVED_STATE, f"{folder}/saved")

        def run(title, script, *arguments):
            ended = subprocess.run(
                ["bash", "-s", "--", *arguments], input=in_scratch(script), text=True
            )
            print(f"{title}: exit code {ended.returncode}\n", flush=True)
            return ended.returncode == 0

        @contextmanager
        def scheduler():
            command = yaml.safe_load(manifest.read_text())["spec"]["containers"][0]["command"]
            with running(folder, *command, "--secure-port=0", "--leader-elect=false"):
                yield

        version = subprocess.check_output(["kubeadm", "version", "-o", "short"], text=True).strip()
        writing = (
            f"""kubeadm init phase control-plane scheduler --rootfs {folder} --config /given.yaml"""
        )
        (folder / "given.yaml").write_text(
            f"apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
            f"kubernetesVersion: {version}\n"
            "---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
            "localAPIEndpoint: {advertiseAddress: 192.0.2.1}\n"
        )
        subprocess.run(writing.split(), check=True)
        manifest.write_text(before := in_scratch(manifest.read_text()))
        for name in ("admin.conf", "scheduler.conf"):
            copy(folder / "access", etc / name)
        scripts = scripts_with(configuration(WEIGHTS[1]))
        with scheduler():
            assert not run("Before", scripts["verify"])
        assert run("Apply", scripts["apply"], "--yes")
        with scheduler():
            assert run("Verify", scripts["verify"])
        given = etc / "server-commons-scheduler.yaml"
        whole = given.read_text()
        given.write_text(whole.replace("clientConnection:\n  kubeconfig:", "#"))
        with scheduler():
            assert not run("Verify, with no kubeconfig in the file", scripts["verify"])
        given.write_text(whole)
        assert run("Undo", scripts["undo"])
        assert (manifest.read_text(), given.exists()) == (before, False)
        print(f"Kubernetes {version}: the manifest is as it was.")


if __name__ == "__main__":
    main()
