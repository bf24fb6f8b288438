#include "autovacuum/triggers.h"

#include <math.h>

/* The server computes in float4, which shows at the very boundary. */
static double trigger(TriggerSettings settings, double reltuples, double share)
{
    return (float)settings.threshold +
           (float)settings.scale_factor * (float)fmax(reltuples, 0) * (float)share;
}

double trigger_dead_tuples(TriggerSettings settings, double max_threshold, double reltuples)
{
    double uncapped = trigger(settings, reltuples, 1);
    return max_threshold >= 0 && uncapped > (float)max_threshold ? (float)max_threshold : uncapped;
}

double trigger_inserted_tuples(TriggerSettings settings, double reltuples, double unfrozen_share,
                               int major)
{
    if (major < 13 || settings.threshold < 0)
        return NAN;
    return trigger(settings, reltuples, major >= 18 ? unfrozen_share : 1);
}
