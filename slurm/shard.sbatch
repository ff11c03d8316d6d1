#!/bin/sh
#SBATCH --job-name=sim-shard
# One shard of an experiment for each task of a job array. Submitting it again finishes what is unfinished.
# Usage: sbatch --array=0-LAST shard.sbatch DIR MODEL [FLAG...]
set -eu
folder=${1:?name a folder for the results}
shift
index=${SLURM_ARRAY_TASK_ID:?submit this with --array}
exec sim run "$@" --shard "$index/$SLURM_ARRAY_TASK_COUNT" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --out "$folder/shard-$index" --resume
