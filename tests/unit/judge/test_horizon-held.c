#include "rows.h"

#define TABLE "shop.public.t"

/*
 * Vacuums of a table of ten million rows keep dead ones for 10 s, at a cutoff 100 transactions old.
 */
typedef struct Logged {
    int runs, more_tables;
    double kept, second_kept, last_kept, removed, tuples, held_s, run_s, span_s;
    double cutoff, step, age;
    bool no_cutoffs, ended, unread;
    double database_age, dead_now, ago_s; /* at a later sample, if the first is given */
    double before, after, apart_s; /* the rows that a neighbouring run kept, at another cutoff */
    double table_gap_s, table_step, table_growth; /* from each table to the next */
    const char *later_table;                      /* vacuumed afterwards */
    double moved;                                 /* its cutoff, from theirs */
    const char *warned;                           /* of an old cutoff, by this counter */
    double quiet_s; /* from that to the start of later_table's vacuum */
} Logged;

static void add_run(ServerState *server, Table *table, const Logged *log, double ago_s, double kept,
                    double moved)
{
    KeepingRun *run = add_keeping(server, table, AGO(ago_s), kept);
    run->dead_removed = log->removed;
    run->tuples = given_or(log->tuples, 1e7);
    run->duration_ms = 1000 * log->run_s;
    run->removable_cutoff =
        known_if(!log->no_cutoffs, fmod(given_or(log->cutoff, 1e8) + moved, 0x1p32));
    run->cutoff_age = known_if(!log->no_cutoffs, given_or(log->age, 100));
}

static void add_hold(ServerState *server, const Logged *log, int place)
{
    Table *table =
        add_table(server, (const char *[]){TABLE, "shop.public.u", "shop.public.v"}[place]);
    double ago_s = given_or(log->ago_s, 1000) + place * log->table_gap_s,
           apart_s = given_or(log->apart_s, 60);
    if (log->before > 0)
        add_run(server, table, log, ago_s + apart_s, log->before, -5e7);
    for (int i = 0; i < log->runs; i++) {
        double done = log->runs > 1 ? (double)i / (log->runs - 1) : 1;
        double kept = log->kept + done * (given_or(log->last_kept, log->kept) - log->kept);
        add_run(server, table, log, ago_s + (1 - done) * given_or(log->held_s, 10),
                given_or(i == 1 ? log->second_kept : 0, kept) + place * log->table_growth,
                i * log->step + place * log->table_step);
    }
    if (log->after > 0)
        add_run(server, table, log, ago_s - apart_s, log->after, 5e7);
    if (log->ended)
        set_last_vacuum(server, table, NOW_US);
}

static void logged(ServerState *server, const void *given)
{
    const Logged *log = given;
    server->load.span_s = given_or(log->span_s, 1e6);
    for (int place = 0; place <= log->more_tables; place++)
        add_hold(server, log, place);
    if (log->later_table) {
        Run *run = set_last_vacuum(server, add_table(server, log->later_table), NOW_US);
        run->removable_cutoff = 1e8 + log->moved;
        run->elapsed_s = 30;
    }
    if (log->warned)
        add_complaint(server, COMPLAINT_OLD_CUTOFF, NULL, AGO(30 + log->quiet_s))->name =
            log->warned;
    if (log->database_age > 0)
        add_database(server, "shop", log->database_age)->row.unread_cause =
            log->unread ? "standby" : NULL;
    if (log->dead_now > 0)
        add_sample(server, add_table(server, TABLE), 1e7, log->dead_now);
}

/* A holder 100 transactions back, and a table with a trigger of 2,050. */
typedef struct Held {
    HolderKind kind;
    const char *state, *database, *table, *owners; /* the last are of a temporary table */
    const char *name, *inherited_in;
    double held_s, age, xids_per_s, window_s, idle_s, former_lag_s, catalog_age, pages,
        logged_ago_s;
    bool catalogs_only, own_xid, everywhere, shared, disabled, refuses_writes;
    double live, dead, dead_before, dying_per_s, modified, oid, bigger_dead;
    double vacuumed_ago_s, analyzed_ago_s, running_s, logged_hold_s;
} Held;

