#include "rows.h"

#define HINT "info row-count-off shop.public.t"
#define WARNING "warning row-count-off shop.public.t"

static SampledTable *grown(ServerState *server, double then, double now)
{
    SampledTable *sample = add_sample(server, add_table(server, "shop.public.t"), now, 0);
    sample->row.reltuples = then;
    sample->row.n_mod_since_analyze = sample->row.n_ins_since_vacuum = fabs(now - then);
    sample->row.n_tup_upd = sample->row.n_tup_hot_upd = 0;
    sample->row.n_tup_del = fmax(then - now, 0);
    sample->dead_per_s = sample->hot_per_s = sample->inserts_per_s = 0;
    sample->observed_s = 5;
    return sample;
}

static SampledTable *off(ServerState *server, double then, double now)
{
    set_option(server, add_table(server, "shop.public.t"), GUC_AUTOVACUUM_ENABLED, 0);
    return grown(server, then, now);
}

static void grown_to(ServerState *server, double now)
{
    off(server, 1000, now);
}

static void grown_from(ServerState *server, double then)
{
    off(server, then, 300000);
}

static void shrunk_to(ServerState *server, double now)
{
    off(server, 100000, now);
}

static void counted_by_vacuum(ServerState *server, double then)
{
    off(server, then, 300000)->row.reltuples = 300000;
}

static void counters_reset(ServerState *server, double changes)
{
    off(server, 1e6, 10)->row.n_mod_since_analyze = changes;
}

static void updated(ServerState *server, double changes)
{
    RelationSample *row = &off(server, 200000, 200000)->row;
    row->n_mod_since_analyze = row->n_tup_upd = changes;
}

static void high_trigger(ServerState *server, double threshold)
{
    server->settings.of[GUC_AUTOVACUUM_ANALYZE_THRESHOLD].value = threshold;
    grown(server, 0, 300000);
}

static void watched_for(ServerState *server, double seconds)
{
    grown(server, 1000, 300000)->observed_s = seconds;
}

static void watched_at_short_naptime(ServerState *server, double seconds)
{
    server->settings.of[GUC_AUTOVACUUM_NAPTIME].value = 0.5;
    watched_for(server, seconds);
}

static void loaded_in_window(ServerState *server, double seconds)
{
    watched_for(server, seconds);
    add_table(server, "shop.public.t")->sample->inserts_per_s = 299000 / seconds;
}

static void being_analyzed(ServerState *server, double seconds)
{
    watched_for(server, seconds);
    add_polled_run(server, add_table(server, "shop.public.t"), 1)->is_analyze = true;
}

static void vacuumed_without_analyze(ServerState *server, double seconds_ago)
{
    RelationSample *row = &grown(server, 1000, 300000)->row;
    row->last_vacuum_us = AGO(seconds_ago);
    row->n_ins_since_vacuum = 0;
}

static void parent_saw(ServerState *server, double tuples)
{
    Table *root = add_table(server, "shop.public.events");
    add_sample(server, root, tuples, 0)->row.relkind = RELKIND_PARTITIONED;
    add_sample(server, add_table(server, "shop.public.events_1"), 200000, 0)
        ->row.owner_relation_id = root->id;
    add_sample(server, add_table(server, "shop.public.events_2"), 100000, 0)
        ->row.owner_relation_id = root->id;
}

/* The parent was analyzed an hour ago, and so was its child of 300,000 rows. */
static RelationSample *child_of(ServerState *server, const char *name)
{
    Table *parent = add_table(server, name);
    if (!parent->sample)
        add_sample(server, parent, 0, 0);
    RelationSample *row =
        &add_sample(server, add_table(server, "shop.public.child"), 300000, 0)->row;
    row->owner_relation_id = parent->id;
    row->n_mod_since_analyze = 0;
    return row;
}

static void child_changed(ServerState *server, double changes)
{
    child_of(server, "shop.public.t")->n_mod_since_analyze = changes;
}

static void child_analyzed_later(ServerState *server, double seconds)
{
    child_of(server, "shop.public.t")->last_analyze_us = AGO(3600 - seconds);
}

static void child_autoanalyzed_later(ServerState *server, double seconds)
{
    RelationSample *row = child_of(server, "shop.public.t");
    row->last_analyze_us = row->last_autoanalyze_us = AGO(3600 - seconds);
}

