#!/bin/bash
# One run as a Slurm job, which is saved with its results a minute before the time limit.
#
#   sbatch --time=4:00:00 examples/slurm-run.sh runs/long data.csv --hidden 40 --epochs 1e6
#
# The first argument is the run's folder, and the rest are those of `nntop train`. Submit the same
# line again, or let Slurm requeue it, to go on with a run that was cut short. Flags before the
# script's name override those below. NNTOP names the binary if it is not on the PATH.
#
#SBATCH --job-name=nntop
#SBATCH --ntasks=1
#SBATCH --signal=USR1@60
#SBATCH --open-mode=append
#SBATCH --output=nntop-%j.log

set -euo pipefail

folder=${1:?give the folder of the run, then the arguments of nntop train}
shift

# Under srun, nntop gets Slurm's warning, and the time to save. As a plain line of this script it
# would be killed as soon as the script is.
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" "${NNTOP:-nntop}" train "$@" --headless --out "$folder"

# Further steps go here. They are reached only once training has ended, and a finished run is not
# trained again.
