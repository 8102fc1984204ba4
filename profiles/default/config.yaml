# Snakemake applies this to every run: what a killed run left half written is made again.
rerun-incomplete: true
# An input up to this size that is newer but has the same content, as a model after an upgrade, reruns nothing.
max-checksum-file-size: 50MB
