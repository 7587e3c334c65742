# shellcheck shell=bash
# shellcheck source=tests/cli/records.sh
source "$ROOT/tests/cli/records.sh"

COMPRESSORS=(gzip bzip2 xz zstd)

# flip_bit FILE OFFSET
flip_bit() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N1 "$1")
    printf '%b' "\\0$(printf %o $((byte ^ 4)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# Makes packed.* in each way from the files a and b, which hold 4,000 jobs.
pack_every_way() {
    sacct_dump 1 3000 >a
    sge_jobs 1 1000 >b
    tar cf packed.tar a b
    zip -q packed.zip a b
    for tool in "${COMPRESSORS[@]}"; do
        "$tool" -c packed.tar >"packed.tar.$tool"
    done
}

test_compressed_files_are_told_by_content() {
    sacct_dump 1 50 >dump
    jobaudit ingest --quiet --db plain.db dump
    for tool in "${COMPRESSORS[@]}"; do
        rm -f jobaudit.db
        "$tool" -c dump >dump.txt
        expect_load 0 "50 0 0 0" dump.txt
        expect_same_jobs plain.db
    done
}

test_joined_compressed_files_load_whole() {
    for tool in "${COMPRESSORS[@]}"; do
        rm -f jobaudit.db
        { sge_jobs 1 5 | "$tool" && sge_jobs 6 8 | "$tool"; } >joined
        expect_load 0 "8 0 0 0" joined
    done
}

test_archives_load_as_their_members_do() {
    pack_every_way
    jobaudit ingest --quiet --db plain.db a b
    for file in packed.*; do
        rm -f jobaudit.db
        expect_load 0 "4000 0 0 0" "$file"
        expect_equal "$(jq -c 'map(.file)' out)" "[\"$file/a\",\"$file/b\"]"
        expect_same_jobs plain.db
        expect_load 0 "0 0 4000 0" "$file"
        expect_load 0 "0 0 4000 0" - <"$file"
    done
}

test_archives_nest_up_to_a_limit() {
    sge_jobs 1 3 | gzip >accounting.gz
    zip -q inner.zip accounting.gz
    tar cJf outer inner.zip
    expect_load 0 "3 0 0 0" outer
    expect_text out outer/inner.zip/accounting.gz

    sge_jobs 4 5 >deep
    for _ in {1..8}; do gzip -c deep >next && mv next deep; done
    gzip -c deep >deeper
    expect_refusal "nested deeper than the limit of 8" deeper
    expect_load 0 "2 0 0 0" deep
}

test_a_cut_archive_gives_no_jobs() {
    pack_every_way
    for tool in "${COMPRESSORS[@]}"; do "$tool" -c a >"packed.$tool"; done
    for file in packed.*; do
        local size
        size=$(wc -c <"$file")
        # A tar file's last blocks are padding.
        [[ $file != *.tar ]] || size=$((size - 10240))
        for length in 600 $((size / 2)) $((size - 9)) $((size - 1)); do
            ((length < size)) || continue
            head -c "$length" "$file" >./cut
            expect_refusal "cut short" cut
        done
    done
    expect_jobs 0
}

test_a_tar_file_cut_between_members_gives_no_jobs() {
    pack_every_way
    head -c $((512 + ($(wc -c <a) + 511) / 512 * 512)) packed.tar >./cut
    expect_refusal "cut short" cut
    expect_jobs 0
}

test_a_damaged_archive_gives_no_jobs() {
    sacct_dump 1 3000 >a
    zip -q packed.zip a
    zip -q0 packed.stored.zip a
    for tool in "${COMPRESSORS[@]}"; do "$tool" -c a >"packed.$tool"; done
    for file in packed.*; do
        for tenths in 2 4 6 8; do
            cp "$file" damaged
            flip_bit damaged $(($(wc -c <"$file") * tenths / 10))
            expect_refusal "damaged" damaged
        done
    done
    expect_jobs 0
}

test_damage_after_many_batches_undoes_them_all() {
    sacct_dump 1 60000 | gzip -1 >long.gz
    flip_bit long.gz $(($(wc -c <long.gz) - 6))
    sge_jobs 1 2 >before
    sacct_dump 5 7 >after
    expect_load 1 "5 0 0 0" before long.gz after
    expect_text err "long.gz: the gzip data is damaged"
    expect_jobs 5
}

test_text_after_compressed_data_is_an_error() {
    for tool in "${COMPRESSORS[@]}"; do
        { sge_jobs 1 5 | "$tool" && sge_jobs 6 8; } >joined
        expect_refusal "damaged" joined
    done
    expect_jobs 0
}

test_joined_archives_lose_nothing_silently() {
    sge_jobs 1 5 >a
    sge_jobs 6 8 >b
    { tar cf - a && tar cf - b; } >joined.tar
    expect_load 0 "8 0 0 0" joined.tar
    zip -q a.zip a && zip -q b.zip b && cat a.zip b.zip >joined.zip
    expect_refusal "damaged" joined.zip
}

test_a_zip_member_with_a_damaged_header_is_not_overlooked() {
    pack_every_way
    flip_bit packed.zip "$(LC_ALL=C grep -aob $'PK\3\4' packed.zip | sed -n '2s/:.*//p')"
    expect_refusal "damaged" packed.zip
    expect_jobs 0
}

test_zip_files_load_however_they_were_written() {
    mkdir logs && sge_jobs 1 5 >logs/a
    zip -qr folder.zip logs
    zip -q -fz zip64.zip logs/a
    zip -q - - <logs/a | cat >streamed.zip
    echo "A comment" | zip -qz commented.zip logs/a
    expect_load 0 "5 0 15 0" ./*.zip
}

test_a_damaged_member_spares_the_others() {
    sge_jobs 1 5 >good
    sge_jobs 6 900 | gzip | head -c 900 >bad.gz
    tar cf both.tar bad.gz good
    expect_load 1 "5 0 0 0" both.tar
    expect_text err "both.tar/bad.gz: the gzip data is cut short"
    expect_load 1 "0 0 5 0" both.tar
}

test_an_encrypted_zip_is_named() {
    sge_jobs 1 5 >accounting
    zip -q -P word locked.zip accounting
    expect_refusal "encrypted" locked.zip
}

test_a_directory_is_walked_and_other_files_are_passed_over() {
    mkdir -p logs/2026/11 logs/.git
    sge_jobs 1 2 >logs/accounting
    sacct_dump 1 3 | gzip >logs/2026/11/dump.gz
    sge_jobs 8 9 >logs/.git/hidden
    echo "Notes on these logs" >logs/README
    mkfifo logs/pipe
    ln -s .. logs/2026/up
    ln -s nowhere logs/dangling
    expect_load 0 "5 0 0 0" logs
    expect_text err "logs/README: passed over"
    expect_text err "logs/pipe: passed over"
}

test_a_directory_may_hold_the_database() {
    sge_jobs 1 2 >accounting
    expect_load 0 "2 0 0 0" .
    expect_no_text err jobaudit.db
    expect_refusal "it is the database itself" jobaudit.db
}

test_a_directory_or_archive_with_no_records_fails() {
    mkdir empty notes
    echo "Notes" >notes/README
    tar cf notes.tar notes
    for input in empty notes notes.tar; do
        expect_status 1 jobaudit ingest "$input"
        expect_text err "$input: it holds nothing that jobaudit reads"
    done
}

test_pipes_load() {
    sge_jobs 1 4 | expect_load 0 "4 0 0 0" -
    expect_text out "standard input"
    expect_load 0 "2 0 4 0" <(sge_jobs 1 6 | xz)
}
