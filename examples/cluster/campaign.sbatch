#!/bin/bash
#SBATCH --job-name=isomer
#SBATCH --array=0-15
#SBATCH --cpus-per-task=1
#SBATCH --mem=10G
#SBATCH --time=04:15:00
#SBATCH --requeue
#
# sbatch campaign.sbatch ROOT [key=value ...]
#
# Each task takes its shard from the array and writes its own part of ROOT, which must be on a shared file
# system. A task that is requeued resumes. `isomer merge ROOT fuzz.root=OUT` gives one campaign to keep.
set -eu
root=$1
shift
exec "${ISOMER:-isomer}" fuzz "fuzz.root=$root" fuzz.time=4h "$@"
