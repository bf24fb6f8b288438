#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/suggest.h"
#include "base/typed_quantity.h"
#include "chart/chart.h"
#include "cli/console.h"
#include "cli/filter_options.h"
#include "cli/live_options.h"
#include "cli/output_options.h"
#include "cli/rehearse.h"
#include "cli/scenario_options.h"
#include "cli/twin_options.h"

enum {
    SHOWN_TABLES = 10,
    CHART_COLUMNS = 76
};

static const Option options[] = {
    {.name = "max-io",
     .value = "RATE",
     .help = "the most that autovacuum may read plus dirty on average, such as 20MB/s (default: "
             "what it does now)"},
    {.name = "max-peak",
     .value = "RATE",
     .help = "the most that it may dirty in any second; this bounds the cost limit"},
    {.name = "keep",
     .value = "SETTING",
     .help = "leave this setting as it is, on the server and on tables",
     .repeatable = true},
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "write the plan here, for psql -f; - prints it instead of the report"},
    {.name = "rollback", .value = "FILE", .help = "write what takes it back here"},
    {.name = "verify",
     .help = "set the last plan's predictions beside what has been measured since it was applied"},
    {.name = "db",
     .value = "CONNINFO",
     .help = "sample this server first, and read its log where the role may; both are stored"},
    {.name = "duration", .value = "SECONDS", .help = "with --db: how long to sample (default 5)"},
    {.name = "encoding",
     .value = "NAME",
     .help = "with --db: the encoding of names in SQL_ASCII databases"},
    {.name = "server", .value = "NAME", .help = "the server, if the results file has several"},
    {.name = "since",
     .value = "WHEN",
     .help = "go by the writes from then on: '2026-03-01 14:30' (UTC), '2 hours ago'"},
    {.name = "until", .value = "WHEN", .help = "and by those before then"},
    {0},
};

static bool read_rate(const Args *args, const char *name, double *bytes_per_s, Error *error)
{
    const char *text = args_get(args, name);
    *bytes_per_s = NAN;
    if (!text)
        return true;
    size_t length = strlen(text);
    length -= length > 2 && strcasecmp(text + length - 2, "/s") == 0 ? 2 : 0;
    char *size = xstrndup(text, length);
    /* A bare 20 is more likely to mean megabytes than bytes. */
    *bytes_per_s = known_if(size[strspn(size, "0123456789. ")] != '\0', typed_size_bytes(size));
    free(size);
    return (isfinite(*bytes_per_s) && *bytes_per_s > 0) ||
           FAIL_USAGE(error, "--%s: \"%s\" is not a rate, such as 20MB/s or 500kB/s", name, text);
}

static bool read_kept(const Args *args, bool *kept, Error *error)
{
    StringList names = {0};
    for (Guc guc = 0; guc < SETTING_COUNT; guc++)
        if (tuning_may_change(guc))
            string_list_add(&names, guc_name(guc));
    const char *name;
    for (size_t i = 0; (name = args_nth(args, "keep", i)) && tuning_may_change(guc_named(name));
         i++)
        kept[guc_named(name)] = true;
    if (name) {
        suggest_unknown(error, "setting", name, &names);
        error_context(error, "--keep");
        error->usage = true;
    }
    string_list_free(&names);
    return !name;
}

static bool check_options(const Args *args, Error *error)
{
    static const char *const of_a_plan[] = {"max-io",   "max-peak",   "keep",       "output",
                                            "rollback", "write-rate", "as-version", "rehearse"};
    for (size_t i = 0; args_get(args, "verify") && i < COUNT_OF(of_a_plan); i++)
        if (args_get(args, of_a_plan[i]))
            return FAIL_USAGE(error, "--verify makes no plan, so --%s cannot go with it",
                              of_a_plan[i]);
    const char *up = output_path(args), *down = args_get(args, "rollback");
    if (same_text(down, "-"))
        return FAIL_USAGE(error, "--rollback takes a file");
    if (down && file_is_same(down, args_results_path(args)))
        return FAIL_USAGE(error, "--rollback \"%s\" would overwrite the results file", down);
    if (up && down && (strcmp(up, down) == 0 || file_is_same(up, down)))
        return FAIL_USAGE(error, "--output and --rollback name the same file");
    return output_spares_results(args, error);
}

/* `*can_store` is false for a file that may only be read, which still gets a plan. */
static bool open_results(const Args *args, Scope *scope, Store **store, bool *can_store,
                         Error *error)
{
    *can_store = args_get(args, "db") ||
                 (!args_get(args, "verify") && access(args_results_path(args), W_OK) == 0);
    return *can_store ? live_open_to_store(args, scope, store, error)
                      : live_open(args, scope, store, error);
}

/*
 * The rollback first, so that no plan is ever there without it. The options are checked again in
 * between, since only a file that exists shows that two names lead to it.
 */
