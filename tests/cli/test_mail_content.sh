# shellcheck shell=bash
# What messages say, where they are addressed, and that users' text stays text in them.
# shellcheck source=tests/cli/mail_site.sh
source "$ROOT/tests/cli/mail_site.sh"

preview_march() {
    jobaudit mail --period 2024-03 --out previews "$@"
}

test_a_digest_has_text_html_and_an_inline_plot() {
    load_march
    configure 'report_url = https://hpc.example.org/report/'
    preview_march --quiet
    expect_equal "$(mail-part previews/user-user01.eml outline | paste -sd ' ')" \
        'multipart/alternative text/plain multipart/related text/html image/png plot1@jobaudit'
    open_mail previews/user-user01.eml
    expect_text headers 'Subject: Your cluster jobs in March 2024: 1 suggestion'
    expect_text headers 'To: user01@example.org'
    expect_text headers 'Auto-Submitted: auto-generated'
    expect_text html 'src="cid:plot1@jobaudit"'
    for part in text html; do
        expect_text $part '868 core-hours'
        expect_text $part '#SBATCH --cpus-per-task=8'
        expect_text $part 'https://hpc.example.org/report/users/user01/index.html'
        expect_no_text $part user02
        expect_text $part 'What you gain: '
        expect_text $part 'To check one: '
        grep -qE 'Job [0-9]+, 2024-03-[0-9]+: asked for 1 core, used 8' $part
    done
    # The lines for the script and the command for a queued job must not share a box.
    expect_equal "$(tr '\n' ' ' <html | grep -oP '<pre.*?>\K.*?(?=</pre>)' | cut -d ' ' -f 1 | xargs)" \
        '#SBATCH scontrol'
}

test_without_gnuplot_the_message_has_no_plot() {
    load_march
    configure
    expect_status 0 env PATH=/nonexistent "$(command -v jobaudit)" mail --period 2024-03
    expect_text err gnuplot
    open_mail jobaudit-mail/user-user01.eml
    expect_no_text html '<img'
}

test_a_pi_sees_the_group_and_the_admins_see_everyone() {
    load_march
    daily user04 bio dock 2024-03-01 31 8 | load
    echo 'group:chem pi@example.org' >map
    configure 'address_map = map' 'admins = ops, oncall@example.net'
    expect_status 0 preview_march
    expect_text out '1 without a PI'
    open_mail previews/group-chem.eml
    expect_text headers 'To: pi@example.org'
    for part in text html; do
        expect_text $part user01
        expect_text $part user02
        expect_no_text $part user04
        expect_no_text $part 'your jobs'
        expect_text $part 'Their 31 jobs'
    done
    open_mail previews/admins.eml
    expect_text headers 'To: ops@example.org, oncall@example.net'
    expect_text headers ': 3 warnings'
    expect_text text 'no earlier period to compare with'
    expect_no_text text ', new'
    expect_text text user04
}

test_a_pi_hears_only_of_the_work_under_that_group() {
    {
        daily user01 chem solve 2024-03-01 31 8
        daily user01 bio dock 2024-03-01 31 4
    } | load
    printf 'group:%s pi@example.org\n' chem bio >map
    configure 'address_map = map'
    preview_march --quiet
    open_mail previews/group-bio.eml
    expect_text text '372 core-hours'
    expect_no_text text solve
    expect_no_text text 1,240
    open_mail previews/group-chem.eml
    expect_text text '868 core-hours'
    expect_no_text text dock
    open_mail previews/user-user01.eml
    expect_text headers '1 suggestion'
    expect_text text 'come to 1,240 excess core-hours'
}

test_a_pi_with_no_warning_gets_a_statement_if_the_site_says_so() {
    load_march
    echo 'group:bio pi@example.org' >map
    configure 'address_map = map'
    preview_march --quiet
    [[ ! -e previews/group-bio.eml ]]
    configure 'address_map = map' 'statements = yes'
    preview_march --quiet
    open_mail previews/group-bio.eml
    expect_text text 'ran 31 jobs in March 2024, for 124 core-hours'
    expect_text text 'Nothing that we could check gave a warning'
    jobaudit report --quiet --period 2024-03 --out web
    expect_text text "$(grep -Eo '[1-9][0-9]* of the [0-9]+ checks' web/groups/bio/index.html || echo no count)"
    expect_text text "$(grep -Eo '[0-9]+ of the rest lacked evidence' web/groups/bio/index.html || echo no count)"
    expect_text text 'in the period in which it ended'
    expect_text html 'in the period in which it ended'
}

test_prices_put_money_on_use_and_on_findings() {
    load_march
    echo 'group:chem pi@example.org' >map
    configure 'address_map = map' '[site]' 'currency = EUR' 'core_hour_price = 0.5'
    preview_march --quiet
    open_mail previews/user-user01.eml
    expect_text text '124 core-hours (62.00 EUR)'
    expect_text text 'that is 434 EUR'
    open_mail previews/group-chem.eml
    expect_text text '248 core-hours (124 EUR)'
    expect_text text 'Cost: 434 EUR'
    expect_text html '<td>62.00 EUR</td>'
}

