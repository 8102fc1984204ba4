#!/usr/bin/env bash
# The set-up behind `make run` and `make test`. Usage: setup.sh python | torch | programs | test-programs | deseq2 | hint
set -euo pipefail
cd "$(dirname "$0")/.."

TORCH=2.13.0
# Each entry is the commands that would do (separated by |), then the Debian package that brings one.
PROGRAMS=(fastqc:fastqc "TrimmomaticPE|trimmomatic:trimmomatic" hisat2:hisat2 samtools:samtools salmon:salmon)
PROGRAMS+=(cd-hit-est:cd-hit blastn:ncbi-blast+)
TEST_PROGRAMS=("chromium|chromium-browser|google-chrome:chromium" STAR:rna-star hisat2_extract_splice_sites.py:python3-hisat2 jellyfish:jellyfish)
TEST_PROGRAMS+=(slurmctld:slurm-wlm munged:munge ip:iproute2 TMscore:tm-align cmbuild:infernal)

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

# CUDA 13 needs driver 580 and compute capability 7.5. CUDA 12.6 has no kernels from capability 10 on.
suitable_build() {
    local cards
    nvidia-smi >/dev/null 2>&1 || { echo cpu && return; }
    cards=$(nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null) || cards=0,0
    LC_ALL=C awk -F, '$1 + 0 < 580 || $2 + 0 < 7.5 { old = 1 } $2 + 0 >= 10 { new = 1 }
        END { print (old && !new) ? "cu126" : "cu130" }' <<<"$cards"
}

install_build() {
    local build=$1 install=(.venv/bin/pip install -q "${@:2}") index=https://download.pytorch.org/whl
    echo "Installing PyTorch $TORCH, build $build"
    case "$build" in
        cpu) "${install[@]}" --no-deps --no-index "torch==$TORCH+cpu" 2>/dev/null ||
            "${install[@]}" --no-deps --index-url "$index/cpu" "torch==$TORCH+cpu" ;;
        cu126) "${install[@]}" --extra-index-url "$index/cu126" "torch==$TORCH+cu126" ;;
        cu130) "${install[@]}" "torch===$TORCH" ;; # PyPI's; with == any other build would do
    esac
}

# A build that is installed stays, unless TORCH_BUILD names another.
install_torch() {
    local installed wanted=${TORCH_BUILD:-}
    [[ $wanted =~ ^(|cpu|cu126|cu130)$ ]] || {
        echo "TORCH_BUILD must be cpu, cu126 or cu130, not $wanted" >&2
        return 1
    }
    [ "$(uname)" = Linux ] || return 0
    installed=$(.venv/bin/python -c 'import torch; print(torch.__version__)' 2>/dev/null) || true
    if [ -z "$wanted" ]; then
        [ -n "$installed" ] || install_build "$(suitable_build)" ||
            echo "Taking PyPI's PyTorch instead. To see whether it suits your GPU: stemloop doctor" >&2
    elif [ "${installed#*+}" != "$wanted" ]; then
        # Two builds' CUDA libraries have different names but share files, so all are written again.
        install_build "$wanted" ${installed:+--force-reinstall}
    fi
}

# make cannot change the PATH of the shell that called it.
hint() {
    [ "$(command -v snakemake)" -ef .venv/bin/snakemake ] ||
        printf 'To put stemloop and snakemake on PATH, type in each new shell: source %q\n' "$PWD/.venv/bin/activate"
    echo "On a cluster, edit the top of slurm/config.yaml, and type: snakemake --profile slurm"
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
    install_torch
    .venv/bin/pip install -q -e '.[dev,published]'
}

case "$1" in
    python) install_python ;;
    torch) install_torch ;;
    hint) hint ;;
    deseq2) Rscript -e 'library(DESeq2); library(tximport)' >/dev/null 2>&1 || apt_install r-bioc-deseq2 r-bioc-tximport ;;
    programs) install_missing "${PROGRAMS[@]}" ;;
    test-programs) install_missing "${TEST_PROGRAMS[@]}" ;;
esac
