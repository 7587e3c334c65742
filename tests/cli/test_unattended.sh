# shellcheck shell=bash
# What cron meets when nobody watches: programs that hang, pagers, full disks and missing rights.
# shellcheck source=tests/cli/mail_site.sh
source "$ROOT/tests/cli/mail_site.sh"

# await FILE
await() {
    for _ in {1..600}; do
        [[ -e $1 ]] && return
        sleep 0.1
    done
    fail "$1 never came"
}

expect_database_is_free() {
    sqlite3 -init /dev/null -batch -cmd '.timeout 30000' jobaudit.db 'BEGIN EXCLUSIVE; COMMIT'
}

expect_ended() {
    for _ in {1..100}; do
        [[ $(ps -o stat= -p "$(<"$1")") == [^Z]* ]] || return 0
        sleep 0.1
    done
    fail "the process in $1 still runs"
}

# Sets `reader` to the program, run by someone who may write nothing here that is not open to all.
become_reader() {
    cp "$(command -v jobaudit)" program
    chmod 755 .
    reader=(./program)
    if ((EUID == 0)); then reader=(setpriv --reuid 65534 --regid 65534 --clear-groups ./program); fi
}

test_a_hung_source_is_stopped_with_its_children_and_the_rest_go_on() {
    printf 'JobID|User|State\n1|ann|COMPLETED\n' >good.txt
    cat >site.conf <<'END'
[source hung]
command = sleep 600 & echo $! >child && wait
deadline_s = 1
[source good]
files = good.txt
END
    expect_status 1 jobaudit run --config site.conf
    expect_text err '[source hung]: the command did not end within 1 s'
    expect_sql 'SELECT user FROM jobs' ann
    expect_ended child
}

test_the_database_is_free_while_a_source_runs() {
    printf 'JobID|User|State\n1|ann|COMPLETED\n' >good.txt
    mkfifo gate
    printf '%s\n' '[source first]' 'files = good.txt' '[source slow]' \
        'command = touch started && cat gate' 'deadline_s = 60' >site.conf
    jobaudit run --config site.conf &
    await started
    expect_database_is_free
    expect_sql 'SELECT user FROM jobs' ann
    printf 'JobID|User|State\n2|bob|COMPLETED\n' >gate
    wait $!
    expect_sql 'SELECT count(*) FROM jobs' 2
}

test_a_query_left_in_a_pager_holds_no_lock_and_loses_no_row() {
    jobaudit ingest --quiet "$ROOT/sample-data/records/accounting.gz"
    jobaudit query --format csv 'SELECT * FROM jobs' >whole
    jobaudit query --format csv 'SELECT * FROM jobs' | {
        IFS= read -r header
        expect_database_is_free
        { echo "$header" && cat; } >paged
    }
    cmp whole paged
}

test_a_child_that_sendmail_leaves_behind_is_not_waited_for() {
    load_march
    printf '#!/bin/sh\ncat >/dev/null\nsleep 60 &\necho $! >>children\n' >wrapper && chmod +x wrapper
    configure "sendmail = $PWD/wrapper"
    expect_status 0 jobaudit mail --period 2024-03 --send
    expect_text out '2 sent'
    # This fails if they have ended, as they would have if the run had waited.
    xargs kill <children
}

test_a_hung_sendmail_ends_the_round_and_its_message_is_not_repeated() {
    load_march
    printf '#!/bin/sh\nsleep 600\n' >hang && chmod +x hang
    configure "sendmail = $PWD/hang" 'deadline_s = 1'
    expect_status 1 jobaudit mail --period 2024-03 --send
    expect_text err 'the message to user01@example.org may have left'
    configure
    expect_status 0 jobaudit mail --period 2024-03 --send
    expect_sent user02@example.org
}

