#!/bin/bash
# A study as a Slurm job array: each task does a share of the trials, in one shared folder.
#
#   sbatch examples/slurm-array.sh runs/sizes data.csv --vary hidden=2..40 --restarts 20
#   nntop compare runs/sizes --show
#
# The first argument is the study's folder, and the rest are those of `nntop compare`. Submit the
# same line again to finish what was cut short. Flags before the script's name override those below,
# as in `sbatch --array=1-32 --cpus-per-task=4`. NNTOP names the binary if it is not on the PATH.
# With NNTOP_COMMAND=auto the study is `nntop auto`.
#
#SBATCH --job-name=nntop
#SBATCH --array=1-4
#SBATCH --cpus-per-task=1
#SBATCH --output=nntop-%A-%a.log

set -euo pipefail

folder=${1:?give the folder of the study, then the arguments of nntop compare}
shift

# Counted from the ends of the array, so that it may begin anywhere and have a step.
step=${SLURM_ARRAY_TASK_STEP:-1}
share=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / step + 1))
shares=$(((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN) / step + 1))
if ((shares != ${SLURM_ARRAY_TASK_COUNT:-shares})); then
    echo "An array with gaps would skip trials; give a range, such as --array=1-16." >&2
    exit 2
fi

exec "${NNTOP:-nntop}" "${NNTOP_COMMAND:-compare}" "$@" --out "$folder" --shard "$share/$shares"
