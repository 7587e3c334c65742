# shellcheck shell=bash
# Who gets mail, and when: previews, the ledger, the hold, notices and `run`.
# shellcheck source=tests/cli/mail_site.sh
source "$ROOT/tests/cli/mail_site.sh"

send_march() {
    jobaudit mail --period 2024-03 --send "$@"
}

test_nothing_leaves_without_send() {
    load_march
    configure 'send_from_run = yes'
    expect_status 0 jobaudit mail --period 2024-03
    expect_text out 'Nothing was sent'
    expect_files jobaudit-mail user-user01.eml user-user02.eml
    expect_sent
    expect_sql 'SELECT count(*) FROM mailings' 0
}

test_a_rerun_mails_nobody_twice() {
    load_march
    configure 'cooldown_days = 0'
    expect_status 0 send_march
    expect_sent user01@example.org user02@example.org
    expect_equal "$(paste -sd ' ' outbox/arguments)" '-i -f support@example.org user02@example.org'
    expect_status 0 send_march
    expect_text out '2 sent before'
    expect_sent
}

test_runs_at_once_mail_nobody_twice() {
    load_march
    configure
    for _ in 1 2 3 4; do send_march --quiet & done
    wait
    sort -o outbox/recipients outbox/recipients
    expect_sent user01@example.org user02@example.org
}

test_a_message_that_may_have_left_is_not_repeated() {
    load_march
    # shellcheck disable=SC2016 # for the script
    printf '#!/bin/sh\nkill -KILL $PPID\n' >crash && chmod +x crash
    configure "sendmail = $PWD/crash"
    expect_status 137 send_march 2>/dev/null
    configure
    expect_status 0 send_march
    expect_text out '1 perhaps sent before'
    expect_sent user02@example.org
}

test_msmtp_delivers_and_only_the_refused_message_is_retried() {
    load_march
    mkdir inbox && touch inbox/refuse-user01@example.org
    read -r port < <(exec smtp-sink inbox)
    # shellcheck disable=SC2064 # the server's id is wanted now
    trap "kill $!" EXIT
    configure "sendmail = msmtp --host=127.0.0.1 --port=$port --timeout=20"
    expect_status 1 send_march
    expect_text err 'cannot send to user01@example.org'
    expect_sql 'SELECT name, state FROM mailings ORDER BY 1' $'user01|failed\nuser02|sent'
    rm inbox/refuse-*
    expect_status 0 send_march
    expect_equal "$(cat inbox/envelopes)" \
        "$(printf 'MAIL FROM:<support@example.org> RCPT TO:<user0%d@example.org>\n' 2 1)"
    open_mail inbox/2.eml
    expect_text text 'Hello user01,'
    mail-part inbox/2.eml image/png >plot
    expect_equal "$(head -c 4 plot | tail -c 3)" PNG
}

test_reviewed_sends_exactly_what_was_left() {
    load_march
    configure
    jobaudit mail --period 2024-03 --out previews --quiet
    rm previews/user-user02.eml
    sed -i 's/^Subject: .*/Subject: As we discussed/' previews/user-user01.eml
    echo 'not a message' >previews/notes.txt
    expect_status 0 jobaudit mail --send --reviewed previews
    expect_sent user01@example.org
    cmp previews/user-user01.eml outbox/user01@example.org.eml
    expect_status 0 jobaudit mail --send --reviewed previews
    expect_sent
}

test_a_preview_saved_by_a_windows_editor_is_sent() {
    load_march
    configure
    jobaudit mail --period 2024-03 --user user01 --out previews --quiet
    cp previews/user-user01.eml clean.eml
    sed -i -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' previews/user-user01.eml
    expect_status 0 jobaudit mail --send --reviewed previews
    cmp clean.eml outbox/user01@example.org.eml
}