test_a_user_is_greeted_by_the_name_in_the_account() {
    IFS=: read -r login name < <(getent passwd | awk -F '[:,]' '$5 != "" && $5 != $1 { print $1 ":" $5; exit }')
    daily "$login" chem solve 2024-03-01 31 8 | load
    configure
    preview_march --quiet
    open_mail previews/user-*.eml
    expect_text text "Hello $name,"
}

test_what_a_digest_leaves_out_is_named_and_only_admins_get_a_command() {
    for user in user{10..31}; do daily "$user" chem solve 2024-03-01 31 8; done | load
    echo 'group:chem pi@example.org' >map
    configure 'address_map = map' 'admins = ops'
    preview_march --quiet
    open_mail previews/group-chem.eml
    for part in text html; do
        expect_text $part 'Not shown in full: 12 more. Reply'
        expect_equal "$(grep -c 'user[0-9]*: Jobs use more' $part)" 22
        expect_no_text $part 'jobaudit analyze'
    done
    open_mail previews/admins.eml
    expect_status 0 sh -c "$(grep -o 'jobaudit analyze.*' text)"
    expect_equal "$(grep -c '^warning' out)" 22
}

test_a_fix_is_not_judged_by_days_that_came_before_the_digest() {
    { daily user01 chem solve 2024-03-01 31 8 && daily user01 chem solve 2024-04-01 25 1; } | load
    configure
    jobaudit mail --period 2024-03 --send --quiet
    expect_equal "$(jobaudit query mail-effect --format json | jq -r '.[].outcome')" 'too early'
}

test_the_next_digest_tells_the_change_and_thanks_for_a_fix() {
    load_march
    daily user04 bio dock 2024-03-01 31 8 | load
    {
        daily user01 chem solve 2024-04-01 30 6
        daily user02 chem align 2024-04-01 30 1 4
        daily user04 bio dock 2024-04-01 1 1
    } | load
    configure 'cooldown_days = 0'
    jobaudit mail --period 2024-03 --send --quiet
    expect_sent user01@example.org user04@example.org user02@example.org
    jobaudit mail --period 2024-04 --send --quiet
    expect_sent user01@example.org user02@example.org
    open_mail outbox/user01@example.org.eml
    expect_text text 'from 2024-03-01 to 2024-03-31 too: 868 excess core-hours then, 600 now.'
    expect_no_text text 'Thank you'
    open_mail outbox/user02@example.org.eml
    expect_text headers 'April 2024: thank you'
    expect_text text 'down from 372 excess core-hours to 0'
    expect_text html 'Thank you'

    jobaudit query mail-effect --period 2024-04 --format json >effect
    expect_equal "$(jq -r '.[] | [.user, .outcome, .harm_before, .harm_after] | @csv' effect)" \
        '"user01","too early",600,600
"user01","not improved",868,600
"user02","improved",372,0
"user04","inactive",868,0'
}

test_suspected_mining_reaches_the_admins_alone() {
    { daily user01 chem xmrig 2024-03-01 31 1 && daily user02 chem align 2024-03-01 31 4; } | load
    daily user02 chem xmrig 2024-03-01 31 1 | load
    echo 'group:chem pi@example.org' >map
    configure 'address_map = map' 'admins = ops' 'notice_rules = suspected-mining'
    preview_march --quiet
    expect_files previews admins.eml group-chem.eml user-user02.eml
    open_mail previews/admins.eml
    expect_text text suspected-mining
    for message in previews/{group,user}-*; do
        open_mail "$message"
        if grep -iE 'xmrig|mining|miner' headers text html; then fail "in $message"; fi
    done
    preview_march --notices --quiet
    expect_files previews
}

test_a_site_overrides_templates() {
    load_march
    mkdir -p templates/mail
    printf '\xef\xbb\xbfAsk at desk 4, {{name}}.\r\n' >templates/mail/closing.txt
    configure '[site]' 'templates = templates'
    preview_march --quiet
    open_mail previews/user-user01.eml
    expect_text text 'Ask at desk 4, user01.'
    expect_text html 'Ask at desk 4, user01.'
    printf '\xef\xbb\xbfsubject: Für {{name}}\r\n\r\nGrüße\r\n' >templates/mail/user.txt
    preview_march --quiet
    open_mail previews/user-user01.eml
    expect_text headers 'Subject: Für user01'
    expect_equal "$(cat text)" 'Grüße'
}

test_a_broken_template_stops_everything_before_it_is_sent() {
    load_march
    mkdir -p templates/mail
    configure 'admins = ops' '[site]' 'templates = templates'
    echo 'Dear {{name}}' >templates/mail/user.txt
    expect_status 1 jobaudit mail --period 2024-03 --send
    expect_text err 'must begin with a line "Subject: ..."'
    printf 'Subject: Jobs\n\nDear {{nmae}}\n' >templates/mail/user.txt
    expect_status 1 jobaudit mail --period 2024-03 --send
    expect_text err 'user.txt:3'
    expect_sent
}

