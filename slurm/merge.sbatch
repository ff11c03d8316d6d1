#!/bin/sh
#SBATCH --job-name=sim-merge
# Joins the shards in DIR into DIR/merged. It follows `afterany`, since a shard with a failed run exits with status 1.
# Usage: sbatch --dependency=afterany:JOB merge.sbatch DIR
set -eu
folder=${1:?name the folder of the shards}
exec sim merge "$folder"/shard-* --out "$folder/merged" --force