static void child_had(ServerState *server, double tuples)
{
    child_autoanalyzed_later(server, 1);
    set_answer(server, "rows_around", (Answer){.at = {tuples, tuples}});
}

static void child_first_seen_with(ServerState *server, double tuples)
{
    child_autoanalyzed_later(server, 1);
    set_answer(server, "rows_around", (Answer){.at = {NAN, tuples}});
}

static void only_the_top_is_current(ServerState *server, double seconds)
{
    child_autoanalyzed_later(server, seconds);
    Table *top = add_table(server, "shop.public.top");
    add_sample(server, top, 0, 0)->row.last_analyze_us = AGO(1);
    add_table(server, "shop.public.t")->sample->row.owner_relation_id = top->id;
}

#define UNJUDGED "info children-changed shop.public.t"
#define BEHIND "parent-behind-children shop.public.t"

int main(void)
{
    extern const Diagnosis stale_statistics_diagnosis;
    static const Row rows[] = {
        {"still small", grown_to, 99999, .findings = ""},
        {"large now", grown_to, 100000, WARNING,
         .says = "about 1,000 rows ... 100,000 now ... is off ... ANALYZE \"public\".\"t\";"},
        {"under three times off", grown_from, 100001, .findings = ""},
        {"three times", grown_from, 100000, .findings = HINT},
        {"under ten times", grown_from, 30001, .findings = HINT},
        {"ten times", grown_from, 30000, .findings = WARNING},
        {"shrunk to a tenth", shrunk_to, 10000, .findings = WARNING},
        {"a vacuum mends reltuples, but not the statistics", counted_by_vacuum, 1000, WARNING,
         .says = "about 1,000 rows"},
        {"a reset is no change", counters_reset, 49999, .findings = ""},
        {"with many changes it is", counters_reset, 50000, .findings = WARNING},
        {"fewer changes than rows", updated, 199999, .findings = ""},
        {"as many", updated, 200000, .findings = "info all-rows-changed shop.public.t"},
        {"the trigger is out of reach", high_trigger, 300000, WARNING,
         .says = "waits for 300,000 changes"},
        {"an analyze is about to come", high_trigger, 299999, .findings = ""},
        {"due for under three naptimes", watched_for, 179, .findings = ""},
        {"due for three", watched_for, 180, WARNING, .says = "none has finished"},
        {"under three seconds", watched_at_short_naptime, 2.9, .findings = ""},
        {"three seconds", watched_at_short_naptime, 3, .findings = WARNING},
        {"the load may just have ended", loaded_in_window, 1000, .findings = ""},
        {"an analyze is at work", being_analyzed, 1000, .findings = ""},
        {"a recent vacuum brought none", vacuumed_without_analyze, 179, .findings = ""},
        {"an old vacuum brought none", vacuumed_without_analyze, 180, .findings = WARNING},
        {"a parent near its partitions", parent_saw, 100001, .findings = ""},
        {"a parent far behind", parent_saw, 30000,
         "warning parent-behind-partitions shop.public.events", .says = "never their parent"},
        {"a parent without reltuples is left to never-analyzed", parent_saw, -1, .findings = ""},
        {"a child in which under two thirds changed", child_changed, 199999, .findings = ""},
        {"two thirds", child_changed, 200000, UNJUDGED,
         .says = "may be far off ... ANALYZE \"public\".\"t\"; ... EFFECT_NOT_JUDGED"},
        {"one command analyzed both", child_analyzed_later, 600, .findings = ""},
        {"another did the child", child_analyzed_later, 601, .findings = UNJUDGED},
        {"autovacuum did the child first", child_autoanalyzed_later, 0, .findings = ""},
        {"and since", child_autoanalyzed_later, 1, .findings = UNJUDGED},
        {"samples show that it grew little", child_had, 100001, .findings = ""},
        {"three times", child_had, 100000, .findings = "info " BEHIND},
        {"ten times", child_had, 30000, "warning " BEHIND,
         .says = "only for changes to its own rows"},
        {"or shrank to a tenth", child_had, 3e6, .findings = "warning " BEHIND},
        {"later samples alone can show growth", child_first_seen_with, 30000,
         .findings = "warning " BEHIND},
        {"but not that there was none", child_first_seen_with, 300000, .findings = UNJUDGED},
        {"each level has its own statistics", only_the_top_is_current, 1, .findings = UNJUDGED},
    };
    return test_diagnosis(&stale_statistics_diagnosis, rows, COUNT_OF(rows));
}