test_a_map_alone_leaves_other_users_without_mail() {
    load_march
    echo 'user02 two@example.net' >map
    configure 'domain =' 'address_map = map'
    expect_status 0 jobaudit mail --period 2024-03 --send
    expect_text err 'no safe address for the user "user01"'
    expect_sent two@example.net
}

# shellcheck disable=SC2016 # nothing here is to be expanded
hostile_names=('<script>alert(1)</script>' '=1+1' '../x' '`touch pwned`' '$(touch pwned)' '%s%n'
    $'a\nBcc: spy@example.net' $'a\r\n\r\ntouch pwned' $'\e[2J' $'\xff\xfe' '-oQ/tmp' '|touch pwned'
    'x@example.net' 'a,b' '{{name}}' "'; system('touch pwned'); '" '=?utf-8?q?=0ABcc=3A_spy?='
    "$(printf 'long%.0s' {1..400})")

# Gives user N, or that user's group or jobs, the Nth hostile name.
load_with_hostile() {
    local i sql=''
    for i in "${!hostile_names[@]}"; do daily "user$i" "group$i" solve 2024-03-01 31 8; done | load
    for i in "${!hostile_names[@]}"; do
        local name
        name="CAST(x'$(printf %s "${hostile_names[i]}" | od -An -v -tx1 | tr -d ' \n')' AS TEXT)"
        case $1 in
        users) sql+="UPDATE workloads SET user = $name WHERE user = 'user$i';" ;;
        jobs) sql+="UPDATE workloads SET stem = $name WHERE user = 'user$i';" ;;
        groups) sql+="UPDATE contexts SET group_name = $name WHERE group_name = 'group$i';" ;;
        esac
    done
    change_database "$sql"
}

expect_harmless() {
    local message
    for message; do
        open_mail "$message"
        expect_equal "$(cut -d: -f1 headers | grep -v '^X-Jobaudit-' | LC_ALL=C sort | paste -sd ' ')" \
            'Auto-Submitted Date From MIME-Version Message-Id Subject To'
        expect_no_text html '<script'
        if LC_ALL=C grep -aP '[^\t -~]|.{999}' "$message"; then fail "$message is not 7-bit mail"; fi
        if LC_ALL=C grep -aP '[\x00-\x08\x0b-\x1f\xfe\xff]|^(Bcc|touch)' headers text html; then
            fail "raw text in $message"
        fi
    done
    [[ ! -e pwned ]] || fail 'a name was run'
}

test_hostile_user_names_give_no_address_and_stay_text() {
    load_with_hostile users
    echo 'group:group6 pi@example.org' >map
    configure 'admins = ops' 'address_map = map'
    expect_status 0 jobaudit mail --period 2024-03 --send
    expect_text out "${#hostile_names[@]} without an address"
    expect_no_text out $'\e'
    expect_no_text err $'\e'
    expect_sent ops@example.org pi@example.org
    expect_harmless outbox/*.eml
    open_mail outbox/ops@example.org.eml
    expect_text html '&lt;script&gt;'
    expect_text text 'a\nBcc: spy@example.net'
}

# Maps the hostile names that a map can hold, and sends their previews.
send_to_hostile() {
    local kind=$1 prefix=$2 name
    for name in "${hostile_names[@]}"; do
        [[ $name == *[[:space:],\;=]* ]] || echo "$prefix$name mapped@example.org"
    done >map
    configure 'address_map = map' 'report_url = https://hpc.example.org/'
    mkdir deep
    jobaudit mail --period 2024-03 --out deep/previews --quiet 2>err
    expect_equal "$(find deep -type f -name "$kind-*" -printf '%h\n' | uniq -c | xargs)" \
        "$(wc -l <map) deep/previews"
    expect_equal "$(find deep -type f -printf '%f\n' | grep -v '^[A-Za-z0-9%._-]*$' || true)" ''
    expect_harmless deep/previews/"$kind"-*
    jobaudit mail --send --reviewed deep/previews --quiet
    expect_equal "$(grep -c '^mapped@example.org$' outbox/recipients)" "$(wc -l <map)"
    rm outbox/recipients
    # The ledger got the names back from the previews, byte for byte.
    jobaudit mail --period 2024-03 --send --quiet 2>err
    expect_sent
}

test_hostile_user_names_are_harmless_in_file_names_and_the_ledger() {
    load_with_hostile users
    send_to_hostile user ''
}

test_hostile_group_names_are_harmless_in_subjects_and_file_names() {
    load_with_hostile groups
    send_to_hostile group group:
}

test_hostile_job_names_are_harmless_in_bodies_and_lines_to_paste() {
    load_with_hostile jobs
    configure
    preview_march --quiet
    expect_harmless previews/*
    for message in previews/*; do
        mail-part "$message" text/html | sed -n '/<pre/,/<\/pre>/p' | cksum
    done | uniq -c >fixes
    expect_equal "$(awk '{ print $1, ($3 > 100) }' fixes)" "${#hostile_names[@]} 1"
    open_mail previews/user-user0.eml
    expect_text html '&lt;script&gt;'
}
