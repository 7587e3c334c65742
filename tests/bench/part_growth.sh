# shellcheck shell=bash disable=SC2154 # bench.sh and measure.sh set jobs, rounds and seconds
# Work at one size and at ten times that, so that whatever grows faster than its input shows.
# shellcheck source=tests/bench/shapes.sh
source "$(dirname "${BASH_SOURCE[0]}")/shapes.sh"

# show_growth NAME: of the times measured as "NAME 1" and "NAME 10". Start-up hides growth in short
# times, and caches add some to long ones.
show_growth() {
    judge "$(printf '%-34s %7.2f s' "$1" "${seconds[$1 10]}")" \
        "$(calculate "${seconds[$1 10]} / ${seconds[$1 1]}")" x '< 15'
}

# Prints a command line for each command and each named query.
every_command() {
    local job user node
    IFS=, read -r job user node < <(ask 'SELECT job_id, user, hosts FROM jobs WHERE nodes = 1 LIMIT 1')
    printf '%s\n' analyze 'report --out report' 'mail --period 2026-11 --out previews' status replay \
        "job $job" "advise --user $user" "ack $user cpu-idle --until 2099-01-01"
    jobaudit query --format csv | sed -e '1d; s/,.*//; s/^/query /' \
        -e "/node-jobs/s/\$/ --node $node/" -e '/who-was-running/s/$/ --period 2026-11-03T14:00/'
    printf '%s\n' "prune --user $user" 'prune --before 2026-11-15'
}

part_commands() {
    local scale line name names
    for scale in 1 10; do
        generate slurm $((jobs * scale / 10))
        rm -rf jobaudit.db report
        measure "ingest $scale" jobaudit ingest records
        names=(ingest)
        mapfile -t lines < <(every_command)
        for line in "${lines[@]}"; do
            name=$(grep -oE '^(query [a-z-]+|prune --[a-z]+|[a-z]+)' <<<"$line")
            names+=("$name")
            # shellcheck disable=SC2086 # several words
            measure "$name $scale" jobaudit $line
        done
    done
    heading "Each command, once, on $jobs Slurm jobs, and against a tenth of them"
    for name in "${names[@]}"; do show_growth "$name"; done
}

run_afresh() {
    rm -rf jobaudit.db report
    measure "$1" jobaudit run records --out report
}

part_shapes() {
    local -A counts=([plain]=$((jobs / 5)) [distinct]=$((jobs / 5)) [array]=$jobs
        [steps]=$((jobs / 5)) [wide]=$((jobs / 500)) [scrontab]=$((jobs / 10)))
    local name scale
    heading 'jobaudit run on awkward shapes, and against a tenth of each'
    for name in plain distinct array steps wide scrontab; do
        for scale in 1 10; do
            shape "$name" $((counts[$name] * scale / 10)) >records
            for _ in $rounds; do
                run_afresh "$name: ${counts[$name]} $scale"
                if [[ $name$scale == array10 ]]; then measure job jobaudit job 1000; fi
            done
        done
        show_growth "$name: ${counts[$name]}"
    done
    judge 'distinct against plain' \
        "$(calculate "${seconds[distinct: $((jobs / 5)) 10]} / ${seconds[plain: $((jobs / 5)) 10]}")" x '<= 3'
    judge 'jobaudit job, of the whole array' "${seconds[job]}" s '< 1'
    rm -f jobaudit.db
    shape array "$jobs" | jobaudit ingest --quiet -
    for _ in $rounds; do measure 'first job' jobaudit job 1000; done
    judge '  before any analysis of it' "${seconds[first job]}" s '< 1'
    for name in plain bad; do
        shape "$name" $((jobs / 5)) >records
        for _ in $rounds; do
            rm -f jobaudit.db
            measure "load $name" sh -c 'jobaudit ingest records; [ $? -ne 1 ]'
        done
    done
    judge 'a load of bad rows against good ones' \
        "$(calculate "${seconds[load bad]} / ${seconds[load plain]}")" x '<= 3'
}
