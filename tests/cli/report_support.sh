# shellcheck shell=bash
# What the tests of `jobaudit report` share.
job_number=0

# add_jobs USER GROUP NAME CORES LOAD MONTH [COUNT]: loads jobs of 10 hours, one a day from the 1st.
# They end in $STATE, if that is set.
add_jobs() {
    local user=$1 group=$2 name=$3 cores=$4 load=$5 month=$6 count=${7:-28} i day
    {
        echo 'JobID|User|Group|JobName|Partition|State|Submit|Start|End|Elapsed|AllocCPUS|TotalCPU'
        for ((i = 0; i < count; i++)); do
            printf -v day '%s-%02d' "$month" $((i % 28 + 1))
            echo "$((++job_number))|$user|$group|$name|shared|${STATE:-COMPLETED}|${day}T01:00:00|${day}T02:00:00|${day}T12:00:00|10:00:00|$cores|$((load * 10)):00:00"
        done
    } >dump
    jobaudit ingest --quiet dump
}

# user01 oversubscribes, user02 does well, and user03, in another group, mines.
add_month() {
    add_jobs user01 physics solve 1 8 "$1"
    add_jobs user02 physics align 4 4 "$1"
    add_jobs user03 biology xmrig 2 2 "$1"
}

# words PAGE: its text on one line, with a space for each run of tags between words.
words() {
    sed -E '/<(style|script)>$/,/^<\/(style|script)>/d; s/<[^>]*>/ /g' "$1" | tr -s ' \n' ' ' |
        sed -E 's/ ([.,;])/\1/g'
}

# expect_words PAGE TEXT
expect_words() {
    [[ $(words "$1") == *"$2"* ]] || fail "no \"$2\" in $1:"$'\n'"$(words "$1")"
}

# expect_links_resolve FOLDER: each link and image of each page is a file or anchor inside FOLDER.
expect_links_resolve() {
    local top count=0 page link
    top=$(realpath "$1")
    while IFS=: read -r page link; do
        link=${link#*\"} link=${link%\"}
        case $link in
        data:*) continue ;;
        \#*) expect_text "$page" "id=\"${link#\#}\"" ;;
        ../*) [[ $(realpath -e "${page%/*}/${link%#*}") == "$top"/* ]] || fail "$page: bad link $link" ;;
        *) [[ -f ${page%/*}/$link ]] || fail "$page: broken link $link" ;;
        esac
        count=$((count + 1))
    done < <(grep -roE --include='*.html' '(href|src)="[^"]*"' "$1")
    ((count > 0)) || fail "no link in $1"
}

# fingerprint FOLDER: the names, inodes and contents of what a reader can see.
fingerprint() {
    find "$1" -name .jobaudit -prune -o -type f -printf '%i ' -exec cksum {} \; | sort
}
