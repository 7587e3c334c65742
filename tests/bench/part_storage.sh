# shellcheck shell=bash disable=SC2154 # bench.sh and measure.sh set jobs, rounds and seconds
# Sizes of trees and listings, and NFS counters.

part_sizes() {
    local files=$((jobs / 2))
    # A fifth of the files in one crowded folder, the rest 100 to a folder; a tenth hold a block.
    mkdir -p tree/crowded
    seq $((files * 4 / 5 / 100)) | awk '{ print "tree/" int($1 / 50) "/" $1 }' | xargs mkdir -p
    seq "$files" | awk -v crowd=$((files / 5)) '{
        folder = int(($1 - crowd + 99) / 100)
        file = ($1 <= crowd ? "tree/crowded" : "tree/" int(folder / 50) "/" folder) "/" $1
        printf "%s", $1 % 10 ? "" : "x" >file
        close(file)
    }'
    for _ in $rounds; do
        measure 'du -sB1' du -sB1 tree
        mv output counted
        rm -f jobaudit.db
        measure 'jobaudit scan --sizes' jobaudit scan --sizes tree
    done
    must_equal 'the size' "$(ask 'SELECT sum(size_bytes) FROM directory_owners')" "$(cut -f1 counted)"
    heading "The sizes of $files files, with a warm cache"
    show 'jobaudit scan --sizes' '< 50'
    show 'du -sB1'
    judge "  jobaudit's share of that time" \
        "$(calculate "${seconds[jobaudit scan --sizes]} / ${seconds[du -sB1]}")" x '< 0.7'
}

# Ten entries to a directory, 500 owners, ages up to three years, and a fifth of the files in pairs
# of hard links.
part_listing() {
    local entries=$((jobs * 10))
    awk -v entries="$entries" 'BEGIN {
        print "d 0 4096 8 1793707200 7 1 2 /lab"
        for (i = 0; i < entries; i++) {
            folder = int(i / 10)
            place = i % 10
            printf "%s %d 4096 8 %d.5 7 %d %d /lab/user%d/project%d/sample%d%s\n", place ? "f" : "d",
                70000 + folder % 500, 1793707200 - (folder * 7919 + place * 3) % 1000 * 86400,
                i + (place == 9 ? 1 : 2), (place >= 8) + 1, folder % 500, folder % 7, folder,
                place ? "/part" place ".dat" : ""
        }
    }' | tr '\n' '\0' >records
    for _ in $rounds; do
        rm -f jobaudit.db
        measure 'jobaudit ingest' jobaudit ingest records
    done
    must_equal 'the size' "$(ask 'SELECT sum(size_bytes) FROM directory_owners')" \
        $(((entries * 9 / 10 + 1) * 4096))
    heading "A listing of $entries entries, $(($(stat -c %s records) / 1000000)) MB"
    show 'jobaudit ingest' '< 150'
}

# snapshots NODES DAYS: four mounts, read every five minutes of November; one node in 50 is busy.
snapshots() {
    awk -v nodes="$1" -v days="$2" 'BEGIN {
        split("home apps project data", mounts)
        for (node = 0; node < nodes; node++) for (step = 0; step < days * 288; step++) {
            printf "# %d node%03d boot\n", 1793491200 + step * 300, node
            for (m = 1; m <= 4; m++) {
                bytes[node, m] += int(rand() * 9e7)
                meta[node, m] += int(rand() * (node % 50 ? 3000 : 60000))
                printf "device filer:/%s mounted on /%s with fstype nfs statvers=1.1\n\tage:\t%d\n" \
                    "\tbytes:\t0 0 0 0 %.0f %.0f 0 0\n\tper-op statistics\n" \
                    "\tGETATTR: %.0f 0 0 0 0 0 0 0\n\tREAD: %.0f 0 0 0 0 0 0 0\n", mounts[m], mounts[m],
                    step * 300 + 1000, bytes[node, m], bytes[node, m] / 3, meta[node, m], bytes[node, m] / 1e5
            }
        }
    }'
}

part_snapshots() {
    local nodes=$((jobs / 20000 + 1)) total='SELECT sum(meta_ops) FROM nfs_load' raw_total
    generate slurm "$jobs"
    snapshots "$nodes" 30 >counters
    printf '[site]\nraw_sample_days = 99\n' >raw.conf
    jobaudit ingest --quiet records
    cp jobaudit.db raw.db
    jobaudit ingest --quiet --config raw.conf --db raw.db counters
    measure 'jobaudit ingest' jobaudit ingest counters
    for _ in $rounds; do
        measure raw jobaudit query --period 2026-11 --format csv --db raw.db "$total"
        raw_total=$(<output)
        measure rolled jobaudit query --period 2026-11 --format csv "$total"
        must_equal 'the sum of operations' "$(<output)" "$raw_total"
    done
    heading "A month of NFS snapshots from $nodes nodes, beside $jobs jobs"
    show 'jobaudit ingest'
    # Whole pages: SQLite puts as many rows on one as fit.
    judge 'a year of 500 such nodes would take' "$(ask "SELECT 500 / 1e6 * (
        361 * avg(CASE WHEN is_rolled_up THEN 4096.0 / max(1, 4080 / (length(samples) + 40)) END)
        + 4 * avg(CASE WHEN NOT is_rolled_up THEN length(samples) END)) FROM nfs_days")" MB '< 1000'
    judge "the month's analysis, from raw samples" "${seconds[raw]}" s
    judge '  from rolled-up ones' "${seconds[rolled]}" s
}
