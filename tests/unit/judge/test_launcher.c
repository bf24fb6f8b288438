#include "rows.h"

/* By default the database "old" is just past its age, and a table of "shop" has just become due. */
typedef struct Old {
    double due_s, run_s, held_age;
    bool both_old, temporary, none_due, at_limit, by_multixacts;
} Old;

static void old(ServerState *server, const void *given)
{
    const Old *is = given;
    add_sample(server, add_table(server, "shop.public.t"), 10000, is->none_due ? 0 : 5000)
        ->xid_age = is->both_old ? 2e8 + 1 : 0;
    Table *table = add_table(server, "old.public.big");
    SampledTable *sample = add_sample(server, table, 10000, 0);
    sample->row.is_temporary = is->temporary;
    sample->xid_age = is->by_multixacts ? 0 : 2e8 + !is->at_limit;
    sample->multixact_age = 4e8 + is->by_multixacts;
    add_database(server, "shop", 1000);
    add_database(server, "old", sample->xid_age)->multixact_age = sample->multixact_age;
    if (is->run_s > 0)
        add_polled_run(server, table, is->run_s);
    if (is->held_age > 0)
        add_holder(server, HOLDER_PREPARED, "gid", is->held_age)->row.database_name = "old";
    set_answer(server, "due_since", (Answer){.at = {AGO(is->due_s)}});
}

static void missing(ServerState *server, double reloaded_s)
{
    add_samples(server)->latest.launcher_pid = 0;
    server->samples->latest.conf_load_us = AGO(reloaded_s);
}

static void switched_off(ServerState *server, double guc)
{
    missing(server, 60);
    server->settings.of[(int)guc].value = 0;
}

static void unseen(ServerState *server, double pid)
{
    missing(server, 60);
    server->samples->latest.launcher_pid = pid;
}

#define OLD(...) FROM(old, Old, .due_s = __VA_ARGS__)
#define STARVED "warning old-database shop.public.t"

static const Row rows[] = {
    {"no launcher", missing, 1, .findings = "warning missing"},
    {"just after a reload", missing, 0.9, .findings = ""},
    {"autovacuum is off", switched_off, GUC_AUTOVACUUM, .findings = ""},
    {"track_counts is", switched_off, GUC_TRACK_COUNTS, .findings = ""},
    {"the role cannot see it", unseen, NAN, .findings = ""},

    {"a table has waited for three naptimes", OLD(180), STARVED,
     "Database old ... oldest table is old.public.big ... VACUUM \"public\".\"t\";"},
    {"for less", OLD(179), ""},
    {"the database is only at its limit", OLD(900, .at_limit = true), ""},
    {"by multixacts", OLD(180, .by_multixacts = true), STARVED, "multixact age of 400,000,001"},
    {"a temporary table", OLD(0, .temporary = true), STARVED, "temporary table old.public.big"},
    {"and nothing waits", OLD(0, .temporary = true, .none_due = true), "warning old-database",
     "!VACUUM"},
    {"a holder past the age", OLD(0, .held_age = 2e8 + 1), STARVED, "prepared transaction gid"},
    {"a younger one", OLD(0, .held_age = 2e8), ""},
    {"a forced vacuum of three naptimes", OLD(0, .run_s = 180), STARVED,
     "until the vacuum of old.public.big ends"},
    {"another old database waits its turn",
     OLD(180, .run_s = 900, .none_due = true, .both_old = true), "info old-database"},
    {"with dead rows", OLD(180, .run_s = 900, .both_old = true), STARVED},
    {"a shorter one", OLD(0, .run_s = 179), ""},
    {"a long one that keeps nothing waiting", OLD(0, .run_s = 9000, .none_due = true), ""},
};

int main(void)
{
    extern const Diagnosis launcher_diagnosis;
    return test_diagnosis(&launcher_diagnosis, rows, COUNT_OF(rows));
}
