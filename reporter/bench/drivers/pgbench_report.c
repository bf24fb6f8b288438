#include "bench/drivers/pgbench_report.h"

#include <math.h>

#include "base/memory.h"

/* A line holds the latency; from 15 on the failures and perhaps the retries; then the command. */
static void add_command(const char *line, PgbenchReport *report)
{
    char *rest = NULL;
    double latency_ms = strtod(line, &rest);
    const char *command = rest + strspn(rest, " 0123456789");
    if (rest != line && command[0] != '\\' && !strstr(command, PGBENCH_OWN_WORD))
        report->sql_ms = (isnan(report->sql_ms) ? 0 : report->sql_ms) + latency_ms;
}

static void read_count(const char *line, Slice label, double *count)
{
    if (slice_starts_with(slice_of(line), label))
        *count = strtod(line + label.length, NULL);
}

bool pgbench_report_parse(Slice output, PgbenchReport *report)
{
    *report = (PgbenchReport){.transactions = NAN, .sql_ms = NAN};
    bool in_commands = false;
    for (Slice text; slice_split(&output, '\n', &text);) {
        char *line = xstrndup(text.data, text.length);
        if (in_commands)
            add_command(line, report);
        read_count(line, SLICE("number of transactions actually processed:"),
                   &report->transactions);
        read_count(line, SLICE("number of failed transactions:"), &report->failures);
        in_commands |= slice_starts_with(text, SLICE("statement latencies in milliseconds"));
        free(line);
    }
    return !isnan(report->transactions);
}
