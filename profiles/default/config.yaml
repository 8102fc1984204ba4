# Snakemake applies this to every run: what a killed run left half written is made again.
rerun-incomplete: true
