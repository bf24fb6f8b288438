#include "compare/weighing.h"

#include <math.h>
#include <string.h>

#include "base/slice.h"
#include "model/metric.h"
#include "stats/student.h"

/*
 * A variant's risk of a false claim, split evenly among the metrics of each group. The guards use
 * far less than their share, since many are exact and all must also pass LEAST_*_PCT.
 */
static const double MAIN_RISK = 0.04, GUARD_RISK = 0.02, OTHER_RISK = 0.01;

/* An interval that allows for a bias is wider than noise needs, which leaves the guards room. */
static const double BIASED_MAIN_RISK = 0.05;

/* Smaller changes are not claimed. Two builds of one source can differ by the first in a duet. */
static const double LEAST_MAIN_PCT = 0.5, LEAST_COUNTED_PCT = 2, LEAST_TIMED_PCT = 5;

/*
 * Two or three pairs say too little of the noise to prove even a tenfold change among many metrics.
 * So their spread is also pooled with that of ASSUMED_PAIRS more, whose log ratios have this
 * standard deviation, and the narrower interval is taken.
 */
static const double COUNTED_NOISE = 0.03, TIMED_NOISE = 0.25;
enum {
    ASSUMED_PAIRS = 4
};

/* Waits are counts of a few samples, so that pairs can agree exactly by luck. */
static const double SAMPLED_NOISE = 0.1;

/* A guard is suspect if each pair is this many times the assumed noise off... */
static const double SUSPECT_NOISES = 3;
/* ...or if its 95% interval lies wholly beyond this. */
static const double SUSPECT_PCT = 20;

/* A cause explains a change of up to this many times its own, in logarithms. */
static const double MOST_EXPLAINED = 1.5;

/* A metric's log ratios, with the amount that does not matter added to both sides. */
typedef struct Ratios {
    Sample sample;
    double nearest;   /* how far from zero all of them lie on one side; else 0 */
    double noise;     /* the assumed standard deviation */
    double least_sd;  /* what sampling, or rounding to whole numbers or vacuums, can hide */
    double least_pct; /* the smallest change to claim */
} Ratios;

static double percent(double log_ratio)
{
    return 100 * expm1(log_ratio);
}

static bool has(const MetricChange *metric, GuardTrait trait)
{
    return (metric->guard.traits & trait) != 0;
}

static double negligible_amount(const Contrast *contrast, const MetricChange *metric)
{
    const Guard *guard = &metric->guard;
    for (size_t i = 0; i < COUNT_OF(guard->of) && guard->of[i]; i++) {
        const MetricChange *whole = contrast_find(contrast, guard->of[i]);
        if (whole)
            return guard->least + guard->share * fabs(whole->paired.baseline.mean);
    }
    return guard->least;
}

/* An amount to add that makes every value positive. */
static double offset_of(const Contrast *contrast, const MetricChange *metric)
{
    double lowest = INFINITY, largest = 0;
    FOR_EACH(at, metric->pairs) {
        lowest = fmin(lowest, fmin(at->pair.baseline, at->pair.variant));
        largest = fmax(largest, fmax(fabs(at->pair.baseline), fabs(at->pair.variant)));
    }
    double offset = negligible_amount(contrast, metric);
    return lowest + offset > 0 ? offset : largest > 0 ? 0.1 * largest - 2 * lowest : 1;
}

static Ratios ratios_of(const Contrast *contrast, const MetricChange *metric)
{
    /* Counts are exact only where the work is fixed, and a window cuts it off wherever it is. */
    bool windowed = contrast->imported || contrast_find(contrast, "window_s");
    bool exact = has(metric, GUARD_COUNTED) && !windowed, whole = true;
    Ratios ratios = {.noise = exact ? COUNTED_NOISE : TIMED_NOISE,
                     .least_pct = has(metric, GUARD_COUNTED) ? LEAST_COUNTED_PCT : LEAST_TIMED_PCT};
    double offset = offset_of(contrast, metric), low = INFINITY, high = -INFINITY;
    FOR_EACH(at, metric->pairs) {
        double ratio = log(at->pair.variant + offset) - log(at->pair.baseline + offset);
        sample_add(&ratios.sample, ratio);
        low = fmin(low, ratio);
        high = fmax(high, ratio);
        whole &= at->pair.baseline == round(at->pair.baseline) &&
                 at->pair.variant == round(at->pair.variant);
    }
    ratios.nearest = fmax(0, fmax(low, -high));

    double size = fmax(metric->paired.baseline.mean, metric->paired.variant.mean) + offset;
    const MetricChange *vacuums = contrast_find(contrast, "vacuums");
    if (size > offset && metric->guard.kind == GUARD_WAITS)
        ratios.least_sd = SAMPLED_NOISE;
    else if (size > offset && whole && !exact)
        ratios.least_sd = 0.5 / fmax(1, size);
    if (windowed && vacuums && has(metric, GUARD_COUNTED))
        ratios.least_sd = fmax(ratios.least_sd, 0.5 / fmax(1, vacuums->paired.baseline.mean));
    ratios.noise = fmax(ratios.noise, 2 * ratios.least_sd);
    return ratios;
}

