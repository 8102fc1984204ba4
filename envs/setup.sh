#!/usr/bin/env bash
# The set-up behind `make run` and `make test`. Usage: setup.sh python | programs | test-programs
set -euo pipefail
cd "$(dirname "$0")/.."

TORCH=torch==2.13.0
# Each entry is the commands that would do (separated by |), then the Debian package that brings one.
PROGRAMS=(fastqc:fastqc "TrimmomaticPE|trimmomatic:trimmomatic" hisat2:hisat2 samtools:samtools)
PROGRAMS+=(cd-hit-est:cd-hit blastn:ncbi-blast+)
TEST_PROGRAMS=("chromium|chromium-browser|google-chrome:chromium" STAR:rna-star hisat2_extract_splice_sites.py:python3-hisat2 jellyfish:jellyfish)
TEST_PROGRAMS+=(slurmctld:slurm-wlm munged:munge ip:iproute2 TMscore:tm-align)

apt_install() {
    local as_root=()
    command -v apt-get >/dev/null || return 1
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "Installing with apt: $*"
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

install_missing() {
    local entry commands missing=()
    for entry in "$@"; do
        IFS='|' read -ra commands <<<"${entry%%:*}"
        [ -n "$(command -v "${commands[@]}")" ] || missing+=("${entry##*:}")
    done
    [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}" || {
        echo "Could not install: ${missing[*]}" >&2
        echo "Ask for these Debian packages, or let conda bring each rule's programs: stemloop run --sdm conda" >&2
        echo "Folding needs none of them: .venv/bin/stemloop fold --help" >&2
        return 1
    }
}

usable_python() {
    local python
    for python in python3 python3.13 python3.12 python3.11; do
        if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

install_python() {
    if [ ! -x .venv/bin/pip ]; then
        usable_python >/dev/null || apt_install python3 python3-venv || true
        usable_python >/dev/null || apt_install python3.11-venv || {
            echo "stemloop needs Python 3.11 or later: the packages python3 and python3-venv," >&2
            echo "or with conda: conda create -n stemloop python=3.11 && conda activate stemloop" >&2
            return 1
        }
        "$(usable_python)" -m venv .venv
    fi
    # PyPI's PyTorch for Linux brings gigabytes of CUDA. Without a GPU, take a wheel at hand or the CPU build.
    if [ "$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then
        .venv/bin/pip install -q --no-deps --no-index "$TORCH" 2>/dev/null ||
            .venv/bin/pip install -q --no-deps --index-url https://download.pytorch.org/whl/cpu "$TORCH"
    fi
    .venv/bin/pip install -q -e '.[dev,published]'
}

case "$1" in
    python) install_python ;;
    programs) install_missing "${PROGRAMS[@]}" ;;
    test-programs) install_missing "${TEST_PROGRAMS[@]}" ;;
esac
