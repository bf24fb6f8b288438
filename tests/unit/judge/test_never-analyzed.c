#include "rows.h"

#define TABLE " shop.public.events"
#define WAITING "trigger-not-reached" TABLE
#define PARENT "partitioned" TABLE
#define LOST "info counters-lost" TABLE

static RelationSample *unanalyzed(ServerState *server, const char *name, double tuples)
{
    RelationSample *row = &add_sample(server, add_table(server, name), tuples, 0)->row;
    row->last_analyze_us = NAN;
    row->n_tup_ins = tuples;
    return row;
}

static RelationSample *events(ServerState *server, double tuples)
{
    return unanalyzed(server, "shop.public.events", tuples);
}

static RelationSample *parent(ServerState *server)
{
    RelationSample *row = events(server, -1);
    row->relkind = RELKIND_PARTITIONED;
    return row;
}

/* Autovacuum has analyzed it. */
static RelationSample *child(ServerState *server, const RelationSample *owner, RelationKind relkind,
                             double tuples)
{
    const char *name =
        arena_adopt(server->arena, xasprintf("shop.public.t%zu", server->tables.count));
    RelationSample *row = &add_sample(server, add_table(server, name), tuples, 0)->row;
    row->relkind = relkind;
    row->owner_relation_id = owner->relation_id;
    return row;
}

static void with_rows(ServerState *server, double tuples)
{
    events(server, tuples);
}

static void analyzed(ServerState *server, double tuples)
{
    events(server, tuples)->last_analyze_us = AGO(60);
}

static void toast(ServerState *server, double tuples)
{
    events(server, tuples)->relkind = RELKIND_TOAST;
}

static void temporary(ServerState *server, double tuples)
{
    events(server, tuples)->is_temporary = true;
}

static void with_oid(ServerState *server, double oid)
{
    events(server, 1000)->oid = oid;
}

static void with_changes(ServerState *server, double changes)
{
    events(server, 1000)->n_mod_since_analyze = changes;
}

static void switched_off(ServerState *server, double changes)
{
    with_changes(server, changes);
    set_option(server, server->tables.items[0], GUC_AUTOVACUUM_ENABLED, 0);
}

static void with_live_rows(ServerState *server, double live)
{
    events(server, 1000)->n_live_tup = live;
}

static void with_reltuples(ServerState *server, double tuples)
{
    events(server, 1000)->reltuples = tuples;
}

static void partitioned(ServerState *server, double tuples)
{
    RelationSample *root = parent(server);
    child(server, root, RELKIND_TABLE, 500);
    child(server, root, RELKIND_TABLE, tuples - 500)->reltuples = -1;
}

static void parent_reltuples(ServerState *server, double tuples)
{
    partitioned(server, 1000);
    server->tables.items[0]->sample->row.reltuples = tuples;
}

static void parent_analyzed(ServerState *server, double tuples)
{
    partitioned(server, tuples);
    server->tables.items[0]->sample->row.last_analyze_us = AGO(60);
}

static void uncounted_partition(ServerState *server, double tuples)
{
    RelationSample *root = parent(server);
    child(server, root, RELKIND_TABLE, tuples);
    child(server, root, RELKIND_TABLE, NAN);
}

static void partition_with_toast(ServerState *server, double tuples)
{
    child(server, child(server, parent(server), RELKIND_TABLE, 999), RELKIND_TOAST, tuples);
}

static void subpartitioned(ServerState *server, double tuples)
{
    child(server, child(server, parent(server), RELKIND_PARTITIONED, 5000), RELKIND_TABLE, tuples);
}

static void nested(ServerState *server, double levels)
{
    RelationSample *row = parent(server);
    for (int level = 1; level < (int)levels; level++) {
        row = child(server, row, RELKIND_PARTITIONED, -1);
        row->last_analyze_us = NAN;
    }
    child(server, row, RELKIND_TABLE, 1000);
}

static void inherited_from(ServerState *server, double reltuples)
{
    RelationSample *row = events(server, 0);
    row->reltuples = reltuples;
    child(server, row, RELKIND_TABLE, 10000);
}

static void cycle(ServerState *server, double tuples)
{
    RelationSample *root = parent(server);
    root->owner_relation_id = root->relation_id;
    child(server, root, RELKIND_TABLE, tuples);
}

static void lost(ServerState *server, double tuples)
{
    events(server, tuples)->n_tup_ins = 0;
}

static void lost_wide(ServerState *server, double megabytes)
{
    lost(server, 900);
    server->tables.items[0]->sample->row.relpages = 128 * megabytes;
}

static void emptied(ServerState *server, double updates)
{
    RelationSample *row = events(server, 0);
    row->relpages = 10000;
    row->n_tup_upd = updates;
}

