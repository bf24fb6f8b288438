#include "compare/comparison.h"

#include <math.h>

#include "base/embedded.h"
#include "base/suggest.h"
#include "compare/warnings.h"
#include "compare/weighing.h"
#include "model/metric.h"

static bool load_rows(Store *store, const char *path, const Param *params, RowSet **set,
                      Error *error)
{
    *set = store_query_all(store, embedded_text(path), params, error);
    return *set != NULL;
}

static bool column_is(const Rows *row, const char *column, const char *text)
{
    return same_text(rows_get(row, column).text, text);
}

/* The columns of variants.sql. */
enum {
    VARIANT_NAME,
    VARIANT_POSITION,
    VARIANT_BUILD,
    VARIANT_BY_SETTINGS,
    VARIANT_UNREACHED
};

static const Value *find_variant(const Comparison *comparison, const char *name)
{
    for (size_t i = 0; i < comparison->variants->count; i++)
        if (same_text(row_set_row(comparison->variants, i)[VARIANT_NAME].text, name))
            return row_set_row(comparison->variants, i);
    return NULL;
}

static bool differs_by_settings(const Comparison *comparison, const char *variant)
{
    const Value *base = find_variant(comparison, comparison->baseline);
    const char *one = base[VARIANT_BUILD].text;
    const char *other = find_variant(comparison, variant)[VARIANT_BUILD].text;
    return base[VARIANT_BY_SETTINGS].integer && same_text(one, other);
}

/* The rows are sorted, so a row belongs either to the last contrast or to a new one. */
static Contrast *contrast_for(Comparison *comparison, const Rows *row)
{
    size_t count = comparison->contrasts.count;
    Contrast *last = count > 0 ? &comparison->contrasts.items[count - 1] : NULL;
    if (last && column_is(row, "workload", last->workload) &&
        column_is(row, "params", last->params) && column_is(row, "variant", last->variant))
        return last;
    last = &LIST_ADD(comparison->contrasts);
    *last = (Contrast){.workload = rows_get(row, "workload").text,
                       .params = rows_get(row, "params").text,
                       .label = rows_get(row, "label").text,
                       .baseline = comparison->baseline,
                       .variant = rows_get(row, "variant").text,
                       .grown_wait = rows_get(row, "grown_wait").text,
                       .imported = column_is(&comparison->run->rows, "kind", "import")};
    last->by_settings = differs_by_settings(comparison, last->variant);
    if (rows_get(row, "order_warning").text)
        string_list_add(&last->warnings, rows_get(row, "order_warning").text);
    return last;
}

static void add_pair(Contrast *contrast, const Rows *row)
{
    size_t count = contrast->metrics.count;
    MetricChange *metric =
        count > 0 && column_is(row, "metric", contrast->metrics.items[count - 1].name)
            ? &contrast->metrics.items[count - 1]
            : contrast_add_metric(contrast, rows_get(row, "metric").text,
                                  rows_get(row, "main").integer != 0);
    if (rows_get(row, "binaries_differ").integer)
        metric->paired.bias_pct = metric_layout_pct(metric->name);
    Value baseline_first = rows_get(row, "duet_baseline_first");
    contrast_observe(
        contrast, metric,
        (Observation){{rows_number(row, "baseline_value"), rows_number(row, "variant_value")},
                      pair_order(baseline_first.type != VALUE_NULL, baseline_first.integer),
                      rows_get(row, "rep").integer});
    if (rows_get(row, "unmeasured").text)
        metric->unmeasured = rows_get(row, "unmeasured").text;
}

/* Fails, with a suggestion, for a --metric that no contrast has. */
static bool check_picked(const Comparison *comparison, const StringList *picked, Error *error)
{
    StringList known = {0};
    FOR_EACH(contrast, comparison->contrasts)
        FOR_EACH(metric, contrast->metrics)
            if (!string_list_contains(&known, metric->name))
                string_list_add(&known, metric->name);
    bool ok = true;
    for (size_t i = 0; ok && i < picked->count; i++)
        ok = suggest_check("metric", picked->items[i], &known, error);
    string_list_free(&known);
    return ok;
}

