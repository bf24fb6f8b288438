#include "rows.h"

#include <stdio.h>

#define NONE_WILL_COME "warning no-vacuum-will-come shop.public.t"
#define NONE_CAME "warning no-vacuum-came shop.public.t"
#define SURVIVE "warning survive-vacuums shop.public.t"

/* All of its dead rows may have died just now. */
static SampledTable *fresh(ServerState *server, const char *name, double live, double dead)
{
    SampledTable *sample = add_sample(server, add_table(server, name), live, dead);
    sample->row.n_mod_since_analyze = sample->row.n_tup_del = dead;
    sample->row.n_ins_since_vacuum = sample->row.n_tup_upd = 0;
    sample->row.relpages = 100;
    sample->dead_per_s = sample->hot_per_s = sample->inserts_per_s = 0;
    sample->observed_s = 5;
    return sample;
}

static SampledTable *off(ServerState *server, double live, double dead)
{
    set_option(server, add_table(server, "shop.public.t"), GUC_AUTOVACUUM_ENABLED, 0);
    return fresh(server, "shop.public.t", live, dead);
}

static void off_with_dead(ServerState *server, double dead)
{
    off(server, 1000, dead);
}

static void off_with_live(ServerState *server, double live)
{
    off(server, live, 200000);
}

static void wide_rows(ServerState *server, double dead_mb)
{
    off(server, 10000, 10000)->row.relpages = 128 * dead_mb;
}

static void large_with_share(ServerState *server, double share)
{
    off(server, 1e6, share * 1e6)->row.relpages = 1e5;
}

static void counters_reset(ServerState *server, double reltuples)
{
    RelationSample *row = &off(server, 0, 150000)->row;
    row->reltuples = reltuples;
    row->last_analyze_us = NAN;
    row->n_tup_ins = 0;
}

/* 600,000 rows were vacuumed and analyzed. 540,000 were deleted, and VACUUM FULL followed. */
static RelationSample *rewritten(ServerState *server)
{
    RelationSample *row = &off(server, 60000, 540000)->row;
    row->was_rewritten = true;
    row->relpages = 1000;
    row->relallvisible = 0;
    row->fillfactor = 100;
    row->tuples_per_page_high = 60;
    row->n_tup_ins = 600000;
    return row;
}

static void rewritten_to(ServerState *server, double pages)
{
    rewritten(server)->relpages = pages;
}

static void rewritten_ever(ServerState *server, double was)
{
    rewritten(server)->was_rewritten = was > 0;
}

static void rewritten_and_vacuumed(ServerState *server, double visible_pages)
{
    rewritten(server)->relallvisible = visible_pages;
}

static void rewritten_and_updated(ServerState *server, double updates)
{
    rewritten(server)->n_tup_upd = updates;
}

static void rewritten_unvacuumed(ServerState *server, double changes)
{
    RelationSample *row = rewritten(server);
    row->n_ins_since_vacuum = 600000;
    row->n_mod_since_analyze = changes;
}

static void altered(ServerState *server, double reltuples)
{
    RelationSample *row = rewritten(server);
    row->relpages = 0;
    row->reltuples = reltuples;
}

static void rewritten_with_toast(ServerState *server, double toast_pages)
{
    int64_t owner = rewritten(server)->relation_id;
    SampledTable *toast = fresh(server, "shop.pg_toast.pg_toast_1", 1000, 200000);
    toast->observed_s = 1000;
    toast->row.relkind = RELKIND_TOAST;
    toast->row.owner_relation_id = owner;
    toast->row.relpages = toast_pages;
}

static void high_trigger(ServerState *server, double threshold)
{
    server->settings.of[GUC_AUTOVACUUM_VACUUM_THRESHOLD].value = threshold;
    fresh(server, "shop.public.t", 0, 200000);
}

static void watched_for(ServerState *server, double seconds)
{
    fresh(server, "shop.public.t", 1000, 200000)->observed_s = seconds;
}

static void watched_at_short_naptime(ServerState *server, double seconds)
{
    server->settings.of[GUC_AUTOVACUUM_NAPTIME].value = 1;
    watched_for(server, seconds);
}

static void died_in_window(ServerState *server, double rows)
{
    watched_for(server, 1000);
    add_table(server, "shop.public.t")->sample->dead_per_s = rows / 1000;
}

static void being_vacuumed(ServerState *server, double seconds)
{
    watched_for(server, seconds);
    add_polled_run(server, add_table(server, "shop.public.t"), seconds);
}