static void held(ServerState *server, const void *given)
{
    static const char *const names[] = {"812", "it's", "sub", "813", "vacuum_defer_cleanup_age",
                                        "r-1"};
    const Held *is = given;
    Holder *holder =
        add_holder(server, is->kind, is->name ? is->name : names[is->kind], given_or(is->age, 100));
    *(is->kind <= HOLDER_PREPARED ? &holder->row.since_us : &holder->row.first_seen_us) =
        AGO(is->held_s);
    holder->row.state = is->state;
    holder->row.database_name = is->database;
    holder->row.is_own_xid = is->own_xid;
    holder->row.idle_since_us = AGO(given_or(is->idle_s, NAN));
    holder->holds_all_databases = is->everywhere;
    holder->other_databases = is->inherited_in;
    holder->former_lag_s = given_or(is->former_lag_s, NAN);
    holder->catalog_xid_age = given_or(is->catalog_age, NAN);
    holder->catalog_seen_us = AGO(100);
    if (is->catalogs_only) {
        holder->catalog_xid_age = holder->xid_age;
        holder->xid_age = holder->row.xmin = NAN;
    }
    server->samples->xids_per_s = is->xids_per_s;
    server->samples->window_s = given_or(is->window_s, 100);
    add_database(server, "shop", is->refuses_writes ? 2.145e9 : 1000);
    Table *table = add_table(server, is->table ? is->table : TABLE);
    SampledTable *sample = add_sample(server, table, given_or(is->live, 10000), is->dead);
    sample->dead_per_s = sample->hot_per_s = is->dying_per_s / 2;
    sample->row.oid = given_or(is->oid, sample->row.oid);
    sample->row.is_shared = is->shared;
    sample->row.relpages = is->pages;
    sample->row.n_mod_since_analyze = is->modified;
    sample->row.last_vacuum_us = AGO(given_or(is->vacuumed_ago_s, NAN));
    sample->row.last_analyze_us = AGO(is->analyzed_ago_s);
    sample->row.possible_owner_pids = is->owners;
    set_option(server, table, GUC_AUTOVACUUM_ENABLED, !is->disabled);
    set_answer(server, "dead_before", (Answer){.at = {given_or(is->dead_before, NAN)}});
    add_sample(server, add_table(server, "shop.public.u"), 10000, is->bigger_dead);
    if (is->running_s > 0)
        add_polled_run(server, table, is->running_s);
    if (is->logged_hold_s > 0)
        logged(server,
               &(Logged){3, .kept = 1000, .held_s = is->logged_hold_s, .ago_s = is->logged_ago_s});
}

#define LOG(count, ...) FROM(logged, Logged, count, .kept = __VA_ARGS__)
#define UNPROVEN(...) LOG(__VA_ARGS__, .no_cutoffs = true)
#define VERY_OLD(...) LOG(1, 10000, .tuples = 1e5, __VA_ARGS__)
#define A_FIFTH(...) LOG(1, 10000, .tuples = 49990, __VA_ARGS__)
#define THREE_TABLES(...) LOG(1, __VA_ARGS__, .more_tables = 2, .tuples = 4000)
#define WARNED(...) FROM(logged, Logged, .warned = __VA_ARGS__)
#define HELD(kind, its_state, ...) FROM(held, Held, kind, its_state, .held_s = __VA_ARGS__)
#define IDLE(...) HELD(HOLDER_SESSION, "idle in transaction", __VA_ARGS__)
#define ACTIVE(...) HELD(HOLDER_SESSION, "active", __VA_ARGS__)
#define STANDBY(...) HELD(HOLDER_STANDBY, "streaming", __VA_ARGS__, .dead = 20000, .pages = 4000)
#define GLIMPSE(...) STANDBY(2, .window_s = 2, __VA_ARGS__)
#define LOGICAL(...)                                                                               \
    HELD(HOLDER_SLOT, "active", __VA_ARGS__, .catalogs_only = true, .database = "shop",            \
         .dead = 20000, .pages = 4000)
