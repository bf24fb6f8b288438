# awk -v seed=N -v kind=KIND -f busy_log.awk LOG | sort -s -n -k1,1 | cut -f2-
# Buries a stderr log in routine messages and wraps it. KIND is bare, docker, cloudwatch, journald,
# syslog, cri or compose; a seed gives all of them the same messages. Where the wrapper tells writers
# apart, a message's lines lie among another writer's, and where it numbers them, out of order.

function below(n) {
    seed = seed * 16807 % 2147483647
    return seed % n
}

function json(text,    out) {
    for (out = ""; match(text, /["\\]/); text = substr(text, RSTART + 1))
        out = out substr(text, 1, RSTART - 1) "\\" substr(text, RSTART, 1)
    out = out text
    gsub(/\t/, "\\t", out)
    gsub(/\n/, "\\n", out)
    return out
}

function wrap(text, pid, other, chunk) {
    if (kind == "docker")
        return "{\"log\":\"" json(text) "\\n\",\"stream\":\"" (other ? "stdout" : "stderr") "\"}"
    if (kind == "journald")
        return sprintf("{\"__CURSOR\":\"%d.%d\",\"__REALTIME_TIMESTAMP\":\"1767225600%06d\"," \
                       "\"SYSLOG_PID\":\"%d\",\"MESSAGE\":\"[%d-%d] ", messages, chunk, messages,
                       pid, sequence[pid], chunk) json(text) "\"}"
    if (kind == "syslog") {
        sub(/^\t/, "#011", text)
        return "2026-01-01T00:00:00+00:00 db postgres[" pid "]: [" sequence[pid] "-" chunk "] " text
    }
    if (kind == "cri")
        return "2026-01-01T00:00:00Z " (other ? "stdout" : "stderr") " F " text
    return kind == "compose" ? (other ? "db-2 | " : "db-1 | ") text : text
}

# Its lines are spread over the places of so many of the next messages.
function put(message, pid, other, spread,    count, lines, i, place, drawn) {
    messages++
    sequence[pid]++
    count = split(message, lines, "\n")
    for (i = 1; i <= count; i++) {
        drawn = below(spread + 1)
        place = kind ~ /syslog|journald/ ? drawn : \
                kind ~ /bare|cloudwatch/ || message ~ /\n[^\t]/ ? 0 : int(spread * (i - 1) / count)
        if (kind != "cloudwatch")
            print messages + place "\t" wrap(lines[i], pid, other, i)
    }
    if (kind == "cloudwatch")
        print messages "\t{\"message\":\"" json(message) "\",\"ingestionTime\":1}"
}

function traffic(count, other,    pid, start, text, form) {
    for (; count > 0; count--) {
        pid = 900001 + below(3)
        start = time " [" pid "] "
        form = below(12)
        text = form == 0 ? "statement: SELECT $$" quoted : \
               form == 1 ? "statement: SELECT $$\n\tbuffer usage: 7 hits, 7 misses, 7 dirtied" : \
               form == 2 ? "execute p: SELECT $1\n" start "DETAIL:  parameters: $1 = '{\"log\":\"}'" : \
               form == 3 ? "statement: SELECT '\\', 'LOG:  received SIGHUP, reloading configuration files'" : \
               "duration: " below(900) ".5 ms"
        put(start "LOG:  " text, pid, other, 0)
    }
}

function end_message(    others) {
    if (message == "")
        return
    if (message ~ /\n\t/) {
        quoted = "\n" message
        gsub(/\n/, "\n\t", quoted)
    }
    others = below(2) * below(9)
    put(message, pid, 0, others)
    traffic(others, 1)
    traffic(below(2) * below(9), 0)
}

/^[^\t]*:  / && !/^[^\t]*(DETAIL|CONTEXT|STATEMENT|HINT|ПОДРОБНОСТИ|КОНТЕКСТ|ОПЕРАТОР|ПОДСКАЗКА):  / {
    end_message()
    time = $1 " " $2 " " $3
    pid = substr($4, 2) + 0
    message = $0
    # Nothing is skipped until the format has been told from the log's start.
    if (NR == 1)
        traffic(lead, 0)
    next
}

{ message = message "\n" $0 }

END { end_message() }
