#include "compare/wording.h"

#include <math.h>
#include <stdio.h>

#include "base/units.h"
#include "compare/weighing.h"
#include "model/metric.h"

enum {
    CELL_SIZE = sizeof((Figures){0}.cells[0])
};

static const double WIDE_MARGIN_PCT = 2;

/* The decimals needed to show `value` with this many significant digits. */
static int decimals_for(double value, int digits)
{
    return digits - 1 - (int)floor(log10(value));
}

/* Enough decimals for two digits of the larger standard deviation, but at most five of the mean. */
static int choose_decimals(const Sample *baseline, const Sample *variant)
{
    double size = fmax(fabs(baseline->mean), fabs(variant->mean));
    double sd = fmax(sample_sd(baseline), sample_sd(variant));
    bool whole = baseline->mean == round(baseline->mean) && variant->mean == round(variant->mean);
    if (!isfinite(size) || size == 0 || (whole && !(sd > 0)))
        return 0;
    int decimals = decimals_for(size, 4);
    if (sd > 0 && isfinite(sd))
        decimals = (int)fmin(decimals_for(sd, 2), decimals_for(size, 5));
    return decimals > 0 ? decimals : 0;
}

static void format_mean(char *cell, const Sample *sample, int decimals)
{
    bool extreme = decimals > 6 || fabs(sample->mean) >= 1e10 || sample_sd(sample) >= 1e10;
    if (sample->count == 0)
        snprintf(cell, CELL_SIZE, "-");
    else if (sample->count < 2)
        snprintf(cell, CELL_SIZE, extreme ? "%.*g" : "%.*f", extreme ? 4 : decimals, sample->mean);
    else if (extreme)
        snprintf(cell, CELL_SIZE, "%.4g +-%.2g", sample->mean, sample_sd(sample));
    else
        snprintf(cell, CELL_SIZE, "%.*f +-%.*f", decimals, sample->mean, decimals,
                 sample_sd(sample));
}

typedef struct PercentText {
    char text[24];
} PercentText;

static PercentText format_percent(double percent)
{
    PercentText out;
    snprintf(out.text, sizeof out.text,
             percent >= 1e6 || (fabs(percent) >= 0.0001 && fabs(percent) < 0.005) ? "%+.1g"
             : percent >= 1000                                                    ? "%+.0f"
                                                                                  : "%+.2f",
             percent);
    return out;
}

Figures wording_figures(const MetricChange *metric)
{
    Figures figures = {{[FIGURE_CHANGE] = "-", [FIGURE_INTERVAL] = "-"}};
    Estimate estimate = metric->estimate;
    const Sample *baseline = contrast_baseline_sample(metric),
                 *variant = contrast_variant_sample(metric);
    int decimals = choose_decimals(baseline, variant);
    format_mean(figures.cells[FIGURE_BASELINE], baseline, decimals);
    format_mean(figures.cells[FIGURE_VARIANT], variant, decimals);
    if (!isnan(estimate.change_pct))
        snprintf(figures.cells[FIGURE_CHANGE], CELL_SIZE, "%s%%",
                 format_percent(estimate.change_pct).text);
    if (estimate_is_vague(estimate) && !verdict_differs(estimate.verdict))
        snprintf(figures.cells[FIGURE_INTERVAL], CELL_SIZE, "too wide");
    else if (estimate_is_vague(estimate) && estimate.verdict == VERDICT_HIGHER)
        snprintf(figures.cells[FIGURE_INTERVAL], CELL_SIZE, "above %s",
                 format_percent(estimate.low_pct).text);
    else if (!isnan(estimate.low_pct))
        snprintf(figures.cells[FIGURE_INTERVAL], CELL_SIZE, "%s to %s",
                 format_percent(estimate.low_pct).text, format_percent(estimate.high_pct).text);
    return figures;
}

UnitText wording_amount(const char *metric, double value)
{
    if (value == 0)
        return (UnitText){"0"};
    if (slice_ends_with(slice_of(metric), SLICE("_kb")))
        return unit_format(1024 * value, UNIT_BYTES);
    return unit_format(value, strstr(metric, "_ms_per_") ? UNIT_MS : unit_of_column(metric));
}

