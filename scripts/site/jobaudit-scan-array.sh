#!/bin/sh
# Scans directories in the tasks of a Slurm job array, waits for them, and loads their listings.
# Run it as a user who can read the trees. Options for sbatch go in its SBATCH_* variables.
set -eu

usage() {
    echo "usage: jobaudit-scan-array [--sizes] SHARDS FOLDER DIR..." >&2
    echo "FOLDER takes the listings; the compute nodes must be able to write there." >&2
    exit 2
}

JOBAUDIT_SCAN_SIZES=
if [ "${1:-}" = --sizes ]; then
    JOBAUDIT_SCAN_SIZES=yes
    shift
fi
[ $# -ge 3 ] || usage
case $1 in '' | *[!0-9]* | 0*) usage ;; esac
shards=$1
pieces=$(mktemp -d "$2/scan.XXXXXX")
shift 2

# One time for all shards, so that they are never mixed with those of another scan.
JOBAUDIT_SCAN_TIME=$(date +%s)
JOBAUDIT_PROGRAM=$(command -v jobaudit)
export JOBAUDIT_SCAN_SIZES JOBAUDIT_SCAN_TIME JOBAUDIT_PROGRAM

cat >"$pieces/task" <<'END'
#!/bin/sh
pieces=$1 shards=$2
shift 2
exec "$JOBAUDIT_PROGRAM" scan --quiet ${JOBAUDIT_SCAN_SIZES:+--sizes} \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" --listing "$pieces/$SLURM_ARRAY_TASK_ID.scan" -- "$@"
END

# The listings of the tasks that did finish are loaded, and ingest names the missing shards.
status=0
sbatch --wait --quiet --export=ALL --job-name=jobaudit-scan --array="1-$shards" \
    --output="$pieces/%a.log" "$pieces/task" "$pieces" "$shards" "$@" || status=1
jobaudit ingest "$pieces"/*.scan || status=1
if [ "$status" -eq 0 ]; then
    rm -r "$pieces"
else
    echo "jobaudit-scan-array: the listings and the tasks' logs are in $pieces" >&2
fi
exit "$status"
