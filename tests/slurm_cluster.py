"""Run a command beside a throw-away Slurm with a `cpu` and a `gpu` partition: python slurm_cluster.py JOBS COMMAND...

It needs root. Private namespaces keep the daemons off the network and away from the machine's own Slurm. The GPU is
only a name that Slurm hands out. Afterwards the file JOBS lists each job's comment, partition, GPUs, CPUs and state.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

ISOLATE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]


def settings(folder):
    host = socket.gethostname().split(".")[0]
    values = {
        "ClusterName": "throwaway",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "AuthInfo": f"socket={folder}/munge",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder,
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "SchedulerParameters": "batch_sched_delay=0",
        "MinJobAge": 86400,  # without accounting, squeue is the only record of a job
        "MailProg": "/bin/true",
        "GresTypes": "gpu",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000 Gres=gpu:2",
    }
    lines = [f"{key}={value}" for key, value in values.items()]
    return "\n".join([*lines, "PartitionName=cpu Nodes=ALL Default=YES", "PartitionName=gpu Nodes=ALL", ""])


def wait_for(condition, folder):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("Slurm did not start:\n" + (folder / "daemons.log").read_text())
        time.sleep(0.2)


def main(jobs, *command):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(settings(folder))
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
        for step in (
            ["ip", "link", "set", "lo", "up"],
            ["ip", "address", "add", "127.0.1.1/8", "dev", "lo"],  # getaddrinfo wants an address besides 127.0.0.1
            ["mount", "--bind", folder, "/etc/slurm"],
            ["mungekey", "--keyfile", folder / "key"],
        ):
            subprocess.run(step, check=True)
        log = stack.enter_context((folder / "daemons.log").open("w"))
        files = [f"--{name}={folder / 'munge'}.{name}" for name in ("pid-file", "seed-file")]
        munge = ["munged", "--foreground", "--force", f"--socket={folder}/munge", f"--key-file={folder}/key", *files]
        subprocess.Popen(munge, stdout=log, stderr=log)
        wait_for((folder / "munge").exists, folder)
        for daemon in ("slurmctld", "slurmd"):
            subprocess.Popen([daemon, "-D"], stdout=log, stderr=log)
        wait_for(lambda: "idle" in subprocess.run(["sinfo", "-h"], capture_output=True, text=True).stdout, folder)
        status = subprocess.run(command).returncode
        fields = "Comment:200|,Partition:20|,tres-per-job:30|,NumCPUs:5|,State:20"
        Path(jobs).write_bytes(subprocess.check_output(["squeue", "-h", "--states=all", "-O", fields]))
    return status  # this is the namespace's first process, so the daemons end with it


if __name__ == "__main__":
    if os.getpid() != 1:
        os.execvp(ISOLATE[0], [*ISOLATE, sys.executable, *sys.argv])
    sys.exit(main(*sys.argv[1:]))
