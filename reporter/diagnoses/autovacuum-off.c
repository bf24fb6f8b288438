/* Autovacuum is off, for the server or for a table. It then runs only against wraparound. */
#include "advise/finding.h"

#include "base/string_list.h"

#define HARMFUL_TUPLES 10000 /* dead ones, past its trigger */
#define BUSY_PER_S 1         /* updates and deletes */

enum {
    OFF_FOR_SERVER,
    NO_COUNTS,
    OFF_FOR_TABLE,
    UNCOUNTED_SESSIONS
};

static const char *const reasons[] = {[OFF_FOR_SERVER] = "off-for-server",
                                      [NO_COUNTS] = "no-counts",
                                      [OFF_FOR_TABLE] = "off-for-table",
                                      [UNCOUNTED_SESSIONS] = "uncounted-sessions"};

/* A restart can switch it on without a word in the log. Ordinary runs since then show that. */
static bool restart_switched_it_on(const ServerState *server, Guc setting)
{
    static const Question runs_since_restart = {
        "runs_since_restart",
        "SELECT EXISTS (SELECT * FROM scope_period r WHERE r.server_id = :server"
        "  AND r.logged_us > e.logged_us AND automatic AND (is_analyze OR NOT (wraparound OR "
        "aggressive))),"
        " (SELECT value = 0 AND NOT is_reset FROM given_setting"
        "  WHERE server_id = :server AND name = :name ORDER BY id DESC LIMIT 1)"
        " FROM (SELECT kind, logged_us FROM event WHERE server_id = :server AND logged_us < "
        ":until_us"
        "  AND (kind = 'start' OR (kind = 'setting' AND name = :name))"
        "  ORDER BY logged_us DESC, id DESC LIMIT 1) e WHERE kind = 'start'"};
    if (!same_text(server->origins[setting], "log"))
        return false;
    Answer answer =
        server_ask(server, &runs_since_restart, PARAMS(PARAM("name", guc_name(setting))));
    bool given_as_off = answer.at[1] > 0;
    return answer.at[0] > 0 && !given_as_off;
}

static void judge_server(const ServerState *server, Guc setting, int rule, Findings *findings)
{
    if (server_setting(server, setting) != 0 || restart_switched_it_on(server, setting))
        return;
    Finding *finding =
        finding_add(findings,
                    (Finding){rule, SEVERITY_WARNING, .weight = 1, .effect = EFFECT_BEHIND,
                              .duty = DUTY_PROGRESS},
                    PARAMS(PARAM("level", "server"), PARAM("source", server->origins[setting]),
                           PARAM("off_since", UTC(server->settings.of[setting].since_us)),
                           PARAM("setting", guc_name(setting))));
    finding_propose(finding, REPLACE, setting, NULL, 1, NULL);
}

/* The counters never see what these sessions write, so no other rule can. */
static void judge_sessions(const ServerState *server, Findings *findings)
{
    const ServerSample *latest = server->samples ? &server->samples->latest : NULL;
    if (!latest || !(latest->uncounted_settings > 0) || latest->in_recovery)
        return;
    const char *role = latest->uncounted_role, *database = latest->uncounted_database;
    double others = latest->uncounted_settings - 1;
    Finding *finding =
        finding_add(findings,
                    (Finding){UNCOUNTED_SESSIONS, SEVERITY_WARNING, .weight = 1,
                              .from_samples = true, .variant = 1},
                    PARAMS(PARAM("level", role       ? "role"
                                          : database ? "database"
                                                     : "server"),
                           PARAM("setting", guc_name(GUC_TRACK_COUNTS)), PARAM("role", role),
                           PARAM("database", database), PARAM("other_settings", others)));
    if (role && database)
        finding_sql(finding, false, "ALTER ROLE %s IN DATABASE %s RESET track_counts;",
                    sql_identifier(server, role), sql_identifier(server, database));
    else if (database)
        finding_sql(finding, false, "ALTER DATABASE %s RESET track_counts;",
                    sql_identifier(server, database));
    else
        finding_sql(finding, false, "ALTER ROLE %s RESET track_counts;",
                    role ? sql_identifier(server, role) : "ALL");
    if (others > 0)
        finding_query(finding, "find-uncounted");
}