static bool write_files(const Args *args, const TunePlan *plan, Error *error)
{
    const char *up = output_path(args), *down = args_get(args, "rollback");
    return (!down || file_write(down, slice_of(plan->down_sql), error)) &&
           (!up || !down || check_options(args, error)) &&
           (!up || file_write(up, slice_of(plan->up_sql), error));
}

static void print_plan(const Args *args, Store *store, const TunePlan *plan, Document *document)
{
    Buffer chart = {0};
    Error error = {0};
    ChartRequest request = {"tune", CHART_TEXT, CHART_COLUMNS, PARAMS(PARAM("plan_id", plan->id))};
    if (plan->id != 0 && chart_draw(store, request, &chart, &error) == CHART_FAILED)
        notify(&console_notifier, NOTICE_WARNING, "there is no chart: %s", error.message);
    tune_plan_write(plan, chart.length > 0 ? chart.data : NULL, document);
    buffer_free(&chart);
    if (plan->outcome != OUTCOME_PLANNED)
        return;
    const char *next_step = "Nothing has been applied. -o FILE writes the plan for psql -f, and "
                            "--rollback FILE what takes it back.";
    if (args_get(args, "output"))
        next_step = plan->id == 0 || plan->is_what_if
                        ? "Nothing has been applied. Run the plan with psql -f."
                        : "Nothing has been applied. Run the plan with psql -f, keep `avreport "
                          "watch` running, and then run `avreport tune --verify`.";
    document_paragraph(document, next_step);
}

static bool make_plan(const Args *args, Store **opened, bool can_store, const Limits *limits,
                      RehearsalRequest rehearsal, Document *document, Error *error)
{
    Store *store = *opened;
    TunePlan plan;
    bool ok = tune_plan_make(store, limits, &plan, error);
    bool is_met = !plan.unmet.message[0];
    ok = ok && (!is_met || write_files(args, &plan, error)) &&
         (!can_store || tune_plan_save(store, &plan, error));
    if (ok && !can_store)
        notify(&console_notifier, NOTICE_WARNING,
               "\"%s\" cannot be written, so the plan is not stored for --verify and has no chart",
               store_path(store));
    bool prints_sql = same_text(args_get(args, "output"), "-"), has_plan = ok;
    if (ok && is_met && prints_sql)
        fputs(plan.up_sql, document->out);
    else if (ok && !prints_sql && document_is_for_people(document))
        print_plan(args, store, &plan, document);
    if (ok && is_met && args_get(args, "rehearse"))
        ok = rehearse(rehearsal, opened, &plan, prints_sql ? NULL : document, error);
    if (has_plan && !prints_sql && !document_is_for_people(document))
        tune_plan_write(&plan, NULL, document);
    if (ok && !is_met)
        *error = plan.unmet;
    tune_plan_free(&plan);
    return ok && is_met;
}

static ExitStatus run(const Args *args, Error *error)
{
    Limits limits = {0};
    RehearsalRequest rehearsal;
    TableStyle style;
    Scope scope;
    Store *store = NULL;
    bool can_store;
    bool ok = check_options(args, error) && read_rate(args, "max-io", &limits.io, error) &&
              read_rate(args, "max-peak", &limits.peak, error) &&
              read_kept(args, limits.kept, error) && scenario_read(args, &limits.supposed, error) &&
              rehearse_read(args, &rehearsal, error) &&
              output_style(args, SHOWN_TABLES, &style, error) && filter_read(args, &scope, error) &&
              open_results(args, &scope, &store, &can_store, error);
    if (ok) {
        Document document = document_of(console_output(), style);
        ok = args_get(args, "verify")
                 ? tune_plan_verify(store, &document, error)
                 : make_plan(args, &store, can_store, &limits, rehearsal, &document, error);
    }
    store_close(store);
    free(limits.supposed.items);
    return command_status(ok);
}

const Command tune_command = {
    .name = "tune",
    .summary = "plan a server's autovacuum settings under a limit on I/O",
    .description =
        "Searches for the budget, workers, memory, naptime and triggers that leave the least dead "
        "rows, and prints each change with its reason and what it predicts. It prefers settings of "
        "the server, and adds the few table options that earn their place. It never applies "
        "anything.\n"
        "It goes by the last day of samples, as `watch` or --db stores them, and is more exact "
        "with "
        "the log of that time. With too little data, or a limit that cannot be met, it writes no "
        "file "
        "and exits with 1. The plan is stored, for --verify and for `avreport plot tune`.",
    .examples = {"avreport tune", "avreport tune --db shop --duration 3600",
                 "avreport tune --max-io 20MB/s -o up.sql --rollback down.sql",
                 "avreport tune --rehearse", "avreport tune --verify"},
    .options = {options, scenario_options, rehearse_options, twin_options, format_options,
                limit_options, zone_options},
    .run = run,
};
