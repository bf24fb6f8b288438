#include <errno.h>
#include <math.h>

#include "advise/findings.h"
#include "base/file.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/units.h"
#include "cli/console.h"
#include "cli/filter_options.h"
#include "cli/live_options.h"
#include "cli/output_options.h"
#include "report/check.h"

#define LEAST_LIVE_TIMEOUT_S 3 /* in less, no time would be left to read tables */
#define EXIT_S 0.5             /* of the timeout, for starting and ending the program */

static const Option options[] = {
    {.name = "format",
     .value = "FORMAT",
     .help = "how to print",
     .choices = "text|markdown|csv|json|prometheus"},
    {.name = "output",
     .value = "FILE",
     .help = "write to this file, replacing it in one step",
     .letter = 'o'},
    {.name = "max-age",
     .value = "SECONDS",
     .help = "older data is stale (default two hours, or five minutes after `watch` stops "
             "sampling); 0 takes any"},
    {.name = "ignore",
     .value = "ID[:KEY=PATTERN]",
     .help = "leave out such findings; KEY is table, role, application or database",
     .repeatable = true},
    {.name = "min-waste", .value = "SIZE", .help = "do not warn of less wasted space, such as 1GB"},
    {.name = "for",
     .value = "DURATION",
     .help = "warn only of what has lasted this long, such as 10min"},
    {.name = "policy", .value = "FILE", .help = "read those three from lines of NAME = VALUE"},
    {.name = "timeout",
     .value = "SECONDS",
     .help = "answer within this time, with unknown if need be (with --db, default 10, or "
             "--duration plus 5)"},
    {0},
};

static bool read_policy_file(const char *path, Policy *policy, Error *error)
{
    Buffer text = {0};
    bool ok = file_read(path, &text, error);
    if (ok && !(ok = policy_parse(policy, buffer_string(&text), error))) {
        error_context(error, "policy \"%s\"", path);
        error->usage = false;
    }
    buffer_free(&text);
    return ok;
}