/* Sets the baseline, and adds an empty conclusion for each other variant. */
static bool choose_baseline(Comparison *comparison, const char *name, Error *error)
{
    StringList names = {0};
    for (size_t i = 0; i < comparison->variants->count; i++)
        string_list_add(&names, row_set_row(comparison->variants, i)[VARIANT_NAME].text);
    bool ok = !name || suggest_check("variant", name, &names, error);
    if (ok)
        comparison->baseline =
            find_variant(comparison, name ? name : names.items[0])[VARIANT_NAME].text;
    for (size_t i = 0; ok && i < names.count; i++) {
        const Value *variant = row_set_row(comparison->variants, i);
        if (variant[VARIANT_NAME].text != comparison->baseline)
            LIST_ADD(comparison->conclusions) =
                (Conclusion){.variant = variant[VARIANT_NAME].text,
                             .baseline = comparison->baseline,
                             .unreached = variant[VARIANT_UNREACHED].integer != 0};
    }
    string_list_free(&names);
    return ok;
}

/* Of the usual metrics, one that never differs needs no row. A guard that makes a claim does. */
static bool leads(const Contrast *contrast, const MetricChange *metric)
{
    return contrast->imported ||
           (metric->pairs.count > 0 && metric_is(metric->name, METRIC_LEADING) &&
            !contrast_is_identical(metric)) ||
           (metric->guard.kind != GUARD_NONE && metric->claim != CLAIM_LEVEL &&
            metric->claim != CLAIM_UNWEIGHED);
}

/* Says which metrics are to be printed, and adds the warnings. Drops contrasts that have none. */
static void choose_rows(Comparison *comparison, const ComparisonRequest *request)
{
    bool picked = request->metrics.count > 0;
    size_t kept = 0;
    FOR_EACH(contrast, comparison->contrasts) {
        bool shown = false;
        FOR_EACH(metric, contrast->metrics) {
            metric->shown =
                picked ? string_list_contains(&request->metrics, metric->name) : metric->judged;
            metric->leading = metric->shown && (request->all || picked || metric->main ||
                                                (!request->matrix && leads(contrast, metric)));
            metric->named = metric->main || (picked && metric->shown) || contrast->imported;
            shown |= metric->shown;
        }
        if (shown) {
            warnings_find(contrast);
            comparison->contrasts.items[kept++] = *contrast;
        } else {
            contrast_free(contrast);
        }
    }
    comparison->contrasts.count = kept;
}

static bool fail_without_run(const Store *store, int64_t run_id, Error *error)
{
    if (run_id > 0) {
        error_set(error, "\"%s\" has no run %lld", store_path(store), (long long)run_id);
        error_hint(error, "`avreport list runs` shows the runs.");
    } else {
        error_set(error, "\"%s\" has no run to compare", store_path(store));
        error_hint(error, "Make one with `avreport bench --pg base=BINDIR --pg patched=BINDIR`, "
                          "or read your own results with `avreport import FILE`.");
    }
    return false;
}

static bool fail_without_pairs(const Rows *run, Error *error)
{
    long long id = rows_get(run, "id").integer;
    long long other = rows_get(run, "latest_with_pairs").integer;
    if (rows_get(run, "variants").integer < 2) {
        error_set(error, "run %lld has only one variant, so there is nothing to compare", id);
        error_hint(error, "Give `avreport bench` two or more of --pg or --variant.");
    } else {
        error_set(error, "run %lld has no pair of trials to compare", id);
        error_hint(error, "A pair is the baseline and a variant at equal parameters. Finish the "
                          "run, or give `avreport import` --metric or --ignore for each key that "
                          "is not a parameter.");
    }
    if (other > 0 && other != id)
        error_detail(error, "Run %lld has pairs: add --run %lld.", other, other);
    return false;
}

