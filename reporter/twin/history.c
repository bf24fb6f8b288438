#include "twin/history.h"

#include "base/bisect.h"
#include "simulate/readings.h"

#define LAG_S 1.5           /* by so much a counter may be late */
#define CHANCE_SIGMAS 3.0   /* of a count of rows, which is no change of pace */
#define FAINT_SHARE 0.01    /* of all rows; so small a difference is noise too */
#define LEAST_BURST_ROWS 50 /* as many as make an empty table due */
#define PAUSE_SHARE 0.25    /* of the mean pace */

static Writes counters_of(const RelationSample *row)
{
    return (Writes){0,
                    row->n_tup_ins,
                    row->n_tup_upd,
                    row->n_tup_del,
                    row->n_tup_hot_upd,
                    row->n_tup_newpage_upd};
}

/* a + times * b */
static Writes combine(Writes a, double times, Writes b)
{
    return (Writes){a.at_s + times * b.at_s,       a.inserted + times * b.inserted,
                    a.updated + times * b.updated, a.deleted + times * b.deleted,
                    a.hot + times * b.hot,         a.moved + times * b.moved};
}

bool was_truncated(const RelationSample *before, const RelationSample *after)
{
    return after->unbroken_since_id == before->unbroken_since_id &&
           after->vacuum_count + after->autovacuum_count ==
               before->vacuum_count + before->autovacuum_count &&
           after->n_ins_since_vacuum - before->n_ins_since_vacuum <
               (after->n_tup_ins - before->n_tup_ins) / 2 &&
           after->was_rewritten;
}

/* A queue is vacuumed between any two samples, so only its size shows that inserts were lost. */
static double share_not_gained(const RelationSample *first, const RelationSample *last)
{
    double inserted = last->n_tup_ins - first->n_tup_ins,
           deleted = last->n_tup_del - first->n_tup_del;
    double lost =
        inserted - deleted - fmax(last->n_live_tup, last->reltuples + last->n_mod_since_analyze);
    return lost > 0 ? lost / (inserted + deleted) : 0;
}

/* The share of writes that were rolled back. 0 across a TRUNCATE or a reset, which look alike. */
static double lost_share(const RelationSample *rows, size_t count)
{
    CounterReading *readings = xcalloc(count, sizeof *readings);
    bool is_comparable = rows[count - 1].unbroken_since_id == rows->unbroken_since_id;
    for (size_t i = 0; i < count; i++) {
        readings[i] = reading_counters(&(Reading){NULL, &(SampleTime){0}, &rows[i]});
        is_comparable &= i == 0 || !was_truncated(&rows[i - 1], &rows[i]);
    }
    double share = is_comparable ? rolled_back_share(readings, count) : 0;
    double least = is_comparable ? share_not_gained(rows, &rows[count - 1]) : 0;
    share = least > 0 ? fmax(share, least) : share;
    free(readings);
    return share;
}

TableHistory table_history_new(const RelationSample *rows, const double *at_s, size_t count,
                               double start_us)
{
    Writes *writes = xcalloc(count, sizeof *writes);
    for (size_t i = 0; i < count; i++) {
        if (i > 0) {
            bool is_unbroken = rows[i].unbroken_since_id == rows[i - 1].unbroken_since_id;
            writes[i] = combine(combine(writes[i - 1], 1, counters_of(&rows[i])),
                                is_unbroken ? -1 : 0, counters_of(&rows[i - 1]));
        }
        writes[i].at_s = at_s[i];
    }
    double lost = lost_share(rows, count), deleted = writes[count - 1].deleted;
    for (size_t i = 0; i < count; i++)
        writes[i].deleted +=
            fmax(lost * (writes[i].inserted + writes[i].deleted), -writes[i].deleted);
    return (TableHistory){rows, writes, count, start_us, writes[count - 1].deleted - deleted};
}

void table_history_free(TableHistory *history)
{
    free(history->writes);
    *history = (TableHistory){0};
}

static Writes interpolate(const Writes *from, const Writes *to, double at_s)
{
    double share = known_or(quotient(at_s - from->at_s, to->at_s - from->at_s), 0);
    return combine(*from, share, combine(*to, -1, *from));
}

Writes table_history_at(const TableHistory *history, double at_us)
{
    const Writes *writes = history->writes, *last = &writes[history->count - 1];
    double at_s = (at_us - history->start_us) / 1e6;
    if (at_s >= last->at_s)
        return *last;
    if (at_s > writes->at_s) {
        size_t next;
        BISECT(next, history->count, writes[next].at_s < at_s);
        return interpolate(&writes[next - 1], &writes[next], at_s);
    }
    Writes ever = combine((Writes){0}, -1, counters_of(history->rows));
    Writes then = is_known(at_s) ? interpolate(writes, last, at_s) : ever;
    return (Writes){at_s,
                    fmax(then.inserted, ever.inserted),
                    fmax(then.updated, ever.updated),
                    fmax(then.deleted, ever.deleted),
                    fmax(then.hot, ever.hot),
                    larger(then.moved, ever.moved)};
}