static RelationSample *analyzed(ServerState *server, double seconds_ago)
{
    RelationSample *row = &fresh(server, "shop.public.t", 1000, 200000)->row;
    row->n_mod_since_analyze = 0;
    row->last_analyze_us = AGO(seconds_ago);
    return row;
}

static void older_than_analyze(ServerState *server, double seconds_ago)
{
    analyzed(server, seconds_ago);
}

static void vacuumed_since(ServerState *server, double seconds_ago)
{
    analyzed(server, 30)->last_vacuum_us = AGO(seconds_ago);
}

static void vacuumed_by_autovacuum(ServerState *server, double seconds_ago)
{
    RelationSample *row = analyzed(server, 30);
    row->last_vacuum_us = AGO(seconds_ago);
    row->autovacuum_count = row->autoanalyze_count = 1;
}

static void load_rolled_back(ServerState *server, double inserted)
{
    RelationSample *row = analyzed(server, 1000);
    row->last_vacuum_us = AGO(20);
    row->n_ins_since_vacuum = inserted;
}

static void kept_by_two_vacuums(ServerState *server, double dead)
{
    fresh(server, "shop.public.t", 20000, dead);
    set_answer(server, "written_before", (Answer){.at = {dead, NAN}});
}

static void kept_by_a_holder_in_sight(ServerState *server, double dead)
{
    kept_by_two_vacuums(server, dead);
    Holder *holder = add_holder(server, HOLDER_SESSION, "77", 100);
    holder->row.since_us = AGO(30);
    holder->row.state = "active";
}

static void died_since_the_vacuums(ServerState *server, double dead)
{
    kept_by_two_vacuums(server, dead);
    set_answer(server, "written_before", (Answer){.at = {0, NAN}});
}

static void partitions(ServerState *server, double count)
{
    Table *root = add_table(server, "shop.public.events");
    add_sample(server, root, 0, 0)->row.relkind = RELKIND_PARTITIONED;
    server->settings.of[GUC_AUTOVACUUM_VACUUM_THRESHOLD].value = 50000;
    for (int i = 0; i < (int)count; i++) {
        char name[40];
        snprintf(name, sizeof name, "shop.public.events_%d", i);
        fresh(server, name, 1000, 20000 + i)->row.owner_relation_id = root->id;
    }
}

static void children(ServerState *server, double count)
{
    partitions(server, count);
    add_table(server, "shop.public.events")->sample->row.relkind = RELKIND_TABLE;
}

static void held_partitions(ServerState *server, double count)
{
    partitions(server, count);
    server->settings.of[GUC_AUTOVACUUM_VACUUM_THRESHOLD].value = 50;
    FOR_EACH_TABLE(table, server) {
        table->sample->row.last_vacuum_us = AGO(5);
        table->sample->row.last_analyze_us = AGO(10);
        table->sample->row.n_mod_since_analyze = 0;
    }
    Holder *holder = add_holder(server, HOLDER_SESSION, "77", 100);
    holder->row.since_us = AGO(600);
    holder->row.state = "idle in transaction";
}

static void temporary(ServerState *server, double dead)
{
    fresh(server, "shop.pg_temp_3.basket", 10, dead)->row.is_temporary = true;
}

static void restarted(ServerState *server, double ended)
{
    fresh(server, "shop.public.t", 1000, 200000);
    const Table *table = add_table(server, "shop.public.t");
    for (int i = 0; i <= (int)ended; i++)
        add_polled_run(server, table, 1 + i)->is_running = i == 0;
}