static bool is_off_for_table(const Table *table)
{
    SettingValue enabled = table_setting(table->settings, GUC_AUTOVACUUM_ENABLED);
    return table->in_view && enabled.set_for == SET_FOR_TABLE && enabled.value == 0;
}

/* Without samples, only a manual vacuum in the log shows that someone sees to it. */
static bool will_do_harm(const SampledTable *sample, bool vacuumed_by_hand)
{
    if (!sample)
        return !vacuumed_by_hand;
    return (sample->row.n_dead_tup > sample->dead_threshold &&
            sample->row.n_dead_tup >= HARMFUL_TUPLES) ||
           (!vacuumed_by_hand && sample->dead_per_s + sample->hot_per_s >= BUSY_PER_S);
}

static void add_table(const Table *table, Findings *findings)
{
    const SampledTable *sample = table->sample;
    double manual = NAN;
    FOR_EACH(sums, table->log.sums)
        if (!sums->longest.automatic && !sums->longest.is_analyze)
            manual = sum_known(manual, sums->reports);
    manual = known_or(manual, sample ? known_or(sample->row.vacuum_count, 0) : 0);
    double dead = sample ? sample->row.n_dead_tup : NAN;
    double last_vacuum_us = sample ? sample->row.last_vacuum_us : NAN;
    double since_us = table_setting(table->settings, GUC_AUTOVACUUM_ENABLED).since_us;
    const Table *owner = toast_owner(findings->server, table);
    Finding *finding = finding_add(
        findings,
        (Finding){OFF_FOR_TABLE, warning_if(will_do_harm(sample, manual > 0)), table,
                  .weight = known_or(dead, 0)},
        PARAMS(PARAM("level", "table"), PARAM("owner", owner ? owner->name.shown : NULL),
               PARAM("off_since", UTC(since_us)), PARAM("manual_vacuums", manual),
               PARAM("dead_tuples", dead),
               PARAM("dead_threshold", sample ? round(sample->dead_threshold) : NAN),
               PARAM("last_vacuum_at", UTC(last_vacuum_us))));
    finding_propose(finding, REPLACE, GUC_AUTOVACUUM_ENABLED, table, 1, NULL);
}

static void find(const ServerState *server, Findings *findings)
{
    if (server->is_trial)
        return;
    judge_server(server, GUC_AUTOVACUUM, OFF_FOR_SERVER, findings);
    judge_server(server, GUC_TRACK_COUNTS, NO_COUNTS, findings);
    judge_sessions(server, findings);
    StringList databases = {0};
    FOR_EACH_TABLE(table, server)
        if (is_off_for_table(table) && !same_text(table->name.schema, "pg_toast")) {
            add_table(table, findings);
            if (table->name.database && !string_list_contains(&databases, table->name.database))
                string_list_add(&databases, table->name.database);
        }
    /* A TOAST table inherits the option, and only samples say from which table. */
    FOR_EACH_TABLE(table, server) {
        if (!is_off_for_table(table) || !same_text(table->name.schema, "pg_toast"))
            continue;
        const Table *owner = toast_owner(server, table);
        bool is_named_already =
            owner ? is_off_for_table(owner)
                  : table->name.database && string_list_contains(&databases, table->name.database);
        if (!is_named_already)
            add_table(table, findings);
    }
    string_list_free(&databases);
}

const Diagnosis autovacuum_off_diagnosis = {"autovacuum-off",   reasons,
                                            COUNT_OF(reasons),  .precedence = 3,
                                            .duty = DUTY_SPACE, .find = find};
