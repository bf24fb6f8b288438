# awk -v kind=docker|journald|cloudwatch|syslog -f wrap.awk: make-log's stderr inside a wrapper.

function json(text) {
    gsub(/"/, "\\\"", text)
    gsub(/\t/, "\\t", text)
    return text
}

function end_event() {
    if (message != "")
        printf "%s{\"logStreamName\": \"db\", \"timestamp\": %.0f, \"message\": \"%s\", " \
               "\"ingestionTime\": %.0f, \"eventId\": \"%056d\"}",
               (sequence > 1 ? ",\n" : "{\"events\": [\n"), ms, message, ms + 900, sequence
}

!/^\t/ {
    end_event()
    message = ""
    iso = $1 "T" $2
    pid = substr($4, 2, length($4) - 2)
    ms = 1735689600000 + ++sequence * 20
    chunk = 0
}

{ chunk++ }

kind == "docker" { printf "{\"log\":\"%s\\n\",\"stream\":\"stderr\",\"time\":\"%s000000Z\"}\n", json($0), iso }

kind == "cloudwatch" { message = message (chunk > 1 ? "\\n" : "") json($0) }

kind == "journald" {
    printf "{\"__CURSOR\":\"s=1;i=%x\",\"__REALTIME_TIMESTAMP\":\"%.0f000\",\"PRIORITY\":\"6\"," \
           "\"_HOSTNAME\":\"db\",\"SYSLOG_IDENTIFIER\":\"postgres\",\"SYSLOG_PID\":\"%s\"," \
           "\"_PID\":\"%s\",\"MESSAGE\":\"[%d-%d] %s\"}\n", NR, ms, pid, pid, sequence, chunk, json($0)
}

kind == "syslog" {
    sub(/^\t/, "#011")
    printf "%s000+00:00 db postgres[%s]: [%d-%d] %s\n", iso, pid, sequence, chunk, $0
}

END {
    end_event()
    if (kind == "cloudwatch")
        print "\n]}"
}