Writes table_history_between(const TableHistory *history, double from_us, double until_us)
{
    return combine(table_history_at(history, until_us), -1, table_history_at(history, from_us));
}

/* How far the count strays from a steady pace, in multiples of the noise. */
static double straying(double rows, double steady, double stretch_rows, double stretch_s,
                       double all_rows)
{
    return fabs(rows - steady) / (1 + FAINT_SHARE * all_rows + CHANCE_SIGMAS * sqrt(stretch_rows) +
                                  LAG_S * stretch_rows / stretch_s);
}

/* The point between the two that strays the most, if any does. */
static const Writes *find_turn(const Writes *from, const Writes *to, Writes all)
{
    const Writes *turn = NULL;
    Writes stretch = combine(*to, -1, *from);
    double most = 1, seconds = stretch.at_s;
    for (const Writes *at = from + 1; at < to; at++) {
        Writes steady = interpolate(from, to, at->at_s);
        double stray = fmax(
            straying(at->inserted, steady.inserted, stretch.inserted, seconds, all.inserted),
            fmax(straying(at->updated, steady.updated, stretch.updated, seconds, all.updated),
                 straying(at->deleted, steady.deleted, stretch.deleted, seconds, all.deleted)));
        if (stray > most) {
            most = stray;
            turn = at;
        }
    }
    return turn;
}

static bool is_pause(double rows, double mean_rows)
{
    return mean_rows >= LEAST_BURST_ROWS && rows < PAUSE_SHARE * mean_rows;
}

/* Whether one kind of write has paused between that point and the next. */
static bool pauses_after(const Writes *at, Writes all)
{
    Writes step = combine(at[1], -1, *at);
    Writes mean = combine((Writes){0}, step.at_s / all.at_s, all);
    return is_pause(step.inserted, mean.inserted) || is_pause(step.updated, mean.updated) ||
           is_pause(step.deleted, mean.deleted);
}

Pace table_history_pace(const TableHistory *history, Writes backlog, double period_s)
{
    const Writes *from = history->writes, *last = &from[history->count - 1];
    Pace pace = {0};
    backlog.at_s = 0;
    LIST_ADD(pace) = backlog;
    if (from->at_s > 0)
        LIST_ADD(pace) = combine(backlog, 1, *from);
    while (from < last) {
        /* However short, a pause is kept: it spares a small table a vacuum. */
        const Writes *to = from + 1;
        while (to < last && pauses_after(to, *last) == pauses_after(from, *last))
            to++;
        for (const Writes *turn; (turn = find_turn(from, to, *last));)
            to = turn;
        LIST_ADD(pace) = combine(backlog, 1, *to);
        from = to;
    }
    pace.items[pace.count - 1].at_s = period_s;
    return pace;
}

/*
 * The rows since the vacuum before, if the last one lies less than `lead` rows back. That of a long
 * cycle could outlast the warm-up, and such a table loses little by starting clean.
 */
static double rewound(double backlog, double lead, double cycle)
{
    double rows = backlog - lead;
    return rows < 0 && cycle > 0 && cycle <= 2 * lead ? rows + cycle * ceil(-rows / cycle)
                                                      : fmax(rows, 0);
}

Writes pace_lead_in(const TwinTable *table, double lead_s)
{
    const Writes *first = table->pace.items, *last = &first[table->pace.count - 1];
    Writes all = combine(*last, -1, *first);
    double laps = floor(lead_s / all.at_s), from_s = (laps + 1) * all.at_s - lead_s;
    size_t next;
    BISECT(next, table->pace.count - 1, next == 0 || first[next].at_s < from_s);
    Writes lead =
        combine(combine(*last, -1, interpolate(&first[next - 1], &first[next], from_s)), laps, all);
    double written = all.updated + all.deleted;
    double share = known_or(quotient(all.updated, written), 0);
    double dying = rewound(first->updated + first->deleted, lead.updated + lead.deleted,
                           table->cycle_s * written / all.at_s);
    double inserted = rewound(first->inserted, lead.inserted,
                              known_if(all.inserted > 2 * written, table->insert_threshold));
    Writes start = {0, inserted, share * dying, .deleted = (1 - share) * dying};
    Writes offset = combine(combine(start, 1, lead), -1, *first);
    offset.at_s = 0;
    return offset;
}
