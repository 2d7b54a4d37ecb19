# Turns report files into the C descriptions of their tables.
#
# A file starts with a comment: its question, then a line for each column as "name TYPE description".
# A column named ts or *_ts is a time, which the clocks shift.

function quoted(text,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c == "\\" || c == "\"" || c == "?" ? "\\" : "") c
    }
    return "\"" out "\""
}

function finish() {
    if (!count) {
        print "sql/" name ".sql describes no columns" >"/dev/stderr"
        exit 1
    }
    print "static const struct column " name "_columns[] = {\n" columns "};"
    print "static const struct table " name "_report = REPORT(" name ", " quoted(question) ",\n" sql ");"
    all = all "&" name "_report, "
}

FNR == 1 {
    if (name)
        finish()
    name = FILENAME
    sub(/.*\//, "", name)
    sub(/\.sql$/, "", name)
    question = columns = sql = ""
    count = 0
    in_header = 1
}

{ sub(/\r$/, "") }

!/^--/ { in_header = 0 }

in_header && $3 ~ /^(INTEGER|TEXT|REAL)$/ {
    description = $0
    sub(/^-- +[^ ]+ +[A-Z]+ */, "", description)
    type = $3 == "INTEGER" && $2 ~ /(^|_)ts$/ ? "TIME" : $3
    spread = $2 ~ /(id|name)$/ ? "NARROW" : "MEDIUM"
    columns = columns "    RESULT_" type "(" count++ ", " quoted($2) ", " quoted(description) ", SPREAD_" spread "),\n"
}

in_header && !count && NF > 1 { question = question (question ? " " : "") substr($0, 4) }

!in_header { sql = sql "    " quoted($0) " \"\\n\"\n" }

END {
    finish()
    print "const struct table *const all_reports[] = {" all "NULL};"
}