#define BATCHES(...)                                                                               \
    HELD(HOLDER_SLOT, "inactive", __VA_ARGS__, .catalogs_only = true, .table = CATALOG,            \
         .dead = 10000)
#define VACUUMED .dead = 10000, .vacuumed_ago_s = 0.5
#define WORKED(seconds, ...) ACTIVE(seconds, .vacuumed_ago_s = 0.5, .dead = __VA_ARGS__)
#define SAMPLED(dead) .database_age = 1, .dead_now = (dead)
#define CATALOG "shop.pg_catalog.pg_class"
#define SAME "warning same-rows-kept " TABLE
#define OVER "info same-rows-kept " TABLE
#define LONG "warning held-for-long " TABLE
#define OLD "warning very-old-cutoff " TABLE
#define SHARE " large-share-kept " TABLE
#define MANY "warning many-tables-keep-rows "
#define WARNING "warning server-warned"
#define KEEPS "warning holder-keeps-rows " TABLE
#define UNWATCHED "info holder-not-watched " TABLE
#define HINT "info harmless-holder"
#define HOLDS HINT " " TABLE

static const Row rows[] = {
    {"three runs keep 1,000 rows", LOG(3, 1000), SAME,
     "In 3 vacuums ... came to 1,000 ... stood at transaction ... still so ... pg_prepared_xacts"},
    {"two do", LOG(2, 1000), ""},
    {"three keep fewer", LOG(3, 999, .held_s = 599), ""},
    {"few rows for ten minutes", LOG(3, 999, .held_s = 600), SAME},
    {"few rows that grow", LOG(3, 100, .last_kept = 101), SAME, "grew from 100 to 101"},
    {"few that grew and are gone", LOG(3, 100, .last_kept = 101, .ended = true), ""},
    {"few rows in five runs", LOG(5, 100), SAME},
    {"in four", LOG(4, 100), ""},
    {"a day is critical, even in two runs", LOG(2, 100, .held_s = 86400),
     "critical same-rows-kept " TABLE},
    {"two runs in under a day", LOG(2, 100, .held_s = 86399), ""},
    {"three in under a day", LOG(3, 100, .held_s = 86399), SAME},
    {"the cutoff moves by less than its age", LOG(3, 1000, .step = 99), SAME, "too slowly"},
    {"also where ids wrap around", LOG(3, 1000, .step = 99, .cutoff = 0x1p32 - 50), SAME},
    {"it catches up", LOG(3, 1000, .step = 100), ""},
    {"also there", LOG(3, 1000, .step = 100, .cutoff = 0x1p32 - 50), ""},
    {"five runs without cutoffs", UNPROVEN(5, 1000, .removed = 24.9), SAME},
    {"four of them", UNPROVEN(4, 1000), ""},
    {"five with few rows", UNPROVEN(5, 999, .held_s = 600), ""},
    {"five that remove a tenth", UNPROVEN(5, 1000, .removed = 25), ""},
    {"five in which the count falls", UNPROVEN(5, 1000, .second_kept = 999), ""},
    {"it grows by a tenth", UNPROVEN(5, 1000, .last_kept = 1101, .removed = 100), SAME},
    {"by less", UNPROVEN(5, 1000, .last_kept = 1099, .removed = 100), ""},
    {"it dips by under 3%", UNPROVEN(5, 1000, .second_kept = 971, .last_kept = 2000), SAME},
    {"by more", UNPROVEN(5, 1000, .second_kept = 969, .last_kept = 2000), ""},
    {"runs remove under half", UNPROVEN(5, 1000, .last_kept = 2000, .removed = 499), SAME},
    {"one removes half", UNPROVEN(5, 1000, .last_kept = 2000, .removed = 500), ""},

    {"10,000 rows for ten minutes", LOG(2, 10000, .held_s = 600, .removed = 3333), LONG},
    {"for less time", LOG(2, 10000, .held_s = 599), ""},
    {"fewer rows", LOG(2, 9999, .held_s = 600), ""},
    {"a third as many are removed", LOG(2, 10000, .held_s = 600, .removed = 3334), ""},
    {"no cutoff proves them the same", UNPROVEN(2, 10000, .held_s = 600), ""},
    {"a cutoff a million old", VERY_OLD(.age = 1e6), OLD},
    {"a million rows of a huge table", LOG(1, 1e6, .tuples = 1e9, .age = 1e6), OLD},
    {"fewer of it", LOG(1, 999999, .tuples = 1e9, .age = 1e6), ""},
    {"a younger one", VERY_OLD(.age = 999999), ""},
    {"older than the run explains", VERY_OLD(.age = 2e6, .run_s = 40), OLD},
    {"a longer run explains it", VERY_OLD(.age = 2e6, .run_s = 40.01), ""},
    {"very old, and much is removed", VERY_OLD(.age = 1e6, .removed = 3334), ""},
    {"very old, and other rows each time", VERY_OLD(.age = 1e6, .before = 9000), ""},
    {"very old, with few rows", LOG(1, 9999, .age = 1e6, .tuples = 1e5), ""},
    {"a twentieth of the table", LOG(1, 10000, .age = 1e6, .tuples = 199900), OLD},
    {"under a twentieth", LOG(1, 10000, .age = 1e6, .tuples = 200100), ""},
    {"one run keeps a fifth", A_FIFTH(.removed = 3333), "warning" SHARE, "20.0% of the table"},
    {"under a fifth", LOG(1, 10000, .tuples = 50010), ""},
    {"a fifth of a small table", LOG(1, 9999, .tuples = 20000), ""},
    {"a fifth, and much is removed", A_FIFTH(.removed = 3334), ""},
    {"the run before kept many others", A_FIFTH(.before = 2501, .apart_s = 599), ""},
    {"that was ten minutes ago", A_FIFTH(.before = 2501, .apart_s = 600), "warning" SHARE},
    {"it kept only a quarter as many", A_FIFTH(.before = 2500), "warning" SHARE},
    {"the run after keeps many others", A_FIFTH(.after = 2501), ""},
    {"it keeps a quarter as many", A_FIFTH(.after = 2500), "info" SHARE},
    {"three tables at an old cutoff", THREE_TABLES(1000, .age = 1e4, .table_gap_s = 5000),
     MANY TABLE, "2 other tables"},
    {"two tables", LOG(1, 1000, .more_tables = 1, .tuples = 4000, .age = 1e4), ""},
    {"three at a younger cutoff", THREE_TABLES(1000, .age = 9999), ""},
    {"three with few rows", THREE_TABLES(999, .age = 1e4), ""},
    {"three within ten minutes of one", THREE_TABLES(1000, .no_cutoffs = true, .table_gap_s = 600),
     MANY "shop.public.u"},
    {"three further apart", THREE_TABLES(1000, .age = 1e4, .table_step = 1, .table_gap_s = 601),
     ""},
    {"the worst table is named", LOG(3, 1000, .more_tables = 1, .table_growth = 1),
     "warning same-rows-kept shop.public.u"},

    {"a later vacuum ends it", LOG(3, 1000, .ended = true, .held_s = 3599), OVER,
     "kept vacuum ... It is over"},
    {"it lasted an hour", LOG(3, 1000, .ended = true, .held_s = 3600), SAME},
    {"or a fifth of the period", LOG(3, 1000, .ended = true, .held_s = 201, .span_s = 1000), SAME},
    {"under a fifth of the period", LOG(3, 1000, .ended = true, .held_s = 199, .span_s = 1000),
     OVER},
    {"it doubled a table", LOG(3, 1e5, .ended = true, .tuples = 199999), SAME},
    {"not quite", LOG(3, 1e5, .ended = true, .tuples = 200000), OVER},
    {"by under 100,000 rows", LOG(3, 99999, .ended = true, .tuples = 150000), OVER},
    {"in only two runs", LOG(2, 1e5, .ended = true, .tuples = 150000), "info" SHARE},
    {"another table's cutoff ends it", LOG(3, 1000, .later_table = "shop.public.u", .moved = 100),
     OVER},
    {"not one that has crept", LOG(3, 1000, .later_table = "shop.public.u", .moved = 99), SAME},
    {"nor an older one", LOG(3, 1000, .later_table = "shop.public.u", .moved = -1), SAME},
    {"nor another database's", LOG(3, 1000, .later_table = "crm.public.u", .moved = 100), SAME},
    {"nor a catalog's", LOG(3, 1000, .later_table = CATALOG, .moved = 100), SAME},
    {"a sample with under half of the rows ends it", LOG(3, 1000, SAMPLED(499)), OVER},
    {"not one that only finds no holder", LOG(3, 1000, SAMPLED(500)), SAME},
    {"the table has been dropped", LOG(3, 1000, .database_age = 1), OVER},
    {"its database is unread", LOG(3, 1000, .database_age = 1, .unread = true), SAME},
    {"a small hold that began under two minutes ago", LOG(3, 1000, SAMPLED(9999), .ago_s = 109),
     OVER, "!EFFECT_BEHIND"},
    {"two minutes ago", LOG(3, 1000, SAMPLED(9999), .ago_s = 110), SAME},
    {"one that is over is no warning for filling a short log",
     LOG(3, 99999, SAMPLED(1), .held_s = 119, .span_s = 200), OVER},
    {"unless it lasted two minutes", LOG(3, 99999, SAMPLED(1), .held_s = 120, .span_s = 200), SAME},
    {"or kept 100,000 rows", LOG(3, 1e5, SAMPLED(1), .held_s = 119, .span_s = 200), SAME},
    {"a larger one that goes on", LOG(3, 1000, SAMPLED(10000), .ago_s = 109), SAME},
    {"the server warns", WARNED("xid", .later_table = TABLE, .quiet_s = 120), WARNING,
     "keeps ... oldest xmin"},
    {"a vacuum after two minutes does not", WARNED("xid", .later_table = TABLE, .quiet_s = 121),
     WARNING, "it is over"},
    {"young databases end the warnings", WARNED("xid", .database_age = 2e8 - 1), WARNING,
     "it is over"},
    {"an old one does not", WARNED("xid", .database_age = 2e8), WARNING, "!it is over"},
    {"not those of multixacts", WARNED("multixact", .database_age = 1), WARNING,
     "keeps ... oldest multixact"},
    {"a hold says more than warnings", LOG(3, 1000, .warned = "xid"), SAME},
    {"unless only the hold is over", LOG(3, 1000, .warned = "xid", .ended = true, .held_s = 3600),
     WARNING},
    {"both are over", LOG(3, 1000, .warned = "xid", .database_age = 1), OVER ", " WARNING},

    {"idle for a second", IDLE(1, .dead = 3076), HOLDS,
     "session with pid 812 holds ... probably died ... Have its owner ... --   SELECT "
     "pg_terminate_backend(pid)"
     " ... --   WHERE pid = 812 AND xact_start < to_timestamp(1800000000);"},
    {"under a second", IDLE(0.99, .dead = 5000), ""},
    {"only half past the trigger", IDLE(59.9, .dead = 3075), ""},
    {"after a minute, past it is enough", IDLE(60, .dead = 2051), HOLDS},
    {"at the trigger it is a hint", IDLE(60, .dead = 2050), HINT, "no harm so far"},
    {"over 1,000 dead rows", IDLE(10, .live = 100, .dead = 1001), HOLDS},
    {"no more than 1,000", IDLE(10, .live = 100, .dead = 1000), ""},
    {"enough have died since it began", IDLE(10, .dead = 5000, .dead_before = 1924), HOLDS},
    {"too few have", IDLE(10, .dead = 5000, .dead_before = 1925), ""},
    {"a vacuum has removed the earlier ones", IDLE(10, VACUUMED, .dead_before = 9000), KEEPS,
     "though it was vacuumed"},
    {"nothing would vacuum the table", IDLE(10, .dead = 5000, .disabled = true), ""},
    {"a vacuum began before the holder", IDLE(10, .dead = 5000, .running_s = 11), ""},
    {"it began after it", IDLE(10, .dead = 5000, .running_s = 9), HOLDS},
    {"a session of that database", IDLE(10, .dead = 5000, .database = "shop"), HOLDS},
    {"of another", IDLE(10, .dead = 5000, .database = "crm"), ""},
    {"whose xmin a standby inherits", IDLE(10, .dead = 5000, .database = "crm", .everywhere = true),
     HOLDS},
    {"or a session here", IDLE(10, .dead = 5000, .database = "crm", .inherited_in = "a\nshop"),
     HOLDS},
    {"or one in a third database",
     IDLE(10, .dead = 5000, .database = "crm", .inherited_in = "a\nshop2"), ""},
    {"a shared catalog is held from anywhere",
     IDLE(10, .dead = 5000, .database = "crm", .shared = true), HOLDS},
    {"no transaction has followed its own", IDLE(100, .dead = 5000, .age = 1, .own_xid = true), ""},
    {"the table with most rows is named", IDLE(10, .dead = 5000, .bigger_dead = 5001),
     "warning holder-keeps-rows shop.public.u", "1 other table"},
    {"a table that takes over a minute to be due", IDLE(9, .dead = 5000, .dying_per_s = 34), HOLDS},
    {"a busier one counts after a minute", IDLE(60, .dead = 5000, .dying_per_s = 34.3), HOLDS},
    {"and no sooner", IDLE(59.9, .dead = 5000, .dying_per_s = 34.3), ""},
    {"unless half of its rows died in 10 s", IDLE(10, .dead = 5000, .dying_per_s = 250), HOLDS},
    {"under half did", IDLE(10, .dead = 5000, .dying_per_s = 249), ""},
    {"all did in under 10 s", IDLE(9.9, .dead = 5000, .dying_per_s = 1000), ""},
    {"a holder of a day is critical", IDLE(86400, .dead = 5000),
     "critical holder-keeps-rows " TABLE},
    {"of under a day", IDLE(86399, .dead = 5000), KEEPS},
    {"a statement outlasts a vacuum and 4 s", ACTIVE(4, VACUUMED, .xids_per_s = 25), HOLDS,
     "Let the statement finish"},
    {"under 4 s", ACTIVE(3.99, VACUUMED), ""},
    {"its xmin is from under 4 s ago", ACTIVE(100, VACUUMED, .xids_per_s = 25.1), ""},
    {"a new one inherits an xmin a million old", ACTIVE(1, VACUUMED, .age = 1e6), HOLDS},
    {"or a younger one", ACTIVE(1, VACUUMED, .age = 999999), ""},
    {"ten minutes of work need no vacuum", ACTIVE(600, .dead = 5000), KEEPS},
    {"less does", ACTIVE(599, .dead = 5000), ""},

    {"an idle session keeps 10,000 rows", IDLE(10, .dead = 10000), KEEPS,
     "session with pid 812 keeps"},
    {"fewer", IDLE(119, .dead = 9999), HOLDS},
    {"fewer that take 8 MB", IDLE(10, .dead = 5000, .pages = 3072), KEEPS},
    {"few for two minutes", IDLE(120, .dead = 2051), KEEPS},
    {"it has been idle for a second", IDLE(10, .dead = 10000, .idle_s = 1), KEEPS},
    {"it is only between two statements", IDLE(10, .dead = 10000, .idle_s = 0.9), ""},
    {"a short statement keeps 8 MB, and a third of the table", WORKED(119, 5001, .pages = 3072),
     KEEPS},
    {"under 8 MB, however many rows", WORKED(119, 1e6, .pages = 1024), HOLDS},
    {"8 MB, but no more than a third", WORKED(119, 5000, .pages = 4000), ""},
    {"after two minutes 10,000 rows are enough", WORKED(120, 10000), KEEPS},
    {"fewer are not, for ten minutes", WORKED(599, 9999), ""},
    {"but then they are", WORKED(600, 2051), KEEPS},
    {"a commit that waits for its standby cannot be rolled back",
     HELD(HOLDER_SESSION, "waiting for a synchronous standby", 600, .dead = 5000), KEEPS,
     "synchronous_standby_names ... !rolls its work back"},
    {"cancelling a concurrent build",
     HELD(HOLDER_SESSION, "building an index concurrently", 600, .dead = 5000, .database = "shop"),
     KEEPS,
     "leaves an invalid index ... pg_cancel_backend ... NOT indisvalid ... !rolls its work back"},

    {"a standby stands still for 12 s", STANDBY(12), KEEPS,
     "a standby (pid 813) ... at least 12 ... on the standby ... pg_stat_replication WHERE pid = "
     "813;"},
    {"for under 12 s", STANDBY(11.9), ""},
    {"a disabled table may have been vacuumed", STANDBY(12, .disabled = true, .vacuumed_ago_s = 99),
     KEEPS},
    {"the pace of a short window dates it", STANDBY(1, .window_s = 23.9, .xids_per_s = 1), KEEPS},
    {"that of a longer one does not", STANDBY(1, .window_s = 24, .xids_per_s = 1), ""},
    {"24 s by the pace", GLIMPSE(.xids_per_s = 10, .age = 240), KEEPS},
    {"less leaves it open", GLIMPSE(.xids_per_s = 10, .age = 239), UNWATCHED, "--duration 15`"},
    {"a vacuum in the window settles it", GLIMPSE(.vacuumed_ago_s = 1, .modified = 20000), KEEPS},
    {"so do a vacuum and an analyze before", GLIMPSE(.vacuumed_ago_s = 60, .modified = 9999),
     KEEPS},
    {"not over a minute apart", GLIMPSE(.vacuumed_ago_s = 60.1), UNWATCHED},
    {"nor before half of the rows died", GLIMPSE(.vacuumed_ago_s = 59, .modified = 10000),
     UNWATCHED},
    {"a busy table raises no doubt", GLIMPSE(.dying_per_s = 35, .vacuumed_ago_s = 1), ""},
    {"a subscriber stands still for a minute", LOGICAL(60, .table = CATALOG),
     "warning holder-keeps-rows " CATALOG,
     "of the system catalogs ... the subscriber ... slot_name = 'sub'; ... !pg_drop"},
    {"for under a minute", LOGICAL(59.9, .table = CATALOG), ""},
    {"it holds a catalog's TOAST table", LOGICAL(60, .table = "shop.pg_toast.t", .oid = 2840),
     "warning holder-keeps-rows shop.pg_toast.t"},
    {"and not a user's", LOGICAL(60, .table = "shop.pg_toast.t"), ""},
    {"a slot's xmin holds every database",
     HELD(HOLDER_SLOT, "active", 12, .database = "crm", .dead = 10000), HOLDS},
    {"a report on a standby, dated by the pace",
     HELD(HOLDER_STANDBY, "streaming", 5, .window_s = 5, .xids_per_s = 2, .age = 239,
          .dead = 10000),
     HOLDS},
    {"two minutes by the pace",
     HELD(HOLDER_STANDBY, "streaming", 5, .window_s = 5, .xids_per_s = 2, .age = 240,
          .dead = 10000),
     KEEPS},
    {"too few transactions to date it",
     HELD(HOLDER_STANDBY, "streaming", 5, .window_s = 5, .xids_per_s = 1.9, .dead = 10000), KEEPS},
    {"few rows leave no doubt", HELD(HOLDER_STANDBY, "streaming", 5, .window_s = 5, .dead = 9999),
     ""},
    {"an Aurora reader", HELD(HOLDER_READER, NULL, 100, .dead = 10000), KEEPS,
     "Aurora reader \"r-1\" ... that instance ... server_id = 'r-1';"},
    {"the slot of subscriptions",
     HELD(HOLDER_SLOT, "active", 100, .dead = 10000, .name = "pg_conflict_detection"), KEEPS,
     "retain_dead_tuples ... subretaindeadtuples ... --   ALTER SUBSCRIPTION ... !standby"},
    {"a standby's catalog_xmin holds no user's table",
     HELD(HOLDER_SLOT, "active", 0, .catalog_age = 2e6, .dead = 10000), ""},
    {"it holds the catalogs",
     HELD(HOLDER_SLOT, "active", 0, .catalog_age = 2e6, .dead = 10000, .table = CATALOG),
     "warning holder-keeps-rows " CATALOG,
     "system catalogs 2,000,000 ... logical slot on that standby"},
    {"a slot that nobody is seen to read", BATCHES(5, .window_s = 5),
     "warning holder-keeps-rows " CATALOG},
    {"it has just advanced", BATCHES(59), ""},
    {"the pace says so", BATCHES(5, .window_s = 5, .xids_per_s = 100, .age = 5999), ""},
    {"it says a minute", BATCHES(5, .window_s = 5, .xids_per_s = 100, .age = 6000),
     "warning holder-keeps-rows " CATALOG},
    {"the server says a minute", BATCHES(5, .idle_s = 60), "warning holder-keeps-rows " CATALOG},
    {"it is within twice its usual lag", BATCHES(199, .window_s = 3600, .former_lag_s = 100), ""},
    {"it is past that", BATCHES(200, .window_s = 3600, .former_lag_s = 100),
     "warning holder-keeps-rows " CATALOG},
    {"no lag of ten minutes is usual", BATCHES(600, .window_s = 3600, .former_lag_s = 599),
     "warning holder-keeps-rows " CATALOG},

    {"past half of the freeze age", IDLE(10, .age = 1e8 + 1), "warning old-holder",
     "from freezing"},
    {"at half of it", IDLE(10, .age = 1e8), HINT},
    {"idle, 1,000 transactions back", IDLE(10, .age = 1000), HINT},
    {"idle, not as far back", IDLE(59.9, .age = 999), ""},
    {"at work for an hour", ACTIVE(3600), HINT},
    {"for under an hour", ACTIVE(3599, .age = 5000), ""},
    {"an inactive slot", HELD(HOLDER_SLOT, "inactive", 0), HINT,
     "slot \"sub\" ... drop the slot ... --   SELECT pg_drop_replication_slot('sub');"},
    {"a prepared transaction", HELD(HOLDER_PREPARED, NULL, 60), HINT,
     "transaction manager ... gid = 'it''s'; ... --   ROLLBACK PREPARED 'it''s';"},
    {"a worker's analyze", HELD(HOLDER_SESSION, "autoanalyze", 3600), HINT, "Let it finish"},
    {"deferred cleanup", HELD(HOLDER_SETTING, NULL, 4, .dead = 10000), KEEPS,
     "Set it to 0 ... \nALTER SYSTEM SET vacuum_defer_cleanup_age = 0;\nSELECT pg_reload_conf();"
     " ... To undo ... --   ALTER SYSTEM RESET vacuum_defer_cleanup_age;"},
    {"a temporary table's session stays while writes are refused",
     IDLE(60, .refuses_writes = true, .owners = "7, 812"), HINT,
     "Keep the session ... pg_cancel_backend ... !terminate"},
    {"another session need not", IDLE(60, .refuses_writes = true, .owners = "8120"), HINT,
     "terminate"},
    {"nor that one while they are not", IDLE(60, .owners = "812"), HINT, "terminate"},
    {"a holder takes the place of the log's hold", IDLE(10, .dead = 10000, .logged_hold_s = 10),
     KEEPS},
    {"a report in sight explains a brief hold",
     WORKED(60, 20000, .logged_hold_s = 30, .logged_ago_s = 1), OVER ", " HOLDS},
    {"but stands beside a worse one", IDLE(60, .dead = 1000, .logged_hold_s = 10), SAME ", " HINT},
};

int main(void)
{
    extern const Diagnosis horizon_held_diagnosis;
    return test_diagnosis(&horizon_held_diagnosis, rows, COUNT_OF(rows));
}
