default-resources:
  # ---- Edit these three. Keep both kinds of quotation marks. ----
  slurm_account: "''" # the account to charge; empty for your default (sacctmgr show assoc user=$USER)
  slurm_partition: "''" # for CPU jobs; empty for the cluster's default (sinfo lists them)
  gpu_partition: "'gpu'" # for the jobs of sections that have device: gpu
  # ---------------------------------------------------------------

executor: slurm
software-deployment-method: [conda]
jobs: 100
local-cores: 2
retries: 2 # each asks for more memory and time, and training resumes from its checkpoint
keep-going: true
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
slurm-status-command: squeue # unlike sacct, it also works where Slurm keeps no accounts
