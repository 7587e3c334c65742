# shellcheck shell=bash
# The bill. Its fixtures are a real Slurm's dumps, beside sreport's figures for the same hour.

# bill COLUMNS [OPTION...]: those columns of `query bill`, as jq writes them.
bill() {
    jobaudit query bill --format json "${@:2}" | jq -r ".[] | [$1] | join(\" \")"
}

prices() {
    printf '%s\n' '[site]' "$@" >site.conf
    export JOBAUDIT_CONFIG=site.conf
}

test_the_bill_is_sreport_s_but_for_suspension_and_reservations() {
    awk -F '|' 'NF == 6 && $3 ~ /^user/ { used[$3, $5] = $6; account[$3] = $2 }
        END {
            used["user02", "cpu"] += 62
            used["user12", "cpu"] -= 1920
            for (user in account) print user, account[user], used[user, "cpu"], used[user, "gres/gpu"], used[user, "billing"]
        }' "$FIXTURES/bill/sreport-by-user.txt" | sort >wanted
    expect_equal "$(wc -l <wanted)" 12
    for dump in open ended; do
        jobaudit ingest --quiet "$FIXTURES/bill/$dump.sacct.gz"
        bill '.user, .account, ((.core_hours, .gpu_hours, .billing_hours) * 3600 | round)' \
            --period 2026-12-26T09:00..10:00 | sort | diff wanted - >&2 || fail "with the $dump dump"
    done
}

test_a_job_across_the_end_of_a_year_is_split() {
    jobaudit ingest --quiet "$FIXTURES/bill/fiscal-year.sacct"
    expect_equal "$(bill '.core_hours, .gpu_hours, .cost' --period 2025-07..2026-06)" '79943.4667 40 '
    expect_equal "$(bill .core_hours --period 2026-07-01..2027-06-30)" 6152.5333
    expect_equal "$(bill .core_hours --period 2026-06-26)" $((512 * 24))
    expect_equal "$(bill .core_hours --period all --node c02)" $((512 * 168))
    expect_equal "$(bill .user --period all --user b)" ''
    expect_status 0 jobaudit query bill-by-month --format csv
    expect_equal "$(cut -d, -f1,5 out)" $'month,core_hours\n2026-06,79943.4667\n2026-07,6152.5333'
    expect_equal "$(TZ=Asia/Tokyo bill .core_hours --period 2026-07)" 10760.5333
    expect_status 2 jobaudit query bill --period 2026-07..2025-06
    expect_text err 2026-07..2025-06
}

test_a_job_that_is_no_longer_reported_is_billed_up_to_when_it_was_last_seen() {
    printf '%s\n' 'JobID|User|State|Submit|Start|End|Elapsed|AllocCPUS' \
        '1|ann|RUNNING|2026-03-01T00:00:00|2026-03-01T00:00:00|Unknown|05:00:00|2' \
        '2|ann|PENDING|2026-03-01T00:00:00|Unknown|Unknown|00:00:00|64' \
        '3|ann|CANCELLED|2026-03-01T00:00:00|None|2026-03-02T00:00:00|00:00:00|64' | jobaudit ingest --quiet -
    expect_equal "$(bill .core_hours --period 2026-03)" 10
}

test_prices_by_queue_gpu_type_cluster_and_billing_unit() {
    jobaudit ingest --quiet "$FIXTURES/bill/fiscal-year.sacct"
    prices 'core_hour_price = 0.01, gp* = 0.5' 'gpu_hour_price = 1, A100=2'
    expect_equal "$(bill .cost --period 2026-06-02)" $((80 / 2 + 40 * 2))
    expect_equal "$(bill .cost --period 2026-06-26)" 122.88
    prices 'core_hour_price = 9' '[cluster hpc]' 'core_hour_price = 0' 'gib_hour_price = 1'
    expect_equal "$(bill .cost --period 2026-06-02)" 640
    prices 'core_hour_price = 9' 'billing_hour_price = 0.1'
    expect_equal "$(bill .cost --period 2026-06-02)" 248
    prices '[cluster other]' 'core_hour_price = 9'
    expect_equal "$(bill .cost --period 2026-06-02)" ''
}

test_sums_are_shown_in_the_currency() {
    jobaudit ingest --quiet "$FIXTURES/bill/fiscal-year.sacct"
    local sums='SELECT money(1234.5 + 0.1) AS a, money(0.5) AS b, money(NULL) AS c'
    prices 'currency = €'
    expect_equal "$(jobaudit query "$sums" --format json | jq -c '.[0]')" '{"a":"€1,235","b":"€0.50","c":null}'
    prices 'currency = CHF'
    expect_equal "$(jobaudit query "$sums" --format json | jq -r '.[0].a')" '1,235 CHF'
}

test_a_bad_price_is_named() {
    jobaudit ingest --quiet "$FIXTURES/bill/fiscal-year.sacct"
    # shellcheck disable=SC2016 # a sum in dollars
    for price in 0,05 -1 '$0.05' 'gpu=free' '0.1 gpu=2' '1; gpu=2' 'gpu=' nan 1e99; do
        prices "core_hour_price = $price"
        expect_status 1 jobaudit query bill
        expect_text err "core_hour_price: \"$price\""
    done
}

test_several_gpu_types_pay_their_mean_and_a_table_keeps_the_cents() {
    printf '%s\n' 'JobID|User|State|Start|End|AllocTRES' \
        '1|ann|COMPLETED|2026-03-02T00:00:00|2026-03-02T10:00:00|cpu=4,gres/gpu=2,gres/gpu:a100=1,gres/gpu:v100=1' |
        jobaudit ingest --quiet -
    while IFS='|' read -r list cost; do
        prices 'core_hour_price = 0.02' "gpu_hour_price = $list"
        expect_equal "$(jobaudit query bill --period 2026-03 | awk 'NR == 2 { print $NF }')" "$cost"
    done <<END
0.50, a100=1.20, v100=0.80|20.80
0.50, a1*=1.20|17.80
a100=1.20|12.80
100.06|2,002.00
END
}
