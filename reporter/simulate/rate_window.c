#include "simulate/rate_window.h"

#include "autovacuum/wraparound.h"
#include "simulate/changes.h"
#include "simulate/write_history.h"

#define LONGEST_US 86400e6
#define LEAST_US (1e6 * LEAST_RATE_S)
#define STALE_US 3600e6 /* of log after the last sample */

const Column sample_time_columns[] = {COLUMN(SampleTime, id),
                                      COLUMN(SampleTime, sampled_us),
                                      COLUMN(SampleTime, major),
                                      COLUMN(SampleTime, polls),
                                      COLUMN(SampleTime, worker_polls),
                                      COLUMN(SampleTime, in_recovery),
                                      COLUMN(SampleTime, next_xid),
                                      COLUMN(SampleTime, next_multixact),
                                      {0}};

double sample_ids_between(const SampleTime *from, const SampleTime *to, IdKind kind)
{
    double first = sample_next_id(from, kind), last = sample_next_id(to, kind);
    if (kind == ID_TRANSACTION || !is_known(first + last)) /* which has its epoch */
        return larger(last - first, 0);
    return (double)wraparound_age_of((int64_t)last, (int64_t)first);
}

static bool bears_on_vacuums(Guc guc)
{
    return is_cost_setting(guc) || is_trigger_setting(guc) || guc == GUC_AUTOVACUUM;
}

static double present_since_us(const ServerState *server)
{
    double since_us = known_or(server->filter.since_us, -INFINITY);
    for (Guc guc = 0; guc < SETTING_COUNT; guc++)
        if (bears_on_vacuums(guc))
            since_us = fmax(since_us, server->settings.of[guc].since_us);
    return since_us;
}

/* Samples from before such a pause would only hide how steady the writes are. */
static bool is_long_pause(double pause_us, double sampled_since_us)
{
    return pause_us > 2 * sampled_since_us && sampled_since_us >= LEAST_US;
}

static RateWindow sampled_window(SampleTimes samples, double since_us)
{
    if (samples.count == 0 || samples.items[samples.count - 1].in_recovery)
        return (RateWindow){RATES_UNKNOWN, .span = {NAN, NAN}};
    SampleTime *last = &samples.items[samples.count - 1], *first = last;
    /* A clock that was set back ends the window too. */
    while (first > samples.items && first[-1].sampled_us >= since_us &&
           first[-1].sampled_us < first->sampled_us &&
           !is_long_pause(first->sampled_us - first[-1].sampled_us,
                          last->sampled_us - first->sampled_us))
        first--;
    return (RateWindow){RATES_FROM_SAMPLES,
                        {first->sampled_us, last->sampled_us},
                        {.items = first, .count = (size_t)(last - first) + 1}};
}

static bool samples_suffice(TimeSpan sampled, TimeSpan logged)
{
    return sampled.last_us - sampled.first_us >= fmin(LEAST_US, logged.last_us - logged.first_us) &&
           sampled.last_us >= logged.last_us - STALE_US;
}

RateWindow rate_window_choose(const ServerState *server, SampleTimes samples, TimeSpan logged)
{
    double since_us = present_since_us(server);
    RateWindow sampled = sampled_window(samples, since_us);
    logged.first_us = larger(logged.first_us, since_us);
    if (!is_known(logged.last_us) || samples_suffice(sampled.span, logged))
        return sampled;
    return (RateWindow){RATES_FROM_LOG, .span = logged};
}

RateWindow rate_window_read(Loader *loader, const ServerState *server)
{
    static const Column span_columns[] = {
        COLUMN(TimeSpan, first_us), COLUMN(TimeSpan, last_us), {0}};
    const Param *params =
        PARAMS({"server", value_integer(server->id)},
               {"since_us", value_real(known_or(server->filter.since_us, -0x1p62))},
               {"until_us", value_real(known_or(server->filter.until_us, 0x1p62))},
               {"longest_us", value_real(LONGEST_US)});
    loader_use(loader, "schemas/simulate/window.sql");
    LOADER_READ(samples, SampleTime, loader, "samples", params, {sample_time_columns, 0});
    LOADER_READ(logged, TimeSpan, loader, "log", params, {span_columns, 0});
    return rate_window_choose(server, (SampleTimes){.items = samples.items, .count = samples.count},
                              logged.count > 0 ? logged.items[0] : (TimeSpan){NAN, NAN});
}
