# shellcheck shell=bash
# A small Slurm site for the tests of mail and standings. Its sendmail only files messages away.

# daily USER GROUP NAME FIRST_DAY DAYS LOAD [PER_DAY]: four-hour jobs on one core, as sacct lines.
# At a load of 8 each takes 28 core-hours from others: one a day is a cpu-oversubscribed warning.
daily() {
    awk -v user="$1" -v group="$2" -v name="$3" -v first="$(date -ud "$4" +%s)" -v days="$5" \
        -v cores="$6" -v per_day="${7:-1}" -v salt="$(cksum <<<"$1 $3" | cut -c1-3)" 'BEGIN {
        for (day = 0; day < days; day++) for (n = 0; n < per_day; n++) {
            start = first + day * 86400 + 3600 * (n + 1)
            printf "%d%04d%d|%s|%s|%s|main|COMPLETED|%d|%d|%d|14400|1|1|%d:00|%s\n", salt,
                start / 86400 % 10000, n, user, group, name, start, start, start + 14400,
                240 * cores, "05:00:00"
        }
    }'
}

# Loads the lines of `daily` from standard input.
load() {
    {
        echo 'JobID|User|Group|JobName|Partition|State|Submit|Start|End|ElapsedRaw|ReqCPUS|AllocCPUS|TotalCPU|Timelimit'
        cat
    } | jobaudit ingest --quiet -
}

# March 2024: user01 and user02 oversubscribe, user01 the more; user03 does no harm.
load_march() {
    {
        daily user01 chem solve 2024-03-01 31 8
        daily user02 chem align 2024-03-01 31 4
        daily user03 bio fold 2024-03-01 31 0.9
    } | load
}

# configure [LINE...]: a configuration whose [mail] section ends with these lines.
configure() {
    mkdir -p outbox
    cat >sendmail <<'END'
#!/bin/sh
for to; do :; done
[ ! -e "outbox/refuse-$to" ] || { echo "no such mailbox" >&2; exit 67; }
echo "$to" >>outbox/recipients
printf '%s\n' "$@" >outbox/arguments
cat >"outbox/$to.eml"
END
    chmod +x sendmail
    printf '%s\n' '[site]' 'timezone = UTC' '[mail]' 'domain = example.org' \
        'from = Support <support@example.org>' "sendmail = $PWD/sendmail" "$@" >jobaudit.conf
    export JOBAUDIT_CONFIG=$PWD/jobaudit.conf
}

# expect_sent [ADDRESS...]: who got mail since the last call, in order.
expect_sent() {
    touch outbox/recipients
    expect_equal "$(paste -sd ' ' outbox/recipients)" "$*"
    rm outbox/recipients
}

# expect_files FOLDER [NAME...]
expect_files() {
    expect_equal "$(find "$1" -mindepth 1 -printf '%P\n' | LC_ALL=C sort | paste -sd ' ')" "${*:2}"
}

# Decodes a message into the files `headers`, `text` and `html`.
open_mail() {
    mail-part "$1" headers >./headers
    mail-part "$1" text/plain >text
    mail-part "$1" text/html >html
}

change_database() {
    sqlite3 -init /dev/null -batch jobaudit.db "$1"
}
