#include "rows.h"

#define OFF "warning off-for-server"
#define HINT "info off-for-table shop.public.queue"
#define WARNING "warning off-for-table shop.public.queue"

static Table *disable(ServerState *server, const char *name)
{
    Table *table = add_table(server, name);
    set_option(server, table, GUC_AUTOVACUUM_ENABLED, 0);
    return table;
}

static Table *queue(ServerState *server)
{
    return disable(server, "shop.public.queue");
}

static void autovacuum(ServerState *server, double on)
{
    server->settings.of[GUC_AUTOVACUUM].value = on;
}

static void track_counts(ServerState *server, double on)
{
    server->settings.of[GUC_TRACK_COUNTS].value = on;
}

static void trial(ServerState *server, double on)
{
    autovacuum(server, on);
    queue(server);
    server->is_trial = true;
}

static void both_off(ServerState *server, double on)
{
    autovacuum(server, on);
    queue(server);
}

static void restart(ServerState *server, const char *origin, double runs, double given_as_off)
{
    autovacuum(server, 0);
    server->origins[GUC_AUTOVACUUM] = origin;
    set_answer(server, "runs_since_restart", (Answer){.at = {runs, given_as_off}});
}

static void logged(ServerState *server, double runs)
{
    restart(server, "log", runs, NAN);
}

static void logged_and_given(ServerState *server, double as_off)
{
    restart(server, "log", 1, as_off);
}

static void read_from_server(ServerState *server, double runs)
{
    restart(server, "db", runs, NAN);
}

static void option(ServerState *server, double on)
{
    set_option(server, queue(server), GUC_AUTOVACUUM_ENABLED, on);
}

static void in_view(ServerState *server, double selected)
{
    queue(server)->in_view = selected > 0;
}

static void vacuumed(ServerState *server, double automatic)
{
    add_sums(server, queue(server), 1)->longest.automatic = automatic > 0;
}

static void analyzed_by_hand(ServerState *server, double runs)
{
    Run *run = &add_sums(server, queue(server), runs)->longest;
    run->automatic = false;
    run->is_analyze = true;
}

/* Its trigger is at 2,050 dead rows. */
static void sampled(ServerState *server, double manual_vacuums)
{
    add_sample(server, queue(server), 10000, 2050)->row.vacuum_count = manual_vacuums;
}

static void vacuumed_with_dead(ServerState *server, double dead)
{
    SampledTable *sample = add_sample(server, queue(server), 10000, dead);
    sample->row.vacuum_count = 1;
    sample->row.last_vacuum_us = AGO(60);
}

static void written(ServerState *server, double per_s)
{
    SampledTable *sample = add_sample(server, queue(server), 10000, 0);
    sample->dead_per_s = sample->hot_per_s = per_s / 2;
}

static void written_and_vacuumed(ServerState *server, double per_s)
{
    written(server, per_s);
    queue(server)->sample->row.vacuum_count = 1;
}

/* Its trigger is at 20,050 dead rows. */
static void large_with_dead(ServerState *server, double dead)
{
    add_sample(server, queue(server), 100000, dead);
}

static void toast(ServerState *server, double same_database)
{
    disable(server,
            same_database > 0 ? "shop.pg_toast.pg_toast_20000" : "blog.pg_toast.pg_toast_20000");
    queue(server);
}

static void toast_with_owner(ServerState *server, double owner_enabled)
{
    Table *other = add_table(server, "shop.public.other"),
          *owner = add_table(server, "shop.public.t");
    Table *toast = add_table(server, "shop.pg_toast.pg_toast_1");
    set_option(server, other, GUC_AUTOVACUUM_ENABLED, 0);
    set_option(server, owner, GUC_AUTOVACUUM_ENABLED, owner_enabled);
    set_option(server, toast, GUC_AUTOVACUUM_ENABLED, 0);
    add_sample(server, other, 10, 0);
    add_sample(server, owner, 10, 0);
    RelationSample *row = &add_sample(server, toast, 10, 10000)->row;
    row->relkind = RELKIND_TOAST;
    row->owner_relation_id = owner->id;
}

static void uncounted_role(ServerState *server, double settings)
{
    add_samples(server)->latest.uncounted_settings = settings;
    server->samples->latest.uncounted_role = "loader";
}

static void uncounted_in_shop(ServerState *server, double for_role)
{
    add_samples(server)->latest.uncounted_settings = 1;
    server->samples->latest.uncounted_role = for_role > 0 ? "loader" : NULL;
    server->samples->latest.uncounted_database = "shop";
}