test_reviewed_refuses_a_folder_with_a_bad_file_and_sends_nothing() {
    load_march
    jobaudit mail --period 2024-03 --out previews --quiet
    configure
    expect_status 1 jobaudit mail --send --reviewed previews
    expect_text err 'without [mail] domain or from'
    jobaudit mail --period 2024-03 --out previews --quiet
    expect_status 1 jobaudit mail --send --reviewed previews --period 2024-04
    expect_text err 'another period'
    sed -i 's/^To: .*/To: -oops@example.org/' previews/user-user02.eml
    expect_status 1 jobaudit mail --send --reviewed previews
    expect_text err 'user-user02.eml: its recipients'
    : >previews/user-user02.eml
    expect_status 1 jobaudit mail --send --reviewed previews
    expect_text err 'not a preview'
    expect_status 2 jobaudit mail --reviewed previews
    expect_sent
}

test_new_previews_replace_old_ones_and_nothing_else() {
    load_march
    configure
    jobaudit mail --period 2024-03 --out previews --quiet
    printf 'Subject: mine\n\nHello\n' >previews/mine.eml
    jobaudit mail --period 2024-03 --out previews --quiet --user user02
    expect_files previews mine.eml user-user02.eml
}

test_a_trial_is_redirected_and_leaves_no_record() {
    load_march
    configure
    jobaudit mail --period 2024-03 --out previews --quiet
    cp jobaudit.db before.db
    expect_status 0 send_march --to me@example.org
    expect_status 0 jobaudit mail --send --reviewed previews --to me@example.org
    expect_sent me@example.org me@example.org me@example.org me@example.org
    open_mail outbox/me@example.org.eml
    expect_no_text headers user02@example.org
    cmp jobaudit.db before.db
    expect_status 2 send_march --to 'me@example.org,you@example.org'
}

test_the_cool_down_spaces_digests() {
    load_march
    daily user01 chem solve 2024-04-01 30 8 | load
    configure
    send_march --quiet --user user01
    expect_sent user01@example.org
    change_database 'UPDATE mailings SET attempt_time = attempt_time - 13 * 86400'
    expect_status 0 jobaudit mail --send --period 2024-04
    expect_text out '1 cooling down'
    expect_sent
    change_database 'UPDATE mailings SET attempt_time = attempt_time - 2 * 86400'
    jobaudit mail --send --period 2024-04 --quiet
    expect_sent user01@example.org
}

test_the_cap_sends_the_worst_first_and_the_rest_next_time() {
    load_march
    configure 'max_messages = 1'
    expect_status 0 send_march
    expect_text err 'max_messages'
    expect_sent user01@example.org
    expect_status 0 send_march
    expect_sent user02@example.org
}

test_opt_outs_by_name_group_or_address() {
    load_march
    echo 'group:chem pi@example.org' >map
    configure 'address_map = map'
    jobaudit mail --period 2024-03 --out previews --quiet
    configure 'address_map = map' 'opt_out = user01, group:chem, User02@example.org'
    expect_status 0 send_march
    expect_text out '3 opted out'
    expect_status 0 jobaudit mail --send --reviewed previews
    expect_sent
}

test_ack_silences_a_rule_until_its_date() {
    load_march
    configure 'admins = ops'
    jobaudit ack user01 cpu-oversubscribed --until "$(date -ud tomorrow +%F)" --quiet
    jobaudit ack user02 short-jobs --until "$(date -ud tomorrow +%F)" --quiet
    send_march --quiet
    expect_sent ops@example.org user02@example.org
    open_mail outbox/ops@example.org.eml
    expect_no_text text user01
    expect_status 0 jobaudit ack user01 cpu-oversubscribed --until 2024-01-01
    expect_text out 'no longer acknowledged'
    send_march --quiet
    expect_sent user01@example.org
}

test_ack_checks_its_arguments() {
    load_march
    expect_status 2 jobaudit ack user01 cpu-oversubscribed
    expect_status 2 jobaudit ack user01 cpu-oversubscribed --until 2030-02-30
    expect_status 2 jobaudit ack user01 cpu-oversubscibed --until 2030-01-01
    expect_sql 'SELECT count(*) FROM acknowledgements' 0
    expect_status 0 jobaudit ack usr01 cpu-oversubscribed --until 2030-01-01
    expect_text err 'is the name right?'
}

