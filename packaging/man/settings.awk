# Usage: awk -f settings.awk SETTINGS.txt... RULE.sql... PAGE.in
# Fills @KEYS@ and @RULES@ from the files that declare them, so that the page cannot drift.

function roff(text) {
    gsub(/-/, "\\-", text)
    return "\\&" text "\n"
}

function item(key, kind, value) {
    gsub(/,/, ", ", value)
    return ".TP\n" roff("\\fB" key "\\fR" kind (value == "" || value == "-" ? "" : " = " value))
}

function after(count,    text) {
    text = $0
    while (count-- > 0) sub(/^[^ ]+ */, "", text)
    return text
}

FILENAME ~ /\.txt$/ && /^#/ { comment = after(1) }
FILENAME ~ /\.txt$/ && /^[a-z]/ { keys[$1] = keys[$1] item($2, " (" $3 ")", after(3)) roff(comment) }

FILENAME ~ /\.sql$/ && $2 == "title:" {
    name = FILENAME
    gsub(/^.*\/|\.sql$/, "", name)
    rules = rules ".SS " roff(name) roff(after(2) ".")
}
FILENAME ~ /\.sql$/ && in_setting && /^--   / { rules = rules roff(after(1)); next }
FILENAME ~ /\.sql$/ { in_setting = $2 == "setting:" }
in_setting { rules = rules item($3, "", $4) (NF > 4 ? roff(after(4)) : "") }

FILENAME !~ /\.in$/ { next }
$0 == "@KEYS@" {
    printf ".SH [site]\n%s.SH [cluster NAME]\n%s", keys["site"], keys["cluster"]
    printf ".SH [source NAME]\n%s.SH [mail]\n%s", keys["source"], keys["mail"]
    next
}
$0 == "@RULES@" { printf "%s", rules; next }
{ print }
