default-resources:
  # ---- Edit these three. Keep both kinds of quotation marks. ----
  slurm_account: "''" # the account to charge; empty for your default (sacctmgr show assoc user=$USER)
  slurm_partition: "''" # for CPU jobs; empty for the cluster's default (sinfo lists them)
  gpu_partition: "'gpu'" # for the jobs of sections that have device: gpu
  # ---------------------------------------------------------------
  torch_build: "'cu126'" # PyTorch for GPU jobs under conda: cu126 for cards up to the H200, cu130 for newer ones

# These two let Snakemake work out a value that begins with a question mark.
__use_yte__: true
__definitions__:
  - import subprocess
  - has_conda = subprocess.run(["bash", "-c", "type conda"], capture_output=True).returncode == 0

# Delete the next line to take programs from PATH even where there is conda.
software-deployment-method: ?["conda"] if has_conda else None

executor: slurm
jobs: 100
local-cores: 2
retries: 2 # each asks for more memory and time, and training resumes from its checkpoint
keep-going: true
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
slurm-status-command: squeue # unlike sacct, it also works where Slurm keeps no accounts