/* The options add to the file's ignores, and replace its other values. */
static bool read_policy(const Args *args, Policy *policy, Error *error)
{
    static const char *const names[] = {"ignore", "min-waste", "for"};
    const char *value = args_get(args, "policy");
    if (value && !read_policy_file(value, policy, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t nth = 0; (value = args_nth(args, names[i], nth)); nth++)
            if (!policy_set(policy, names[i], value, error)) {
                error_context(error, "--%s", names[i]);
                return false;
            }
    return true;
}

static bool wants_prometheus(const Args *args)
{
    const char *format = args_get(args, "format");
    return format && strcmp(format, "prometheus") == 0;
}

static bool deliver(const Args *args, const Buffer *text, Error *error)
{
    const char *path = output_path(args);
    if (!output_spares_results(args, error))
        return false;
    if (path)
        return file_write(path, buffer_slice(text), error);
    if (fputs(buffer_string(text), stdout) >= 0 && fflush(stdout) == 0)
        return true;
    return FAIL(error, "could not write the output: %s", strerror(errno));
}

/* A monitoring system reads only the output, so that must say that there is no verdict. */
static ExitStatus fail(const Args *args, const Error *error)
{
    Buffer text = {0};
    TableStyle style = {0};
    output_style(args, 0, &style, &(Error){0});
    if (wants_prometheus(args))
        check_append_failed_metrics(args_get(args, "server"), &text);
    else
        check_append_failure(error, style, &text);
    deliver(args, &text, &(Error){0});
    buffer_free(&text);
    return STATUS_UNKNOWN;
}

typedef struct Overrun {
    const Args *args;
    double timeout_s;
} Overrun;

static int give_up(void *context, const char *activity)
{
    const Overrun *overrun = context;
    Error error = {0};
    error_set(&error, "no verdict within %s: avreport was still %s",
              unit_format(overrun->timeout_s, UNIT_SECONDS).text,
              activity ? activity : "reading the results file");
    error_hint(&error,
               "Allow more time with --timeout, or run `avreport watch` and check its file.");
    console_error(&error);
    return (int)fail(overrun->args, &error);
}

/* From a file, only waiting is limited unless --timeout is given: a large one just takes longer. */
static bool start_clock(Overrun *overrun, Haste *haste, Error *error)
{
    const Args *args = overrun->args;
    double duration_s = 0;
    if (!live_usual_timeout(args, &overrun->timeout_s, error) ||
        !args_real(args, "timeout", args_get(args, "db") ? LEAST_LIVE_TIMEOUT_S : 1, INT32_MAX,
                   &overrun->timeout_s, error) ||
        !args_real(args, "duration", 0, INFINITY, &duration_s, error))
        return false;
    if (duration_s >= overrun->timeout_s)
        return FAIL_USAGE(error, "--timeout must be longer than --duration");
    haste->deadline_s = timestamp_monotonic_s() + overrun->timeout_s - EXIT_S;
    if (args_get(args, "db") || args_get(args, "timeout"))
        haste->watchdog = watchdog_start(haste->deadline_s, give_up, overrun);
    return true;
}

static ExitStatus run(const Args *args, Error *error)
{
    static const ExitStatus statuses[] = {[CHECK_OK] = STATUS_DONE,
                                          [CHECK_WARNING] = STATUS_WARNING,
                                          [CHECK_CRITICAL] = STATUS_CRITICAL,
                                          [CHECK_UNKNOWN] = STATUS_UNKNOWN};
    TableStyle style;
    Scope scope;
    double max_age_s = -1;
    if (!output_style(args, 0, &style, error) || !filter_read(args, &scope, error) ||
        !args_real(args, "max-age", 0, INT32_MAX, &max_age_s, error))
        return STATUS_UNKNOWN;
    scope.present = true;
    scope.max_age_s = max_age_s < 0 ? NULL_VALUE : value_real(max_age_s);
    Store *store = NULL;
    Policy policy = {0};
    Overrun overrun = {args, 0};
    Haste haste = {0};
    Buffer text = {0};
    CheckStatus status = CHECK_UNKNOWN;
    bool ok = (!args_get(args, "run") ||
               FAIL_USAGE(error, "check is for servers; `avreport compare` judges a bench run")) &&
              start_clock(&overrun, &haste, error) && read_policy(args, &policy, error) &&
              live_open_in_haste(args, &scope, &haste, &store, error);
    watchdog_note(haste.watchdog, "judging");
    ok = ok &&
         findings_apply_policy(store, &policy,
                               haste.is_without_file ? NULL : args_results_path(args), error) &&
         check_status(store, &status, error) &&
         (wants_prometheus(args) ? check_append_metrics(store, &text, error)
                                 : check_append_verdict(store, style, &text, error));
    watchdog_stop(haste.watchdog);
    ok = ok && deliver(args, &text, error);
    store_close(store);
    policy_free(&policy);
    buffer_free(&text);
    /* A step may have got past an error, such as a locked file. main would take it for ours. */
    if (ok)
        *error = (Error){0};
    return ok ? statuses[status] : STATUS_UNKNOWN;
}

const Command check_command = {
    .name = "check",
    .summary = "give a verdict on vacuum, as a monitoring plugin does",
    .description =
        "Prints a one-line verdict, then the findings. With --db it samples that server for five "
        "seconds, which needs only the role pg_monitor. Otherwise it judges the last day of the "
        "results file. Trouble that is over is listed, but does not count.\n"
        "It exits with 0 for ok, 1 for warning, 2 for critical and 3 for unknown. That includes no "
        "connection, stale data, wrong usage and running out of time.",
    .examples = {"avreport check --db mydb", "avreport check --server 'prod*'",
                 "avreport check --ignore horizon-held:application=pg_dump --for 10min",
                 "avreport check --format prometheus -o avreport.prom"},
    .options = {options, live_options, filter_options, zone_options},
    .run = run,
    .fail = fail,
};
