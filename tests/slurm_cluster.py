"""Run a command beside a throw-away Slurm with a `cpu` and a `gpu` partition: python slurm_cluster.py JOBS COMMAND...

It needs root. Private namespaces keep the daemons off the network and away from the machine's own Slurm. A GPU is
only a name that Slurm hands out. Afterwards the file JOBS lists each job's comment, partition, GPUs, nodes and state.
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
# Each node's GPUs. Slurm is told to prefer the small nodes, so it splits a job for two GPUs if it may.
NODES = {"small1": ["/dev/null"], "small2": ["/dev/zero"], "large": ["/dev/full", "/dev/urandom"]}


def settings(folder):
    host = socket.gethostname().split(".")[0]
    values = {
        "ClusterName": "throwaway",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "AuthInfo": f"socket={folder}/munge",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder / "%n",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "%n.pid",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "SchedulerParameters": "batch_sched_delay=0",
        "MinJobAge": 86400,  # without accounting, squeue is the only record of a job
        "MailProg": "/bin/true",
        "GresTypes": "gpu",
    }
    lines = [f"{key}={value}" for key, value in values.items()]
    for port, (name, gpus) in enumerate(NODES.items(), 7001):
        place = f"NodeName={name} NodeHostname={host} NodeAddr=127.0.0.1 Port={port}"
        lines.append(f"{place} CPUs=16 RealMemory=64000 Gres=gpu:{len(gpus)} Weight={len(gpus)}")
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
        devices = (f"NodeName={name} Name=gpu File={gpu}\n" for name, gpus in NODES.items() for gpu in gpus)
        (folder / "gres.conf").write_text("".join(devices))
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
        subprocess.Popen(["slurmctld", "-D"], stdout=log, stderr=log)
        for name in NODES:
            (folder / name).mkdir()
            subprocess.Popen(["slurmd", "-D", "-N", name], stdout=log, stderr=log)
        wait_for(lambda: subprocess.getoutput("sinfo -h -o %T") == "idle", folder)
        status = subprocess.run(command).returncode
        fields = "Comment:200|,Partition:20|,tres-per-job:30|,NumNodes:5|,State:20"
        Path(jobs).write_bytes(subprocess.check_output(["squeue", "-h", "--states=all", "-O", fields]))
    return status  # this is the namespace's first process, so the daemons end with it


if __name__ == "__main__":
    if os.getpid() != 1:
        os.execvp(ISOLATE[0], [*ISOLATE, sys.executable, *sys.argv])
    sys.exit(main(*sys.argv[1:]))
