#include "simulate/id_pace.h"

#include "base/bisect.h"

#define HOUR_S 3600.0
#define WEEK_S (7 * 24 * HOUR_S)
#define SHORTEST_WINDOW_S (HOUR_S / 64)
#define LEAST_SPREAD 1.05

/*
 * Load has a rhythm of days and weeks. This power of the time ahead over the sampled time gives a
 * factor of 1.3 for a week from a day, and of 3.6 for a week from two minutes.
 */
#define UNSEEN_POWER 0.15

typedef struct Used {
    double at_s, ids;
} Used;

typedef LIST(Used) Usage;

static double per_s_between(const Used *from, const Used *to)
{
    return (to->ids - from->ids) / (to->at_s - from->at_s);
}

static double recent_per_s(Usage usage, double length_s)
{
    const Used *last = &usage.items[usage.count - 1];
    size_t at;
    BISECT(at, usage.count - 2, usage.items[at].at_s < last->at_s - length_s);
    return per_s_between(&usage.items[at], last);
}

static Bounds paces_over(Usage usage, double stretch_s, double per_s)
{
    Bounds range = {per_s, per_s};
    const Used *to = usage.items, *end = usage.items + usage.count;
    FOR_EACH(from, usage) {
        while (to < end && to->at_s - from->at_s < stretch_s)
            to++;
        if (to == end)
            break;
        range = (Bounds){fmin(range.low, per_s_between(from, to)),
                         fmax(range.high, per_s_between(from, to))};
    }
    return range;
}

IdPace id_pace_of(SampleTimes samples, IdKind kind, double factor)
{
    Usage usage = {0};
    const SampleTime *before = NULL;
    double ids = 0;
    FOR_EACH(sample, samples)
        if (is_known(sample_next_id(sample, kind)) &&
            (!before || sample->sampled_us > before->sampled_us)) {
            ids += before ? factor * sample_ids_between(before, sample, kind) : 0;
            LIST_ADD(usage) = (Used){sample->sampled_us / 1e6, ids};
            before = sample;
        }
    IdPace pace = {.sampled_s =
                       usage.count > 1 ? usage.items[usage.count - 1].at_s - usage.items->at_s : 0};
    for (int i = 0; usage.count > 1 && i < PACE_WINDOWS; i++) {
        double length_s = ldexp(SHORTEST_WINDOW_S, i);
        double per_s = recent_per_s(usage, fmax(length_s, HOUR_S));
        Bounds seen = paces_over(usage, fmin(length_s, pace.sampled_s / 2), per_s);
        pace.windows[i] = (PaceWindow){
            length_s,
            per_s,
            {known_or(quotient(seen.low, per_s), 1), known_or(quotient(seen.high, per_s), 1)}};
    }
    free(usage.items);
    return pace;
}

static double ids_of(const PaceWindow *window)
{
    return window->per_s * window->length_s;
}

Estimate id_pace_for(const IdPace *pace, double ids)
{
    if (!(pace->sampled_s > 0))
        return (Estimate){NAN, NAN, NAN};
    const PaceWindow *window = pace->windows, *last = window + PACE_WINDOWS - 1;
    while (window < last && ids_of(window) < ids)
        window++;
    /* Interpolate between two windows, so that tables of nearly one age get nearly one time. */
    double per_s = window->per_s;
    if (window > pace->windows && ids_of(window) >= ids)
        per_s = ids / (window[-1].length_s *
                       (1 + (ids - ids_of(window - 1)) / (ids_of(window) - ids_of(window - 1))));
    double unseen = fmax(fmin(ids / per_s, WEEK_S) / pace->sampled_s, 1);
    double doubt = LEAST_SPREAD * pow(unseen, UNSEEN_POWER);
    return (Estimate){per_s, per_s * fmin(window->spread.low / LEAST_SPREAD, 1 / doubt),
                      per_s * fmax(window->spread.high * LEAST_SPREAD, doubt)};
}