int main(void)
{
    extern const Diagnosis dead_rows_diagnosis;
    static const Row rows[] = {
        {"too few to harm", off_with_dead, 99999, .findings = ""},
        {"autovacuum is off", off_with_dead, 100000, NONE_WILL_COME,
         .says = "Autovacuum is off ... VACUUM (VERBOSE) \"public\".\"t\"; ... EFFECT_BEHIND"},
        {"no more than the live ones", off_with_live, 200000, .findings = ""},
        {"more than the live ones", off_with_live, 199999, .findings = NONE_WILL_COME},
        {"few, and under 64 MB", wide_rows, 63.9, .findings = ""},
        {"few, but 64 MB", wide_rows, 64, NONE_WILL_COME, .says = "about 64.0 MB"},
        {"three times the default trigger", large_with_share, 0.6, .findings = ""},
        {"more than that", large_with_share, 0.61, .findings = NONE_WILL_COME},
        {"after a reset, reltuples tells the live rows", counters_reset, 300000, .findings = ""},
        {"and it may be outnumbered too", counters_reset, 299999, .findings = NONE_WILL_COME},
        {"VACUUM FULL has left no room for them", rewritten_to, 1000, .findings = ""},
        {"nor do they fit into 8,199 pages", rewritten_to, 8199, .findings = ""},
        {"they may fit into 8,200", rewritten_to, 8200, .findings = NONE_WILL_COME},
        {"it was never rewritten", rewritten_ever, 0, .findings = NONE_WILL_COME},
        {"or not since its last vacuum", rewritten_and_vacuumed, 1, .findings = NONE_WILL_COME},
        {"few updates may have followed", rewritten_and_updated, 99999, .findings = ""},
        {"many may have", rewritten_and_updated, 100000, NONE_WILL_COME, .says = "100,000 dead"},
        {"updates have outgrown relpages", rewritten_and_updated, 540000, NONE_WILL_COME,
         .says = "540,000 dead"},
        {"its load was only analyzed", rewritten_unvacuumed, 540000, .findings = ""},
        {"a queue has outgrown relpages", rewritten_unvacuumed, 1080000,
         .findings = NONE_WILL_COME},
        {"ALTER TABLE leaves the size uncounted", altered, -1, .findings = NONE_WILL_COME},
        {"as it does on 13", altered, 0, .findings = NONE_WILL_COME},
        {"its TOAST table is rewritten too", rewritten_with_toast, 0, .findings = ""},
        {"and has been vacuumed since", rewritten_with_toast, 100,
         .findings = "warning no-vacuum-came shop.pg_toast.pg_toast_1"},
        {"the trigger is out of reach", high_trigger, 200000, NONE_WILL_COME,
         .says = "not due until 200,000"},
        {"autovacuum is just about to come", high_trigger, 199999, .findings = ""},
        {"under three naptimes", watched_for, 179, .findings = ""},
        {"three naptimes", watched_for, 180, NONE_CAME, .says = "Ruled out"},
        {"under ten seconds", watched_at_short_naptime, 9.9, .findings = ""},
        {"ten seconds", watched_at_short_naptime, 10, .findings = NONE_CAME},
        {"half may be new", died_in_window, 100000, .findings = ""},
        {"most are older than the window", died_in_window, 99000, .findings = NONE_CAME},
        {"a vacuum is at work, however long", being_vacuumed, 3000, .findings = ""},
        {"older than a recent analyze", older_than_analyze, 179, .findings = ""},
        {"older than an old analyze", older_than_analyze, 180, .findings = NONE_CAME},
        {"vacuumed since that analyze", vacuumed_since, 30, SURVIVE,
         .says = "Ruled out: every session ... pg_prepared_xacts ... --   VACUUM"},
        {"vacuumed before it", vacuumed_since, 31, .findings = ""},
        {"autovacuum's own analyze followed", vacuumed_by_autovacuum, 35, .findings = SURVIVE},
        {"a later analyze", vacuumed_by_autovacuum, 36, .findings = ""},
        {"a load was rolled back since the vacuum", load_rolled_back, 100000, .findings = ""},
        {"that explains under half", load_rolled_back, 99999, .findings = SURVIVE},
        {"two vacuums keep a few", kept_by_two_vacuums, 10000, .findings = ""},
        {"two vacuums keep more", kept_by_two_vacuums, 10001, .findings = SURVIVE},
        {"a holder in sight is judged by horizon-held", kept_by_a_holder_in_sight, 20000,
         .findings = ""},
        {"they died after the vacuums", died_since_the_vacuums, 20000, .findings = ""},
        {"so are partitions that it holds", held_partitions, 5, .findings = ""},
        {"a temporary table with few", temporary, 99999, .findings = ""},
        {"one with many", temporary, 100000, "warning temporary shop.pg_temp_3.basket",
         .says = "session that owns it ... !VACUUM"},
        {"one vacuum was cancelled, and the next is at work", restarted, 1, .findings = ""},
        {"two were", restarted, 2, "warning vacuums-end-early shop.public.t",
         .says = "3 vacuums of it"},
        {"four partitions have too few", partitions, 4, .findings = ""},
        {"five have enough together", partitions, 5,
         "warning no-vacuum-will-come shop.public.events",
         .says = "in 5 partitions ... events_4 ... \"events\";"},
        {"a parent by inheritance has its worst child vacuumed", children, 5,
         "warning no-vacuum-will-come shop.public.events",
         .says = "VACUUM (VERBOSE) \"public\".\"events_4\";"},
    };
    return test_diagnosis(&dead_rows_diagnosis, rows, COUNT_OF(rows));
}
