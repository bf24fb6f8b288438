#include "simulate/horizon.h"

#include "autovacuum/wraparound.h"
#include "base/bisect.h"
#include "state/reach.h"

#define MOST_HELD_SHARE 0.5 /* of the sampled time, in one hold */
#define UNUSUAL 2           /* times the longest hold that has ended */

/* One id that a kind of holder stood at. */
typedef struct SampledHold {
    const char *holder_kind, *database_name, *inherited_in;
    bool holds_all_databases, catalogs_only;
    double id, since_us, first_seen_us, last_us;
    HeldTime time;
} SampledHold;

/* The tables that the same holders reach. */
typedef struct Reach {
    const char *database; /* NULL for the catalogs that all share */
    bool catalogs;
    TableHorizon horizon;
} Reach;

struct Horizon {
    LIST(SampledHold) holds;
    Bounds span;
    LIST(Reach) reaches;
};

/* When that id was assigned; NaN if before the samples. */
static double assigned_us(SampleTimes samples, size_t seen_at, double id)
{
    double next = samples.items[seen_at].next_xid;
    if (!is_known(next))
        return NAN;
    double full_id = next - (double)wraparound_age_of((int64_t)next, (int64_t)id);
    size_t at;
    BISECT(at, seen_at, samples.items[at].next_xid <= full_id);
    if (at == 0)
        return NAN;
    const SampleTime *before = &samples.items[at - 1], *after = before + 1;
    return before->sampled_us +
           (after->sampled_us - before->sampled_us) *
               known_or(quotient(full_id - before->next_xid, after->next_xid - before->next_xid),
                        1);
}

/*
 * A transaction may be older than its snapshot, so the id tells when the hold began. It ended at
 * some time before the next sample.
 */
static HeldTime time_of(const SampledHold *hold, SampleTimes samples)
{
    size_t at;
    BISECT(at, samples.count - 1, samples.items[at].sampled_us < hold->last_us);
    double from_us = fmax(assigned_us(samples, at, hold->id), hold->since_us);
    return (HeldTime){fmin(known_or(from_us, hold->first_seen_us), hold->last_us) / 1e6,
                      (hold->last_us + samples.items[at + (at + 1 < samples.count)].sampled_us) /
                          2e6};
}

Horizon *horizon_read(Loader *loader, RateWindow window, const Param *params)
{
    static const Column columns[] = {
        COLUMN(SampledHold, holder_kind),   COLUMN(SampledHold, database_name),
        COLUMN(SampledHold, inherited_in),  COLUMN(SampledHold, holds_all_databases),
        COLUMN(SampledHold, catalogs_only), COLUMN(SampledHold, id),
        COLUMN(SampledHold, since_us),      COLUMN(SampledHold, first_seen_us),
        COLUMN(SampledHold, last_us),       {0}};
    LOADER_READ(holds, SampledHold, loader, "holds", params, {columns, 0});
    FOR_EACH(hold, holds)
        hold->time = time_of(hold, window.samples);
    Horizon horizon = {{holds.items, holds.count, 0},
                       .span = {window.span.first_us / 1e6, window.span.last_us / 1e6}};
    return xmemdup(&horizon, sizeof horizon);
}

void horizon_free(Horizon *horizon)
{
    if (!horizon)
        return;
    FOR_EACH(reach, horizon->reaches)
        free((void *)reach->horizon.holds.items);
    free(horizon->reaches.items);
    free(horizon);
}

static bool holds_back(const SampledHold *hold, const Reach *reach)
{
    return hold->catalogs_only
               ? reach->catalogs
               : hold->holds_all_databases || xmin_reaches(hold->holder_kind, hold->database_name,
                                                           hold->inherited_in, reach->database);
}

/* The length of a hold that fills most of the time, or far outlasts all that ended; else 0. */
static double lasting_s(const HeldTimes *holds)
{
    double ended_s = 0;
    for (const HeldTime *hold = holds->items; hold < holds->items + holds->count; hold++)
        if (hold->until_s < holds->period.high)
            ended_s = fmax(ended_s, hold->until_s - hold->from_s);
    double usual_s =
        fmin(UNUSUAL * ended_s, MOST_HELD_SHARE * (holds->period.high - holds->period.low));
    return holds->longest_s > usual_s ? holds->longest_s : 0;
}

static TableHorizon horizon_of_reach(const Horizon *horizon, const Reach *reach)
{
    LIST(HeldTime) times = {0};
    FOR_EACH(hold, horizon->holds)
        if (holds_back(hold, reach) && hold->time.until_s > hold->time.from_s)
            LIST_ADD(times) = hold->time;
    HeldTimes holds = held_times_of(times.items, times.count, horizon->span);
    return (TableHorizon){holds, lasting_s(&holds)};
}

TableHorizon horizon_of_table(Horizon *horizon, const Table *table, const RelationSample *row)
{
    Reach own = {row->is_shared ? NULL : table->name.database,
                 .catalogs = row->oid < FIRST_USER_OID};
    FOR_EACH(reach, horizon->reaches)
        if (reach->catalogs == own.catalogs &&
            (reach->database == own.database || same_text(reach->database, own.database)))
            return reach->horizon;
    own.horizon = horizon_of_reach(horizon, &own);
    LIST_ADD(horizon->reaches) = own;
    return own.horizon;
}