test_a_month_is_mailed_once_whatever_the_zone() {
    load_march
    configure 'cooldown_days = 0'
    expect_status 0 jobaudit mail --period 2024-03 --send
    expect_sent user01@example.org user02@example.org
    for zone in Pacific/Kiritimati America/Chicago; do
        sed -i "s,^timezone.*,timezone = $zone," jobaudit.conf
        expect_status 0 jobaudit mail --period 2024-03 --send --ignore-gaps
        expect_text out '2 sent before'
    done
    expect_sent
}

test_run_tells_an_ordinary_user_what_to_pass() {
    printf 'JobID|User|State\n1|ann|COMPLETED\n' >dump.txt
    mkdir -m 555 site && mkdir -m 777 home
    printf '[site]\ndatabase = site/jobaudit.db\nreport_dir = site/pages\n' >site.conf
    become_reader
    expect_status 1 "${reader[@]}" run dump.txt --config site.conf
    expect_text err 'may not write site/jobaudit.db: for a report of your own, pass --db'
    expect_status 1 "${reader[@]}" run dump.txt --config site.conf --db home/db
    expect_text err 'may not write site/pages'
    expect_status 0 "${reader[@]}" run dump.txt --config site.conf --db home/db --out home/pages
}

test_a_reader_is_told_who_must_upgrade_an_old_database() {
    gzip -dc "$FIXTURES/schema/1/jobaudit.db.gz" >jobaudit.db
    chmod 444 jobaudit.db
    become_reader
    expect_status 1 "${reader[@]}" query top-users
    expect_text err "ask its owner, $(id -un), to upgrade it"
    expect_sql 'PRAGMA user_version' 1
}

test_a_reader_is_told_how_to_recover_from_a_killed_load() {
    jobaudit ingest --quiet "$ROOT/sample-data/records/accounting.gz" --db live.db
    # The files as they are in the middle of a transaction that has outgrown its cache.
    sqlite3 -init /dev/null live.db 'PRAGMA cache_size = 1; BEGIN; DELETE FROM runs WHERE id > 9' \
        '.system cp live.db jobaudit.db; cp live.db-journal jobaudit.db-journal'
    chmod 444 jobaudit.db
    become_reader
    expect_status 1 "${reader[@]}" query top-users
    expect_text err 'was interrupted'
    chmod 644 jobaudit.db
    expect_status 0 jobaudit status
    expect_status 0 "${reader[@]}" query top-users
}

test_no_room_for_temporary_files_is_named() {
    jobaudit ingest --quiet "$ROOT/sample-data/records/accounting.gz"
    TMPDIR=$PWD expect_status 1 prlimit --fsize=100000 jobaudit query \
        'SELECT a.* FROM jobs AS a, (SELECT 1 FROM jobs LIMIT 300) ORDER BY random()'
    expect_text err "cannot write temporary files in $PWD"
}

test_the_example_crontab_keeps_everything_from_other_users() {
    printf '[source a]\nfiles = %s\n' "$ROOT/sample-data/records/accounting.gz" >site.conf
    umask 022
    JOBAUDIT_CONFIG=site.conf sh -c "$(sed -n 's/^15 .* root *//p' "$ROOT/packaging/examples/crontab")" 2>err
    expect_text jobaudit-report/index.html user31
    expect_equal "$(find jobaudit.db jobaudit-report ! -type l -perm /o=rwx)" ''
}

test_a_source_that_gives_nothing_or_passes_files_over_is_reported() {
    mkdir mixed
    printf 'JobID|User|State\n1|ann|COMPLETED\n' | tee mixed/good.txt >good.txt
    echo 'not a record' >mixed/odd.txt
    printf '%s\n' '[source mute]' 'command = true' '[source mixed]' 'files = mixed' \
        '[source good]' 'files = good.txt' >site.conf
    expect_status 0 jobaudit run --config site.conf
    expect_text err '[source mute] gave no records'
    expect_text err '[source mixed] passed over 1 of its files, such as mixed/odd.txt'
    expect_no_text err '[source good]'
}
