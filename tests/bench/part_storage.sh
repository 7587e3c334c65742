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
