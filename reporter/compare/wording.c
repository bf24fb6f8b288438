#include "compare/wording.h"

#include <math.h>
#include <stdio.h>

#include "base/units.h"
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
static int choose_decimals(const Paired *paired)
{
    double size = fmax(fabs(paired->baseline.mean), fabs(paired->variant.mean));
    double sd = fmax(sample_sd(&paired->baseline), sample_sd(&paired->variant));
    bool whole = paired->baseline.mean == round(paired->baseline.mean) &&
                 paired->variant.mean == round(paired->variant.mean);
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
    if (sample->count < 2)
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
             percent >= 1e6 || (percent != 0 && fabs(percent) < 0.005) ? "%+.1g"
             : percent >= 1000                                         ? "%+.0f"
                                                                       : "%+.2f",
             percent);
    return out;
}

Figures wording_figures(const MetricChange *metric)
{
    Figures figures = {{[FIGURE_CHANGE] = "-", [FIGURE_INTERVAL] = "-"}};
    Estimate estimate = metric->estimate;
    int decimals = choose_decimals(&metric->paired);
    format_mean(figures.cells[FIGURE_BASELINE], &metric->paired.baseline, decimals);
    format_mean(figures.cells[FIGURE_VARIANT], &metric->paired.variant, decimals);
    if (!isnan(estimate.change_pct))
        snprintf(figures.cells[FIGURE_CHANGE], CELL_SIZE, "%s%%",
                 format_percent(estimate.change_pct).text);
    if (estimate_is_vague(estimate) && estimate.verdict == VERDICT_NO_DIFFERENCE)
        snprintf(figures.cells[FIGURE_INTERVAL], CELL_SIZE, "too wide");
    else if (estimate_is_vague(estimate) && estimate.verdict == VERDICT_HIGHER)
        snprintf(figures.cells[FIGURE_INTERVAL], CELL_SIZE, "above %s",
                 format_percent(estimate.low_pct).text);
    else if (!isnan(estimate.low_pct))
        snprintf(figures.cells[FIGURE_INTERVAL], CELL_SIZE, "%s to %s",
                 format_percent(estimate.low_pct).text, format_percent(estimate.high_pct).text);
    return figures;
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

void wording_verdict(Buffer *out, const Contrast *contrast, const MetricChange *metric)
{
    const Sample *difference = &metric->paired.difference;
    buffer_append_string(out, metric->judged ? verdict_name(metric->estimate.verdict)
                                             : "no verdict: this describes the machine");
    if (metric->judged && metric->estimate.verdict == VERDICT_NO_DIFFERENCE) {
        if (difference->mean == 0 && sample_sd(difference) == 0)
            buffer_append_string(out, " (identical in every pair)");
        else
            append_sensitivity(out, &metric->paired);
    }
    if (metric->judged && isnan(metric->estimate.change_pct) && difference->mean != 0)
        buffer_append_string(out, "; a value of zero or less gives no percentage");
    if (metric->count != contrast->pair_count)
        buffer_printf(out, "; only %zu of the pairs have it", metric->count);
}

static bool is_only_mentioned(const MetricChange *metric)
{
    return metric->shown && !metric->leading && !metric_is(metric->name, METRIC_OF_METHOD);
}

void wording_other_metrics(Buffer *out, const Contrast *contrast)
{
    size_t count = 0;
    Buffer differing = {0};
    for (size_t m = 0; m < contrast->metric_count; m++) {
        const MetricChange *metric = &contrast->metrics[m];
        count += is_only_mentioned(metric);
        if (!is_only_mentioned(metric) || !verdict_differs(metric->estimate.verdict))
            continue;
        buffer_printf(&differing, "%s%s %s", differing.length > 0 ? ", " : "", metric->name,
                      isnan(metric->estimate.change_pct)
                          ? verdict_name(metric->estimate.verdict)
                          : wording_figures(metric).cells[FIGURE_CHANGE]);
    }
    if (count > 0)
        buffer_printf(out, "Of %zu more metric%s (--all shows them), %s%s.", count, PLURAL(count),
                      differing.length > 0       ? "these differ: "
                      : contrast->pair_count < 2 ? "none has a verdict"
                                                 : "none differs detectably",
                      buffer_string(&differing));
    buffer_free(&differing);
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
    const Contrast *with_main = NULL;
    for (size_t i = 0; i < comparison->contrast_count; i++) {
        const Contrast *contrast = &comparison->contrasts[i];
        for (size_t m = 0; m < contrast->metric_count; m++) {
            const MetricChange *metric = &contrast->metrics[m];
            verdicts += (metric->leading || is_only_mentioned(metric)) && metric->judged &&
                        metric->count > 1;
            crossover |= paired_is_crossover(&metric->paired);
            wide |= duet_would_help(metric);
            unjudged += metric->shown && metric->judged && metric->count == 1;
            with_main = metric->shown && metric->main ? contrast : with_main;
        }
    }
    if (with_main)
        buffer_append_string(out, "* marks the main metric. ");
    buffer_append_string(out, "Figures are the mean +- the standard deviation. The change is the "
                              "mean log ratio of the pairs, with its t interval");
    if (crossover)
        buffer_append_string(out, ", after taking out the effect of which server started first");
    buffer_append_string(out, ". \"Could detect\" means 4 times in 5.");
    if (verdicts > 1)
        buffer_printf(out,
                      " Among many metrics some will differ by chance: 1 verdict in 20 is a false "
                      "alarm, and here are %zu%s.",
                      verdicts, with_main ? ": go by the main metric" : "");
    if (unjudged > 0)
        buffer_append_string(out, " A verdict needs at least 2 pairs.");
    if (wide && comparison->could_be_duet)
        buffer_append_string(out, " For a narrower interval on CPU, run bench with --duet "
                                  "--precision 1.");
}