void wording_heading(Buffer *out, const Contrast *contrast)
{
    buffer_printf(out, "%s%s%s: %s against %s, %zu pair%s", contrast->workload,
                  *contrast->label ? " " : "", contrast->label, contrast->variant,
                  contrast->baseline, contrast->pair_count, PLURAL(contrast->pair_count));
}

/* The largest of ... 0.5, 1, 2, 5, 10 ... that is at most half of `percent`. */
static double smaller_round_change(double percent)
{
    double half = fmin(percent / 2, 50);
    double decade = pow(10, floor(log10(half)));
    return decade * (half >= 5 * decade ? 5 : half >= 2 * decade ? 2 : 1);
}

static void append_sensitivity(Buffer *out, const Paired *paired)
{
    double detectable_pct = paired_detectable_pct(paired);
    if (!(detectable_pct > 0))
        return;
    if (detectable_pct > 900) {
        buffer_append_string(out, " (too noisy to detect a tenfold change)");
        return;
    }
    double smaller_pct = smaller_round_change(detectable_pct);
    size_t needed = paired_pairs_needed(paired, smaller_pct);
    buffer_printf(out, detectable_pct < 99.5 ? " (could detect %.2g%%" : " (could detect %.0f%%",
                  detectable_pct);
    if (needed > 0)
        buffer_printf(out, "; %g%% needs %zu pairs", smaller_pct, needed);
    buffer_append_char(out, ')');
}

static void append_why_unpaired(Buffer *out, const Contrast *contrast, const MetricChange *metric)
{
    const char *side = contrast_only_side(contrast, metric);
    if (side)
        buffer_printf(out, "not compared: only %s has it", side);
    else
        buffer_append_string(out, metric->lone_baseline.count > 0 ? "not compared: no pair has it"
                                                                  : "not measured");
    if (metric->unmeasured)
        buffer_printf(out, "; %s", metric->unmeasured);
}

/* What stands after "higher" or "lower" if the verdict on the variant does not rest on it. */
static const char *reservation(const MetricChange *metric)
{
    if (metric->claim == CLAIM_FOLLOWS)
        return ", as a result of what was meant to change";
    if ((metric->named && !metric->main) || claim_is_change(metric->claim) ||
        metric->claim == CLAIM_UNWEIGHED)
        return "";
    return metric->negligible ? ", but too small to claim"
                              : ", but chance could explain it among this many metrics";
}

void wording_verdict(Buffer *out, const Contrast *contrast, const MetricChange *metric)
{
    const Sample *difference = &metric->paired.difference;
    Verdict verdict = metric->estimate.verdict;
    if (metric->pairs.count == 0) {
        append_why_unpaired(out, contrast, metric);
        return;
    }
    buffer_append_string(out, metric->judged ? verdict_name(verdict)
                                             : "no verdict: this describes the machine");
    if (metric->claim == CLAIM_DISPUTED) {
        buffer_append_string(out, ": the duet and the free runs disagree");
    } else if (metric->judged && verdict_differs(verdict)) {
        buffer_append_string(out, reservation(metric));
    } else if (metric->judged && verdict != VERDICT_TOO_FEW_RUNS) {
        if (contrast_is_identical(metric))
            buffer_append_string(out, " (identical in every pair)");
        else
            append_sensitivity(out, &metric->paired);
    }
    if (metric->judged && isnan(metric->estimate.change_pct) && difference->mean != 0)
        buffer_append_string(out, "; a value of zero or less gives no percentage");
    if (metric->pairs.count != contrast->pair_count)
        buffer_printf(out, "; only %zu of the pairs have it", metric->pairs.count);
}

static bool is_only_mentioned(const MetricChange *metric)
{
    return metric->shown && !metric->leading && !metric_is(metric->name, METRIC_OF_METHOD);
}

static void append_valued(Buffer *list, const MetricChange *metric, const Sample *values)
{
    buffer_printf(list, "%s%s (%s)", list->length > 0 ? ", " : "", metric->name,
                  wording_amount(metric->name, values->mean).text);
}