bool comparison_load(Store *store, const ComparisonRequest *request, Comparison *comparison,
                     Error *error)
{
    Value id = request->run_id > 0 ? value_integer(request->run_id) : NULL_VALUE;
    if (!load_rows(store, "schemas/compare/run.sql", PARAMS({"run_id", id}), &comparison->run,
                   error))
        return false;
    Rows *run = &comparison->run->rows;
    if (!rows_next(run))
        return fail_without_run(store, request->run_id, error);
    id = rows_get(run, "id");
    comparison->run_id = id.integer;
    comparison->command = rows_get(run, "command").text;
    comparison->could_be_duet = rows_get(run, "could_be_duet").integer != 0;
    if (!load_rows(store, "schemas/compare/variants.sql", PARAMS({"run_id", id}),
                   &comparison->variants, error))
        return false;
    if (comparison->variants->count < 2)
        return fail_without_pairs(run, error);
    if (!choose_baseline(comparison, request->baseline, error))
        return false;

    const Param *params =
        PARAMS({"run_id", id},
               {"baseline", find_variant(comparison, comparison->baseline)[VARIANT_POSITION]});
    if (!load_rows(store, "schemas/compare/pairs.sql", params, &comparison->pairs, error) ||
        !load_rows(store, "schemas/compare/notes.sql", params, &comparison->notes, error) ||
        !load_rows(store, "schemas/compare/circumstances.sql", params, &comparison->circumstances,
                   error))
        return false;
    for (Rows *row = &comparison->pairs->rows; rows_next(row);)
        add_pair(contrast_for(comparison, row), row);
    if (comparison->contrasts.count > 0 && !check_picked(comparison, &request->metrics, error))
        return false;
    FOR_EACH(conclusion, comparison->conclusions)
        conclusion_draw(conclusion, comparison->contrasts.items, comparison->contrasts.count);
    choose_rows(comparison, request);
    return comparison->contrasts.count > 0 || fail_without_pairs(run, error);
}

void comparison_free(Comparison *comparison)
{
    FOR_EACH(contrast, comparison->contrasts)
        contrast_free(contrast);
    free(comparison->contrasts.items);
    FOR_EACH(conclusion, comparison->conclusions)
        free(conclusion->text);
    free(comparison->conclusions.items);
    RowSet *sets[] = {comparison->run, comparison->variants, comparison->pairs, comparison->notes,
                      comparison->circumstances};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        rows_close(sets[i] ? &sets[i]->rows : NULL, NULL);
    *comparison = (Comparison){0};
}

const Conclusion *comparison_conclusion(const Comparison *comparison, const char *variant)
{
    FOR_EACH(conclusion, comparison->conclusions)
        if (same_text(conclusion->variant, variant))
            return conclusion;
    return NULL;
}

static const char *const COLUMNS[] = {
    "workload",      "params",      "metric",       "baseline",       "variant",      "n",
    "baseline_mean", "baseline_sd", "variant_mean", "variant_sd",     "change_pct",   "ci_low_pct",
    "ci_high_pct",   "verdict",     "main",         "detectable_pct", "warnings",     "guard",
    "claim",         "only_in",     "overall",      "overall_rule",   "overall_text",
};

static Value mean_of(const Sample *sample)
{
    return sample->count > 0 ? value_real(sample->mean) : NULL_VALUE;
}

static void add_row(RowSet *set, const Conclusion *conclusion, const Contrast *contrast,
                    const MetricChange *metric)
{
    char *warnings = string_list_join(&contrast->warnings, " ");
    const Sample *baseline = contrast_baseline_sample(metric),
                 *variant = contrast_variant_sample(metric);
    Value row[COUNT_OF(COLUMNS)] = {
        value_text(contrast->workload),
        value_json(contrast->params),
        value_text(metric->name),
        value_text(contrast->baseline),
        value_text(contrast->variant),
        value_integer((int64_t)metric->pairs.count),
        mean_of(baseline),
        value_real(sample_sd(baseline)),
        mean_of(variant),
        value_real(sample_sd(variant)),
        value_real(metric->estimate.change_pct),
        value_real(metric->estimate.low_pct),
        value_real(metric->estimate.high_pct),
        value_text(metric->judged ? verdict_name(metric->estimate.verdict) : NULL),
        value_integer(metric->main),
        value_real(paired_detectable_pct(&metric->paired)),
        value_text(*warnings ? warnings : NULL),
        value_integer(!metric->main && metric->guard.kind != GUARD_NONE),
        value_text(claim_name(metric->claim)),
        value_text(contrast_only_side(contrast, metric)),
        value_text(conclusion->verdict),
        value_text(conclusion->rule),
        value_text(conclusion->text),
    };
    row_set_add(set, row);
    free(warnings);
}

Rows *comparison_rows(const Comparison *comparison)
{
    RowSet *set = row_set_new(COLUMNS, COUNT_OF(COLUMNS));
    FOR_EACH(contrast, comparison->contrasts)
        FOR_EACH(metric, contrast->metrics)
            if (metric->shown)
                add_row(set, comparison_conclusion(comparison, contrast->variant), contrast,
                        metric);
    return &set->rows;
}
