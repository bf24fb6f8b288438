/* Which holders of the horizon last, and which tables each of them harms. */
#include "state/dead_rows.h"
#include "state/loader.h"
#include "state/reach.h"

/* How long a holder may stand still in normal work. */
#define SESSION_S 4
#define FEEDBACK_S 12 /* a standby reports every 10 s */
#define DECODING_S 60 /* a logical slot moves on every 15 s or so */
#define PACE_MARGIN 2 /* times those, where the time is estimated from the pace of transactions */

#define LEAST_PACE_XIDS 10 /* in the window, to show a pace at all */

#define MANY_XIDS 1000000 /* no passing xmin is this old */
#define FAR_PAST 1.5      /* times the trigger; after LONG_S, past it is enough */
#define LONG_S 60
#define BUSY_S 10     /* on a table that is written so fast that it is usually past its trigger */
#define WORKING_S 600 /* a session at work must have outlasted a vacuum, or this */

/* Of all the rows that a holder keeps. */
#define MANY_TUPLES 10000
#define MANY_BYTES (8 * 1048576.0)

static bool surely_lasts(const Holder *holder, const Samples *samples, double behind_s)
{
    if (holder->idle)
        return holder->kind == HOLDER_SLOT || holder->held_s >= 1;
    if (behind_s >= holder->usual_s || holder->held_age >= MANY_XIDS)
        return true;
    if (is_known(holder->row.since_us))
        return holder->held_s >= holder->usual_s &&
               holder->held_age >= holder->usual_s * known_or(samples->xids_per_s, 0);
    return holder->paced_s >= PACE_MARGIN * holder->usual_s && behind_s > 0;
}

/* A reader of a logical slot may come in batches, at a rhythm of its own. */
static double usual_standstill_s(const Holder *holder)
{
    if (holder->catalogs_only)
        return fmax(DECODING_S, smaller(PACE_MARGIN * holder->former_lag_s, WORKING_S));
    return holder->kind == HOLDER_STANDBY || holder->kind == HOLDER_READER ||
                   (holder->kind == HOLDER_SLOT && same_text(holder->row.state, "active"))
               ? FEEDBACK_S
               : SESSION_S;
}

/* A session between two statements is at work, and so is a logical slot between two batches. */
static bool is_idle(const Holder *holder, double idle_s)
{
    const char *state = holder->row.state ? holder->row.state : "";
    if (same_text(state, "inactive"))
        return !holder->catalogs_only || idle_s >= holder->usual_s ||
               !(holder->likely_s < holder->usual_s);
    return holder->kind == HOLDER_PREPARED ||
           (slice_starts_with(slice_of(state), SLICE("idle")) && !(idle_s < 1));
}

static void judge_lasting(Holder *holder, const Samples *samples)
{
    const HorizonSample *row = &holder->row;
    double now_us = samples->latest.sampled_us, idle_s = (now_us - row->idle_since_us) / 1e6;
    double seen_us =
        holder->catalogs_only && is_known(row->xmin) ? holder->catalog_seen_us : row->first_seen_us;
    double behind_s = (now_us - seen_us) / 1e6;
    holder->held_age = fmax(holder->catalogs_only ? holder->catalog_xid_age : holder->xid_age, 0);
    holder->held_s = known_or((now_us - row->since_us) / 1e6, fmax(behind_s, idle_s));
    holder->usual_s = usual_standstill_s(holder);
    double paced_s = quotient(holder->held_age, samples->xids_per_s);
    /* A window too short to show how far behind it is has a pace that is recent enough to tell. */
    holder->paced_s = known_if(
        !is_known(row->since_us) && samples->window_s < PACE_MARGIN * holder->usual_s, paced_s);
    bool began_unseen = !is_known(row->since_us) && behind_s >= samples->window_s;
    bool has_pace = samples->xids_per_s * samples->window_s >= LEAST_PACE_XIDS;
    holder->likely_s =
        began_unseen ? known_if(has_pace, fmax(holder->held_s, paced_s)) : holder->held_s;
    holder->idle = is_idle(holder, idle_s);
    bool proven = surely_lasts(holder, samples, behind_s);
    holder->unproven = !proven && began_unseen && holder->held_age > 0 &&
                       !(holder->catalogs_only && holder->likely_s < holder->usual_s);
    holder->lasting = proven || holder->unproven;
}

bool holder_reaches_database(const Holder *holder, const char *database)
{
    return holder->holds_all_databases ||
           xmin_reaches(holder->row.holder_kind, holder->row.database_name, holder->other_databases,
                        database);
}

static bool reaches(const Holder *holder, const Table *table)
{
    const RelationSample *row = &table->sample->row;
    if (holder->catalogs_only)
        return holder->held_age > 0 &&
               (same_text(table->name.schema, "pg_catalog") ||
                (same_text(table->name.schema, "pg_toast") && row->oid < FIRST_USER_OID));
    return holder->held_age > holder->row.is_own_xid &&
           holder_reaches_database(holder, row->is_shared ? NULL : table->name.database);
}

/*
 * Rows that died before the holder began are not held. A vacuum since then has removed them; else
 * the samples may show how many they were.
 */
