#include "stats/paired.h"

#include <math.h>

#include "stats/student.h"

static const double INTERVAL_QUANTILE = 0.975;
static const double POWER = 0.8;
static const double OUTLIER_RISK = 0.01;

/*
 * A value within 2% of the others is never an outlier. Counters hardly vary, so for them a trivial
 * difference can be many standard errors.
 */
static const double OUTLIER_MIN_FRACTION = 0.02;

enum {
    MAX_PAIRS_NEEDED = 10000,
    OUTLIER_MIN_PAIRS = 3
};

void paired_add(Paired *paired, Pair pair)
{
    sample_add(&paired->baseline, pair.baseline);
    sample_add(&paired->variant, pair.variant);
    sample_add(&paired->difference, pair.variant - pair.baseline);
    if (pair.baseline > 0 && pair.variant > 0)
        sample_add(&paired->log_ratio, log(pair.variant) - log(pair.baseline));
}

static bool has_percentage(const Paired *paired)
{
    return paired->log_ratio.count > 0 && paired->log_ratio.count == paired->difference.count;
}

static double percent(double log_ratio)
{
    return 100 * expm1(log_ratio);
}

/* Half the width of the 95% interval that `count` values with this spread give. */
static double margin_of(const Sample *sample, size_t count)
{
    return student_quantile(INTERVAL_QUANTILE, count - 1) * sample_sd(sample) / sqrt((double)count);
}

Estimate paired_estimate(const Paired *paired)
{
    bool relative = has_percentage(paired);
    const Sample *change = relative ? &paired->log_ratio : &paired->difference;
    Estimate estimate = {relative ? percent(change->mean) : NAN, NAN, NAN, VERDICT_TOO_FEW_RUNS};

    if (change->count < 2)
        return estimate;

    double margin = margin_of(change, change->count);

    if (relative) {
        estimate.low_pct = percent(change->mean - margin);
        estimate.high_pct = percent(change->mean + margin);
    }
    if (fabs(change->mean) <= margin)
        estimate.verdict = VERDICT_NO_DIFFERENCE;
    else
        estimate.verdict = change->mean > 0 ? VERDICT_HIGHER : VERDICT_LOWER;
    return estimate;
}

double paired_margin_pct(const Paired *paired)
{
    if (!has_percentage(paired) || paired->log_ratio.count < 2)
        return NAN;
    return percent(margin_of(&paired->log_ratio, paired->log_ratio.count));
}

size_t paired_pairs_for_margin(const Paired *paired, size_t least, double margin_pct)
{
    if (isnan(paired_margin_pct(paired)))
        return 0;
    size_t pairs = paired->log_ratio.count > least ? paired->log_ratio.count : least;
    pairs += pairs % 2;
    while (pairs < MAX_PAIRS_NEEDED && percent(margin_of(&paired->log_ratio, pairs)) > margin_pct)
        pairs += 2 * (1 + pairs / 40);
    return pairs;
}

const char *verdict_name(Verdict verdict)
{
    static const char *const NAMES[] = {
        [VERDICT_TOO_FEW_RUNS] = "too few runs",
        [VERDICT_NO_DIFFERENCE] = "no detectable difference",
        [VERDICT_HIGHER] = "higher",
        [VERDICT_LOWER] = "lower",
    };

    return NAMES[verdict];
}

static double detectable_pct(const Paired *paired, size_t pairs)
{
    double errors =
        student_quantile(INTERVAL_QUANTILE, pairs - 1) + student_quantile(POWER, pairs - 1);

    return percent(errors * sample_sd(&paired->log_ratio) / sqrt((double)pairs));
}

double paired_detectable_pct(const Paired *paired)
{
    if (!has_percentage(paired) || paired->log_ratio.count < 2)
        return NAN;
    return detectable_pct(paired, paired->log_ratio.count);
}

size_t paired_pairs_needed(const Paired *paired, double change_pct)
{
    size_t too_few = 1;
    size_t enough = MAX_PAIRS_NEEDED;

    if (!has_percentage(paired) || !(detectable_pct(paired, enough) <= change_pct))
        return 0;
    while (enough - too_few > 1) {
        size_t middle = (too_few + enough) / 2;

        if (detectable_pct(paired, middle) <= change_pct)
            enough = middle;
        else
            too_few = middle;
    }
    return enough;
}

/*
 * How many standard errors `value` lies from the other values of `own`, which includes it. The
 * variance is pooled with `other`, because three or four pairs are too few for one side alone.
 */
static double outlier_score(double value, const Sample *own, const Sample *other, double *rest_mean)
{
    double count = (double)own->count;

    *rest_mean = (own->mean * count - value) / (count - 1);

    double distance = fabs(value - *rest_mean);
    double rest_squares = fmax(0, own->squares - distance * distance * (count - 1) / count);
    double variance = (rest_squares + other->squares) / (2 * count - 3);

    if (distance <= OUTLIER_MIN_FRACTION * fabs(*rest_mean))
        return 0;
    return variance > 0 ? distance / sqrt(variance * count / (count - 1)) : INFINITY;
}

bool paired_find_outlier(const Pair *pairs, size_t count, Outlier *outlier)
{
    if (count < OUTLIER_MIN_PAIRS)
        return false;

    Paired all = {0};

    for (size_t i = 0; i < count; i++)
        paired_add(&all, pairs[i]);

    /* Bonferroni's correction: any of the values could be the outlier, in either direction. */
    size_t runs = 2 * count;
    double to_beat = student_quantile(1 - OUTLIER_RISK / (2 * (double)runs), runs - 3);
    bool found = false;

    for (size_t run = 0; run < runs; run++) {
        Outlier candidate = {.pair = run / 2, .in_variant = run % 2 == 1};
        Pair pair = pairs[candidate.pair];
        double score =
            candidate.in_variant
                ? outlier_score(pair.variant, &all.variant, &all.baseline, &candidate.others_mean)
                : outlier_score(pair.baseline, &all.baseline, &all.variant, &candidate.others_mean);

        if (score > to_beat) {
            to_beat = score;
            *outlier = candidate;
            found = true;
        }
    }
    return found;
}