/* Half the width of the interval that misses with this risk, with or without assumed pairs. */
static double margin_with(const Ratios *ratios, double risk, size_t assumed_pairs)
{
    size_t count = ratios->sample.count, degrees = count - 1 + assumed_pairs;
    double squares = ratios->sample.squares + (double)assumed_pairs * pow(ratios->noise, 2);
    double sd = fmax(sqrt(squares / (double)degrees), ratios->least_sd);
    return student_quantile(1 - risk / 2, degrees) * sd / sqrt((double)count);
}

/* Each of the two intervals gets half of the risk. */
static double margin_of(const Ratios *ratios, double risk)
{
    if (ratios->sample.count < 2)
        return NAN;
    return fmin(margin_with(ratios, risk / 2, 0), margin_with(ratios, risk / 2, ASSUMED_PAIRS));
}

static Harm harm_of(const MetricChange *metric, const Ratios *ratios)
{
    double mean = ratios->sample.mean, margin = margin_of(ratios, 0.05);
    double bad = has(metric, GUARD_LOWER_IS_WORSE) ? -mean
                 : has(metric, GUARD_NO_DIRECTION) ? fabs(mean)
                                                   : mean;
    return (Harm){percent(bad), percent(bad - margin), percent(bad + margin)};
}

static Claim claim_of_change(const MetricChange *metric, bool higher)
{
    if (metric->guard.kind == GUARD_WORK || metric->guard.kind == GUARD_VACUUMS)
        return metric->main ? CLAIM_CHANGED : CLAIM_UNEQUAL;
    if (has(metric, GUARD_NO_DIRECTION) || (metric->guard.kind == GUARD_NONE && !metric->main))
        return CLAIM_CHANGED;
    return higher == has(metric, GUARD_LOWER_IS_WORSE) ? CLAIM_BETTER : CLAIM_WORSE;
}

/* No claim goes against the metric's own row in the table. */
static bool is_sure(const MetricChange *metric, const Ratios *ratios, double margin)
{
    double mean = ratios->sample.mean;
    return metric->estimate.verdict == (mean > 0 ? VERDICT_HIGHER : VERDICT_LOWER) &&
           fabs(mean) > margin;
}

static void weigh_guard(const Contrast *contrast, MetricChange *metric, double risk)
{
    Ratios ratios = ratios_of(contrast, metric);
    metric->harm = harm_of(metric, &ratios);
    bool can_harm = metric->guard.kind != GUARD_NONE && metric->guard.kind != GUARD_OWN;
    metric->negligible = percent(fabs(ratios.sample.mean)) < ratios.least_pct;
    if (is_sure(metric, &ratios, margin_of(&ratios, risk)) && !metric->negligible)
        metric->claim = claim_of_change(metric, ratios.sample.mean > 0);
    else if (can_harm && metric->harm.pct > 0 &&
             (ratios.nearest > SUSPECT_NOISES * ratios.noise ||
              metric->harm.least_pct > SUSPECT_PCT))
        metric->claim = CLAIM_SUSPECT;
    else
        metric->claim = CLAIM_LEVEL;
}

/* A change that the assumed noise cannot explain is claimed too, at a tenth of the risk. */
static void weigh_main(const Contrast *contrast, MetricChange *metric, double risk)
{
    Estimate estimate = metric->estimate;
    if (metric->pairs.count == 0) {
        metric->claim = CLAIM_MISSING;
        return;
    }
    Ratios ratios = ratios_of(contrast, metric);
    metric->harm = harm_of(metric, &ratios);
    if (metric->paired.bias_pct > 0)
        risk *= BIASED_MAIN_RISK / MAIN_RISK;
    metric->negligible = fabs(estimate.change_pct) < LEAST_MAIN_PCT;
    if (!verdict_differs(estimate.verdict))
        metric->claim = estimate.verdict == VERDICT_NO_DIFFERENCE ? CLAIM_LEVEL : CLAIM_WEAK;
    else if (metric->negligible)
        metric->claim = CLAIM_LEVEL;
    else if (paired_differs_at(&metric->paired, risk) ||
             is_sure(metric, &ratios, margin_with(&ratios, risk / 10, ASSUMED_PAIRS)))
        metric->claim = claim_of_change(metric, estimate.verdict == VERDICT_HIGHER);
    else
        metric->claim = CLAIM_CHANCE;
}