static bool keeps_dead_rows(const ServerState *server, const Holder *holder, const Table *table,
                            bool vacuumed_since)
{
    const SampledTable *sample = table->sample;
    double dead = sample->row.n_dead_tup, dying_per_s = sample->dead_per_s + sample->hot_per_s;
    double least = (holder->held_s >= LONG_S ? 1 : FAR_PAST) * sample->dead_threshold;
    bool busy = dying_per_s * LONG_S > sample->dead_threshold;
    if (dead <= least || (busy && holder->unproven))
        return false;
    if (vacuumed_since)
        return true;
    bool may_have_been_vacuumed =
        !is_known(holder->row.since_us) && is_known(sample->row.last_vacuum_us);
    bool at_work =
        holder->kind == HOLDER_SESSION && !holder->idle && !(holder->held_s >= WORKING_S);
    if (at_work || !(sample->rules.enabled || may_have_been_vacuumed))
        return false;
    double before = dead_rows_at(server, &sample->row, holder->row.since_us);
    double likely_s = larger(holder->held_s, known_or(holder->paced_s, 0));
    return dead - known_or(before, 0) > least &&
           (!busy || likely_s >= LONG_S ||
            (likely_s >= BUSY_S && known_or(dead - before, dying_per_s * likely_s) >= dead / 2));
}

/* Returns whether it keeps the table's dead rows, or may. */
static bool judge_table(const ServerState *server, Holder *holder, const Table *table)
{
    SampledTable *sample = table->sample;
    bool vacuumed_since =
        sample->row.last_vacuum_us > server->samples->latest.sampled_us - 1e6 * holder->held_s;
    if (!reaches(holder, table))
        return false;
    sample->in_reach = true;
    /* A vacuum that began before the holder is removing them. */
    if (sample->oldest_run_us < holder->row.since_us ||
        !keeps_dead_rows(server, holder, table, vacuumed_since))
        return false;
    bool certain =
        !holder->unproven || vacuumed_since || dead_rows_outlasted_visit(&sample->row, LONG_S);
    bool worst_is_certain = holder->held_tables > 0;
    if (!holder->worst || certain > worst_is_certain ||
        (certain == worst_is_certain &&
         sample->row.n_dead_tup > holder->worst->sample->row.n_dead_tup)) {
        holder->worst = table;
        holder->worst_vacuumed_since = vacuumed_since;
    }
    holder->held_tables += certain;
    sample->held |= certain;
    sample->held_through_vacuum |= vacuumed_since;
    return true;
}

/*
 * Work that may soon end by itself must already have cost room. It takes less where nothing will
 * end the hold, or where it has gone on for long. One that began at an unknown time may have.
 */
static bool does_harm(const Holder *holder, bool rows_are_harmful)
{
    bool will_stay = holder->idle || holder->kind == HOLDER_SETTING;
    if (!will_stay && holder->likely_s < PASSING_HOLD_S)
        return rows_are_harmful && holder->kept_bytes >= MANY_BYTES;
    return holder->worst &&
           (holder->kept_tuples >= MANY_TUPLES || holder->kept_bytes >= MANY_BYTES ||
            fmax(holder->held_s, holder->likely_s / PACE_MARGIN) >=
                (will_stay ? PASSING_HOLD_S : WORKING_S));
}

typedef LIST(const Table *) Tables;

static void judge_holder(const ServerState *server, Holder *holder, Tables past_trigger,
                         bool catalogs_only)
{
    holder->catalogs_only = catalogs_only;
    holder->worst = NULL;
    holder->held_tables = holder->kept_tuples = holder->kept_bytes = 0;
    judge_lasting(holder, server->samples);
    double live = 0;
    bool harmful = false;
    FOR_EACH(table, past_trigger) {
        const SampledTable *sample = (*table)->sample;
        if (!holder->lasting || !judge_table(server, holder, *table))
            continue;
        holder->kept_tuples += sample->row.n_dead_tup;
        holder->kept_bytes += sample->dead_bytes;
        live += sample->live_tuples;
        harmful |= sample->dead_rows_harm || (sample->dead_bytes >= MANY_BYTES &&
                                              sample->row.n_dead_tup > sample->live_tuples / 2);
    }
    holder->harms = does_harm(
        holder, harmful || dead_rows_are_harmful(holder->kept_tuples, live, holder->kept_bytes));
}

void holders_judge(ServerState *server)
{
    Tables past_trigger = {0};
    FOR_EACH_TABLE(table, server)
        if (table->sample &&
            table->sample->row.n_dead_tup > larger(table->sample->dead_threshold, FEW_DEAD_ROWS))
            LIST_ADD(past_trigger) = table;
    FOR_EACH(holder, server->samples->holders) {
        holder->oldest_age = fmax(fmax(holder->xid_age, holder->catalog_xid_age), 0);
        judge_holder(server, holder, past_trigger, !is_known(holder->xid_age));
        /* A standby's slot also passes on the catalog_xmin of the logical slots there. */
        if (!holder->harms && holder->catalog_xid_age > holder->xid_age)
            judge_holder(server, holder, past_trigger, true);
    }
    free(past_trigger.items);
}