test_mail_is_held_while_days_are_missing() {
    { daily user01 chem solve 2024-03-01 10 8 && daily user01 chem solve 2024-03-21 11 8; } | load
    configure
    expect_status 0 jobaudit mail --period 2024-03 --out previews
    expect_text err 'sending would be held'
    expect_status 1 send_march
    expect_text err '10 days, the first on 2024-03-11'
    expect_text err '--ignore-gaps'
    expect_status 1 jobaudit mail --send --reviewed previews
    expect_sent
    expect_status 0 send_march --ignore-gaps
    expect_sent user01@example.org
}

test_sending_needs_a_complete_configuration() {
    load_march
    while IFS='|' read -r line message; do
        configure "$line"
        expect_status 1 send_march
        expect_text err "$message"
    done <<END
from =|set "from"
from = a@example.org, b@example.org|is not one sender
domain =|set "domain" or "address_map"
domain = example org|is not a domain
sendmail = $PWD/absent|there is no program
sendmail =|[mail] sendmail: it names no program
admins = Ops <ops@example.org>|is not a plain address
notice_rules = cpu-over|[mail] notice_rules
END
    expect_sent
}

test_a_notice_follows_next_day_and_then_cools_down() {
    load_march
    configure 'notice_rules = cpu-oversubscribed'
    jobaudit mail --notices --period 2024-03-10 --send --quiet
    expect_sent user01@example.org
    open_mail outbox/user01@example.org.eml
    expect_text headers 'jobs of 2024-03-10'
    jobaudit mail --notices --period 2024-03-10 --send --quiet
    jobaudit mail --notices --period 2024-03-11 --send --quiet
    expect_sent
    send_march --quiet
    expect_sent user01@example.org user02@example.org
    configure 'notice_rules = short-jobs' 'cooldown_days = 0'
    jobaudit mail --notices --period 2024-03-12 --send --quiet
    expect_sent
}

test_run_sends_what_is_due_once_it_is_switched_on() {
    daily user01 chem solve '70 days ago 00:00' 70 8 | load
    echo 'group:chem pi@example.org' >map
    local lines=('admins = ops' 'address_map = map' 'notice_rules = cpu-oversubscribed')
    configure "${lines[@]}"
    expect_status 0 jobaudit run
    expect_sent
    configure "${lines[@]}" 'send_from_run = yes'
    expect_status 0 jobaudit run
    expect_equal "$(cat out err)" ''
    expect_sent ops@example.org user01@example.org user01@example.org pi@example.org
    expect_sql 'SELECT kind FROM mailings ORDER BY id' $'admins\nnotice\nuser\ngroup'
    expect_status 0 jobaudit run
    expect_sent
}

test_run_tells_the_admins_but_holds_the_digests_while_days_are_missing() {
    daily user01 chem solve "$(date -u +%Y-%m-01) -10 days" "$((9 + $(date -u +%-d)))" 8 | load
    configure 'admins = ops' 'send_from_run = yes'
    expect_status 0 jobaudit run
    expect_text err 'is held'
    expect_sent ops@example.org
}

test_prune_forgets_old_findings_but_not_who_was_mailed() {
    load_march
    configure
    jobaudit analyze --period 2024-03 --quiet
    send_march --quiet
    jobaudit ack user01 short-jobs --until 2024-03-01 --quiet
    jobaudit ack user02 short-jobs --until 2024-09-01 --quiet
    jobaudit prune --before 2024-06-01 --quiet
    expect_sql 'SELECT name FROM mailings ORDER BY 1' $'user01\nuser02'
    expect_sql 'SELECT user FROM acknowledgements' user02
    expect_sql 'SELECT 1 FROM findings UNION SELECT 1 FROM past_totals UNION SELECT 1 FROM past_periods' ''
}