/* Sizes may differ between the designs, as long as both claim the same. */
static void check_designs(const Contrast *contrast, MetricChange *duet, double risk)
{
    MetricChange *free_run = contrast_find_free_run(contrast, duet);
    if (!free_run || free_run->pairs.count < 2 || duet->pairs.count < 2 ||
        duet->claim == free_run->claim ||
        !(claim_is_change(duet->claim) || claim_is_change(free_run->claim)))
        return;
    Ratios in_duet = ratios_of(contrast, duet), alone = ratios_of(contrast, free_run);
    double gap = fabs(in_duet.sample.mean - alone.sample.mean);
    if (percent(gap) < LEAST_TIMED_PCT ||
        gap <= margin_of(&in_duet, 0.05) + margin_of(&alone, risk))
        return;
    duet->claim = free_run->claim = CLAIM_DISPUTED;
    duet->estimate.verdict = VERDICT_INCONCLUSIVE;
}

static bool is_explained(const Contrast *contrast, const MetricChange *metric, double by_log_ratio)
{
    double multiple = ratios_of(contrast, metric).sample.mean / by_log_ratio;
    return multiple > 0 && multiple <= MOST_EXPLAINED;
}

/*
 * Whether a change is only the other side of one that was asked for: settings alter the work, and
 * with it the size of a vacuum; faster clients make more work; keeping to the budget takes longer.
 */
static bool follows(const Contrast *contrast, const MetricChange *metric, bool work_differs)
{
    const MetricChange *rounds = contrast_find(contrast, "rounds");
    const MetricChange *ratio = contrast_find(contrast, "cost_ratio");
    bool is_work = metric->guard.kind == GUARD_WORK || metric->guard.kind == GUARD_VACUUMS;
    bool is_total =
        is_work || metric->guard.kind == GUARD_RESOURCES || metric->guard.kind == GUARD_OUTCOME;
    if (is_total && rounds &&
        is_explained(contrast, metric, ratios_of(contrast, rounds).sample.mean))
        return true;
    if (contrast->by_settings && (is_work || (work_differs && has(metric, GUARD_PER_VACUUM))))
        return true;
    return has(metric, GUARD_PACED) && ratio && ratio->main &&
           is_explained(contrast, metric, -ratios_of(contrast, ratio).sample.mean);
}

static void excuse_what_follows(Contrast *contrast)
{
    bool work_differs = false;
    FOR_EACH(metric, contrast->metrics)
        work_differs |= metric->claim == CLAIM_UNEQUAL;
    FOR_EACH(metric, contrast->metrics) {
        bool sure = claim_is_change(metric->claim);
        if (!metric->main && metric->guard.kind != GUARD_NONE &&
            (sure || metric->claim == CLAIM_SUSPECT) && follows(contrast, metric, work_differs))
            metric->claim = sure ? CLAIM_FOLLOWS : CLAIM_LEVEL;
    }
}

static bool is_weighed(const MetricChange *metric)
{
    return metric->main || (metric->judged && metric->pairs.count > 0 &&
                            !metric_is(metric->name, METRIC_OF_METHOD));
}

typedef enum Group {
    GROUP_MAIN,
    GROUP_GUARDS,
    GROUP_OTHERS,
    GROUP_COUNT
} Group;

static Group group_of(const MetricChange *metric)
{
    return metric->main                       ? GROUP_MAIN
           : metric->guard.kind != GUARD_NONE ? GROUP_GUARDS
                                              : GROUP_OTHERS;
}

static void judge_contrast(Contrast *contrast, const double *sizes)
{
    const double risks[] = {MAIN_RISK, GUARD_RISK, OTHER_RISK};
    FOR_EACH(metric, contrast->metrics) {
        metric->estimate = paired_estimate(&metric->paired);
        metric->harm = (Harm){NAN, NAN, NAN};
        Group group = group_of(metric);
        if (is_weighed(metric))
            (metric->main ? weigh_main : weigh_guard)(contrast, metric,
                                                      risks[group] / sizes[group]);
    }
    FOR_EACH(metric, contrast->metrics)
        check_designs(contrast, metric, GUARD_RISK / fmax(1, sizes[GROUP_GUARDS]));
    excuse_what_follows(contrast);
}

void weighing_judge(Contrast *contrasts, size_t count, const char *variant)
{
    double sizes[GROUP_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        FOR_EACH(metric, contrasts[i].metrics)
            sizes[group_of(metric)] +=
                is_weighed(metric) && same_text(contrasts[i].variant, variant);
    for (size_t i = 0; i < count; i++)
        if (same_text(contrasts[i].variant, variant))
            judge_contrast(&contrasts[i], sizes);
}

const char *claim_name(Claim claim)
{
    static const char *const NAMES[CLAIM_COUNT] = {
        [CLAIM_UNEQUAL] = "unequal work", [CLAIM_WORSE] = "worse",
        [CLAIM_BETTER] = "better",        [CLAIM_CHANGED] = "different",
        [CLAIM_MISSING] = "not measured", [CLAIM_DISPUTED] = "inconclusive",
        [CLAIM_SUSPECT] = "inconclusive", [CLAIM_WEAK] = "inconclusive",
        [CLAIM_CHANCE] = "inconclusive",  [CLAIM_FOLLOWS] = "follows",
        [CLAIM_LEVEL] = "none",
    };
    return NAMES[claim];
}