/* Appends a sentence, unless the list is empty. Frees the list. */
static void append_list(Buffer *out, const char *opening, const char *side, Buffer *list)
{
    if (list->length > 0)
        buffer_printf(out, "%s%s%s%s%s.", out->length > 0 ? " " : "", opening, side,
                      *side ? " has " : "", buffer_string(list));
    buffer_free(list);
}

void wording_other_metrics(Buffer *out, const Contrast *contrast)
{
    size_t count = 0;
    Buffer identical = {0}, differing = {0}, of_baseline = {0}, of_variant = {0};
    FOR_EACH(metric, contrast->metrics) {
        const char *side = contrast_only_side(contrast, metric);
        if (!is_only_mentioned(metric))
            continue;
        if (side == contrast->baseline)
            append_valued(&of_baseline, metric, &metric->lone_baseline);
        else if (side)
            append_valued(&of_variant, metric, &metric->lone_variant);
        else if (contrast_is_identical(metric) && (metric_is(metric->name, METRIC_LEADING) ||
                                                   (metric->guard.traits & GUARD_EXPECTED)))
            append_valued(&identical, metric, &metric->paired.baseline);
        else
            count++;
        if (claim_is_change(metric->claim))
            buffer_printf(&differing, "%s%s %s", differing.length > 0 ? ", " : "", metric->name,
                          isnan(metric->estimate.change_pct)
                              ? verdict_name(metric->estimate.verdict)
                              : wording_figures(metric).cells[FIGURE_CHANGE]);
    }
    append_list(out, "Identical in every pair: ", "", &identical);
    if (count > 0)
        buffer_printf(out, "%sOf %zu more metric%s (--all shows them), %s%s.",
                      out->length > 0 ? " " : "", count, PLURAL(count),
                      differing.length > 0       ? "these differ: "
                      : contrast->pair_count < 2 ? "none has a verdict"
                                                 : "none is shown to differ",
                      buffer_string(&differing));
    buffer_free(&differing);
    append_list(out, "Only ", contrast->baseline, &of_baseline);
    append_list(out, "Only ", contrast->variant, &of_variant);
}

/* A duet measures these CPU times, and usually to about 1%. */
static bool duet_would_help(const MetricChange *metric)
{
    return metric->main && metric->shown && strstr(metric->name, "cpu") &&
           metric_is(metric->name, METRIC_IN_DUET) &&
           paired_margin_pct(&metric->paired) > WIDE_MARGIN_PCT;
}

void wording_method(Buffer *out, const Comparison *comparison)
{
    size_t verdicts = 0;
    size_t unjudged = 0;
    bool wide = false, crossover = false;
    double bias_pct = 0;
    const Contrast *with_main = NULL;
    FOR_EACH(contrast, comparison->contrasts) {
        FOR_EACH(metric, contrast->metrics) {
            verdicts += (metric->leading || is_only_mentioned(metric)) && metric->judged &&
                        metric->pairs.count > 1;
            crossover |= paired_is_crossover(&metric->paired);
            bias_pct = fmax(bias_pct, metric->shown ? metric->paired.bias_pct : 0);
            wide |= duet_would_help(metric);
            unjudged += metric->leading && metric->judged && metric->pairs.count == 1;
            with_main = metric->shown && metric->main ? contrast : with_main;
        }
    }
    if (with_main)
        buffer_append_string(out, "* marks the main metric. ");
    buffer_append_string(out, "Figures are the mean +- the standard deviation. The change is the "
                              "mean log ratio of the pairs, with its t interval");
    if (crossover)
        buffer_append_string(out, ", after taking out the effect of which server started first");
    if (bias_pct > 0)
        buffer_printf(out, ". For CPU it also allows %g%% for the layout of two binaries",
                      bias_pct);
    buffer_append_string(out, ". \"Could detect\" means 4 times in 5.");
    if (verdicts > 1)
        buffer_printf(
            out,
            " Of these %zu metrics some will differ by chance. The verdict on each variant "
            "allows for that, and is a false alarm about 1 time in 20.",
            verdicts);
    if (unjudged > 0)
        buffer_append_string(out, " A verdict needs at least 2 pairs.");
    if (wide && comparison->could_be_duet)
        buffer_append_string(out, " For a narrower interval on CPU, run bench with --duet "
                                  "--precision 1.");
}