static void lost_toast(ServerState *server, double chunks)
{
    child(server, events(server, 900), RELKIND_TOAST, chunks)->n_tup_ins = 0;
}

static void inserts_counted(ServerState *server, double rows)
{
    events(server, 10000)->n_tup_ins = rows;
}

static void lost_but_vacuumed(ServerState *server, double tuples)
{
    lost(server, tuples);
    server->tables.items[0]->sample->row.last_vacuum_us = AGO(60);
}

static void lost_everywhere(ServerState *server, double tuples)
{
    unanalyzed(server, "shop.public.items", 10000)->n_tup_ins = 0;
    unanalyzed(server, "blog.public.posts", 10000)->n_tup_ins = 0;
    lost(server, tuples);
}

int main(void)
{
    extern const Diagnosis never_analyzed_diagnosis;
    static const Row rows[] = {
        {"under 1,000 rows", with_rows, 999, .findings = ""},
        {"1,000 rows", with_rows, 1000, "info " WAITING,
         .says = "waits for 150 changes ... \nANALYZE \"public\".\"events\";"},
        {"under 10,000 rows", with_rows, 9999, .findings = "info " WAITING},
        {"10,000 rows", with_rows, 10000, .findings = "warning " WAITING},
        {"it has been analyzed", analyzed, 10000, .findings = ""},
        {"a TOAST table", toast, 10000, .findings = ""},
        {"a temporary table", temporary, 10000, .findings = ""},
        {"a catalog", with_oid, 16383, .findings = ""},
        {"the first of the user's tables", with_oid, 16384, .findings = "info " WAITING},
        {"at its trigger", with_changes, 150, .findings = "info " WAITING},
        {"past it, autovacuum is about to analyze it", with_changes, 151, .findings = ""},
        {"unless that is off", switched_off, 151, .findings = "info autovacuum-off" TABLE},
        {"more live rows than inserts: an analyze may be forgotten", with_live_rows, 1001,
         .findings = ""},
        {"likewise by reltuples", with_reltuples, 1001, .findings = ""},
        {"partitions with under 1,000 rows", partitioned, 999, .findings = ""},
        {"partitions with 1,000 rows", partitioned, 1000, "info " PARENT,
         .says = "1,000 rows in 2 partitions ... \nANALYZE \"public\".\"events\";"},
        {"partitions with 10,000 rows", partitioned, 10000, .findings = "warning " PARENT},
        {"their parent has been analyzed", parent_analyzed, 10000, .findings = ""},
        {"its reltuples shows a forgotten analyze", parent_reltuples, 1, .findings = ""},
        {"a reltuples of 0 does not", parent_reltuples, 0, .findings = "info " PARENT},
        {"a partition without counts hides no other's rows", uncounted_partition, 1000,
         .findings = "info " PARENT},
        {"a TOAST table is no partition", partition_with_toast, 5000, .findings = ""},
        {"a parent in the middle adds no rows", subpartitioned, 999, .findings = ""},
        {"only the root is named", nested, 2, "info " PARENT, .says = "1,000 rows in 2 partitions"},
        {"100 levels below it", nested, 100, .findings = "info " PARENT},
        {"a ring is broken", cycle, 1000, .findings = "info " PARENT},
        {"lost counters of under 10,000 rows", lost, 9999, .findings = ""},
        {"lost counters of 10,000 rows", lost, 10000, LOST,
         .says = "-- In database \"shop\":\nANALYZE (SKIP_LOCKED); ... EFFECT_UNDECIDED"},
        {"few rows in under 32 MB", lost_wide, 31.9, .findings = ""},
        {"few rows in 32 MB", lost_wide, 32, .findings = LOST},
        {"no rows, and pages that no write explains", emptied, 4999, .findings = LOST},
        {"updates explain them", emptied, 5000, .findings = ""},
        {"a small TOAST table", lost_toast, 9999, .findings = ""},
        {"a large one counts for its owner", lost_toast, 10000, .findings = LOST},
        {"under half of its rows were counted", inserts_counted, 4999, .findings = LOST},
        {"half of them were", inserts_counted, 5000, .findings = ""},
        {"a vacuum has counted them anew", lost_but_vacuumed, 10000, .findings = ""},
        {"each database's largest table is named", lost_everywhere, 10001,
         LOST ", info counters-lost blog.public.posts",
         .says = "shop ... 2 large tables ... blog ... 1 large table,"},
        {"a parent by inheritance", inherited_from, -1,
         "warning inheritance-parent shop.public.events",
         .says = "10,000 rows in 1 child table ... ANALYZE"},
        {"one whose analyze shows only in reltuples", inherited_from, 0, .findings = ""},
        {"which tells nothing on 13", inherited_from, 0,
         "warning inheritance-parent shop.public.events", .major = 13},
    };
    return test_diagnosis(&never_analyzed_diagnosis, rows, COUNT_OF(rows));
}
