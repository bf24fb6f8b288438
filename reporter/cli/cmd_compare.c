#include <math.h>

#include "cli/console.h"
#include "cli/output_options.h"
#include "compare/post.h"

static const Option options[] = {
    {.name = "run", .value = "ID", .help = "the run to compare, instead of the latest"},
    {.name = "metric", .value = "NAME", .help = "show only this metric", .repeatable = true},
    {.name = "all", .help = "give every metric a row, not only the few that matter most"},
    {.name = "fail-above",
     .value = "PCT",
     .help = "exit with 3 if the whole interval of the main metric, or of any --metric, lies above "
             "this change"},
    {0},
};

/*
 * Whether the metric's whole interval is above the limit. Without an interval it warns, and says
 * no.
 */
static bool regresses(const Contrast *contrast, const MetricChange *metric, double limit_pct)
{
    const char *space = *contrast->label ? " " : "";
    double low_pct = metric->estimate.low_pct;
    if (isnan(low_pct))
        notify(&console_notifier, NOTICE_WARNING, "--fail-above cannot judge %s of %s (%s%s%s): %s",
               metric->name, contrast->variant, contrast->workload, space, contrast->label,
               metric->count < 2 ? "too few runs" : "a value of zero or less gives no percentage");
    else if (low_pct > limit_pct)
        notify(&console_notifier, NOTICE_INFO,
               "regression: %s of %s (%s%s%s) changed by at least %+.2f%%, above the limit of %g%%",
               metric->name, contrast->variant, contrast->workload, space, contrast->label, low_pct,
               limit_pct);
    return low_pct > limit_pct;
}

static ExitStatus check_fail_above(const Comparison *comparison, bool picked, double limit_pct,
                                   Error *error)
{
    size_t checked = 0;
    bool regression = false;
    for (size_t i = 0; i < comparison->contrast_count; i++) {
        const Contrast *contrast = &comparison->contrasts[i];
        for (size_t m = 0; m < contrast->metric_count; m++) {
            const MetricChange *metric = &contrast->metrics[m];
            if (metric->judged && (picked ? metric->shown : metric->main)) {
                checked++;
                regression |= regresses(contrast, metric, limit_pct);
            }
        }
    }
    if (checked == 0) {
        error_set(error, "--fail-above has nothing to judge: %s",
                  picked ? "the metric gets no verdict" : "no pair has the main metric");
        error_hint(error, "Name the metric that matters with --metric.");
        return STATUS_FAILED;
    }
    return regression ? STATUS_REGRESSION : STATUS_DONE;
}

static bool print(const Comparison *comparison, TableStyle style, Error *error)
{
    if (style.format == TABLE_TEXT)
        post_write_text(console_output(), comparison);
    else if (style.format == TABLE_MARKDOWN)
        post_write_markdown(console_output(), comparison);
    else
        return output_rows(comparison_rows(comparison), style, error);
    return true;
}

static ExitStatus run(const Args *args, Error *error)
{
    int64_t run_id = 0;
    double limit_pct = NAN;
    TableStyle style;
    Store *store;
    if (!args_integer(args, "run", 1, INT64_MAX, &run_id, error) ||
        !args_real(args, "fail-above", -100, 1e9, &limit_pct, error) ||
        !output_style(args, 0, &style, error) ||
        !store_open(args_results_path(args), STORE_READ, &console_notifier, &store, error))
        return STATUS_FAILED;

    StringList metrics = {0};
    args_collect(args, "metric", &metrics);
    Comparison comparison = {0};
    bool printed = comparison_load(store, run_id, &metrics, args_get(args, "all") != NULL,
                                   &comparison, error) &&
                   print(&comparison, style, error);
    ExitStatus status = command_status(printed);
    if (printed && !isnan(limit_pct)) {
        fflush(console_output()); /* so that in a CI log the table precedes the messages */
        status = check_fail_above(&comparison, metrics.count > 0, limit_pct, error);
    }
    comparison_free(&comparison);
    string_list_free(&metrics);
    store_close(store);
    return status;
}

const Command compare_command = {
    .name = "compare",
    .summary = "say whether each variant differs from the baseline",
    .description =
        "For each workload, set of parameters and metric of the latest bench run or import, gives "
        "both means, the paired change with its 95% interval, and a verdict. It points out an "
        "unbalanced order, an outlying run and unequal work.\n"
        "The text fits 72 columns and states the builds, the machine, the settings and the command "
        "that repeats the run, ready for an e-mail.",
    .examples = {"avreport compare", "avreport compare --metric cost_ratio --format markdown",
                 "avreport compare --fail-above 2"},
    .options = {options, format_options},
    .run = run,
};