static void uncounted_everywhere(ServerState *server, double on_standby)
{
    add_samples(server)->latest.uncounted_settings = 1;
    server->samples->latest.in_recovery = on_standby > 0;
}

int main(void)
{
    extern const Diagnosis autovacuum_off_diagnosis;
    static const Row rows[] = {
        {"on", autovacuum, 1, .findings = ""},
        {"off", autovacuum, 0, OFF,
         .says = "ALTER SYSTEM SET autovacuum = 'on'; ... pg_reload_conf ... To undo ... "
                 "autovacuum = 'off'; ... EFFECT_BEHIND"},
        {"track_counts off", track_counts, 0, "warning no-counts",
         .says = "ALTER SYSTEM SET track_counts = 'on'; ... To undo ... track_counts = 'off';"},
        {"no role has it off", uncounted_role, 0, .findings = ""},
        {"one has", uncounted_role, 1, "warning uncounted-sessions",
         .says = "off for role loader ... ALTER ROLE \"loader\" RESET track_counts;"},
        {"three have", uncounted_role, 3, "warning uncounted-sessions",
         .says = "2 other settings ... pg_db_role_setting"},
        {"a database has", uncounted_in_shop, 0, "warning uncounted-sessions",
         .says = "all roles in database shop ... ALTER DATABASE \"shop\" RESET track_counts;"},
        {"a role in a database", uncounted_in_shop, 1, "warning uncounted-sessions",
         .says = "ALTER ROLE \"loader\" IN DATABASE \"shop\" RESET track_counts;"},
        {"all roles", uncounted_everywhere, 0, "warning uncounted-sessions",
         .says = "ALTER ROLE ALL RESET track_counts;"},
        {"nobody writes on a standby", uncounted_everywhere, 1, .findings = ""},
        {"a trial switches it off on purpose", trial, 0, .findings = ""},
        {"the server's setting hides a table's", both_off, 0, .findings = OFF},
        {"off in the log, with no restart since", logged, NAN, .findings = OFF},
        {"no ordinary run follows the restart", logged, 0, .findings = OFF},
        {"ordinary runs follow the restart", logged, 1, .findings = ""},
        {"the user has given it as off all the same", logged_and_given, 1, .findings = OFF},
        {"the user has given it as on", logged_and_given, 0, .findings = ""},
        {"runs do not overrule the server's own word", read_from_server, 1, .findings = OFF},
        {"on for a table", option, 1, .findings = ""},
        {"off for a table", option, 0, WARNING,
         .says = "no manual vacuum ... \"queue\" SET (autovacuum_enabled = on); ... To undo ... "
                 "SET (autovacuum_enabled = off);"},
        {"a table out of view", in_view, 0, .findings = ""},
        {"vacuumed by hand", vacuumed, 0, HINT, .says = "1 manual vacuum of it"},
        {"a forced autovacuum is no manual one", vacuumed, 1, .findings = WARNING},
        {"nor is a manual analyze", analyzed_by_hand, 1, .findings = WARNING},
        {"the samples count no manual vacuum", sampled, 0, HINT,
         .says = "2,050 dead rows against a trigger of 2,050 ... no vacuum of it is on record"},
        {"due, with too few dead rows to harm", vacuumed_with_dead, 9999, HINT,
         .says = "last vacuumed at"},
        {"vacuumed by hand, but due", vacuumed_with_dead, 10000, .findings = WARNING},
        {"many dead rows, within its trigger", large_with_dead, 20050, .findings = HINT},
        {"many dead rows, past it", large_with_dead, 20051, .findings = WARNING},
        {"hardly written", written, 0.98, .findings = HINT},
        {"busy", written, 1, .findings = WARNING},
        {"busy, and vacuumed by hand", written_and_vacuumed, 100, .findings = HINT},
        {"a TOAST table may inherit the option", toast, 1, .findings = WARNING},
        {"but not from another database", toast, 0,
         WARNING ", warning off-for-table blog.pg_toast.pg_toast_20000",
         .says = "SET (toast.autovacuum_enabled = on)"},
        {"a TOAST table's own option, beside another table's", toast_with_owner, 1,
         "info off-for-table shop.public.other, warning off-for-table shop.pg_toast.pg_toast_1",
         .says = "TOAST table of shop.public.t"},
        {"one that it inherits", toast_with_owner, 0,
         .findings = "info off-for-table shop.public.other, info off-for-table shop.public.t"},
    };
    return test_diagnosis(&autovacuum_off_diagnosis, rows, COUNT_OF(rows));
}
