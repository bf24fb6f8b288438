/*
 * Vacuums forced by the age of a table. Now and then that is routine. It is a warning when they
 * fail to advance relfrozenxid or take most of the time of a vacuum that is behind; the failsafe
 * is an incident. All tables age together, so only a server's worst is named.
 */
#include "advise/wraparound_script.h"

#include "model/statement.h"

#define FRUITLESS_RUNS 2
#define LEAST_COST 10000 /* routine runs that cost less are not worth a word */
#define LARGE_SHARE 0.5  /* of the workers' time */
#define RELAPSE_S 600    /* a failsafe this long after those that are over is a new incident */

enum {
    FAILSAFE,
    FRUITLESS,
    ROUTINE
};

static const char *const reasons[] = {
    [FAILSAFE] = "failsafe", [FRUITLESS] = "fruitless", [ROUTINE] = "routine"};

/* A table's forced vacuums. */
typedef struct Forced {
    const Table *table; /* NULL for warnings that name none */
    double runs, fruitless, duration_ms, cost, images, failsafe_us;
    bool failsafe, ended;
} Forced;

static bool is_fruitless(const Run *run)
{
    return run->wraparound && run->aggressive && run->major_min >= FIRST_LOGGED_RELFROZENXID &&
           !is_known(run->new_relfrozenxid);
}

static Forced forced_of(const ServerState *server, const Table *table)
{
    Forced all = {table, 0, 0, NAN, NAN, NAN, NAN, false, false};
    Complaints warnings = server_complaints(server, COMPLAINT_FAILSAFE, table);
    FOR_EACH(warning, warnings) {
        all.failsafe = true;
        all.failsafe_us = fmax(all.failsafe_us, warning->logged_us);
    }
    if (!table)
        return all;
    double fruitless_us = NAN;
    FOR_EACH(run, table->log.notable) {
        if (!run->wraparound && !run->failsafe)
            continue;
        all.runs += run->wraparound;
        all.failsafe |= run->failsafe;
        all.fruitless += is_fruitless(run);
        all.duration_ms = sum_known(all.duration_ms, run->duration_ms);
        all.cost = sum_known(all.cost, run->cost);
        all.images = sum_known(all.images, run->wal_fpi);
        all.failsafe_us = fmax(all.failsafe_us, known_if(run->failsafe, run->logged_us));
        fruitless_us = fmax(fruitless_us, known_if(is_fruitless(run), run->logged_us));
    }
    /* It is over after an ordinary vacuum, or a forced one that made the table younger. */
    const Run *last = table->log.last_vacuum;
    all.ended = last && last->logged_us > fmax(all.failsafe_us, fruitless_us) && !last->failsafe &&
                (!last->wraparound || is_known(last->new_relfrozenxid));
    return all;
}

/* Catalogs rank low: one that tripped with the others may see no ordinary vacuum for months. */
static bool is_worse(const Forced *a, const Forced *b, double last_ended_us)
{
    double keys[2][6];
    for (int i = 0; i < 2; i++) {
        const Forced *forced = i == 0 ? a : b;
        double *key = keys[i];
        key[0] = !forced->ended && forced->failsafe_us > last_ended_us + 1e6 * RELAPSE_S;
        key[1] = forced->failsafe;
        key[2] = forced->fruitless >= FRUITLESS_RUNS;
        key[3] = !forced->table || statement_takes_options(&forced->table->name);
        key[4] = !forced->ended;
        key[5] = known_or(forced->cost, -1);
    }
    size_t first = 0;
    while (first + 1 < COUNT_OF(keys[0]) && keys[0][first] == keys[1][first])
        first++;
    return keys[0][first] > keys[1][first];
}

static bool could_freeze_earlier(const ServerState *server, const Forced *forced)
{
    return forced->table && statement_takes_options(&forced->table->name) &&
           forced->cost >= LEAST_COST && server->complaints[COMPLAINT_WRAPAROUND].count == 0 &&
           server->complaints[COMPLAINT_OLD_CUTOFF].count == 0 &&
           table_setting(forced->table->settings, GUC_AUTOVACUUM_FREEZE_MIN_AGE).value > 0;
}

/* Over all tables. */
typedef struct Totals {
    double runs, tables, failsafe_tables, duration_ms, images;
} Totals;

static bool script_is_given(const Findings *findings)
{
    FOR_EACH(earlier, findings->earlier)
        if (finding_is_of(*earlier, "wraparound-near") && (*earlier)->effect == EFFECT_BEHIND)
            return true;
    return false;
}

static void add(const ServerState *server, const Forced *worst, const Totals *all,
                Findings *findings)
{
    int rule = worst->failsafe                      ? FAILSAFE
               : worst->fruitless >= FRUITLESS_RUNS ? FRUITLESS
                                                    : ROUTINE;
    if (rule == ROUTINE && !could_freeze_earlier(server, worst))
        return;
    bool take_most_time =
        server->load.behind && all->duration_ms / 1000 > LARGE_SHARE * server->load.worker_s;
    Severity severity = rule == FAILSAFE
                            ? (worst->ended ? SEVERITY_WARNING : SEVERITY_CRITICAL)
                            : warning_if(rule == FRUITLESS ? !worst->ended : take_most_time);
    Finding *finding = finding_add(
        findings,
        (Finding){rule, severity, worst->table, all->runs,
                  .effect = worst->ended ? EFFECT_OVER : EFFECT_NONE},
        PARAMS(PARAM("ended", worst->ended), PARAM("cause", reasons[rule]),
               PARAM("failsafe_tables", all->failsafe_tables),
               PARAM("other_failsafe_tables", fmax(all->failsafe_tables - 1, 0)),
               PARAM("failsafe_at", UTC(worst->failsafe_us)), PARAM("forced_runs", all->runs),
               PARAM("forced_tables", all->tables), PARAM("forced_ms", all->duration_ms),
               PARAM("wal_fpi", known_if(all->images > 0, all->images)),
               PARAM("table_runs", known_if(all->tables > 1 && worst->runs > 0, worst->runs)),
               PARAM("table_ms", worst->duration_ms), PARAM("fruitless_runs", worst->fruitless),
               PARAM("has_script", rule != ROUTINE && !worst->ended && !script_is_given(findings)),
               PARAM("vacuum_command", vacuum_without_ids(server))));
    if (rule == ROUTINE) {
        finding_propose(finding, LOWER, GUC_AUTOVACUUM_FREEZE_MIN_AGE, worst->table, 0, NULL);
        return;
    }
    if (worst->ended)
        finding_query(finding, "find-oldest-tables");
    else if (!script_is_given(findings))
        wraparound_script_add(finding, (WraparoundTrouble){0});
}

static void find(const ServerState *server, Findings *findings)
{
    LIST(Forced) tables = {0};
    Totals all = {.duration_ms = NAN};
    double last_ended_us = NAN;
    for (size_t i = 0; i <= server->tables.count; i++) {
        Forced forced = forced_of(server, i > 0 ? server->tables.items[i - 1] : NULL);
        if (forced.runs == 0 && !forced.failsafe)
            continue;
        LIST_ADD(tables) = forced;
        all = (Totals){all.runs + forced.runs, all.tables + (forced.runs > 0),
                       all.failsafe_tables + forced.failsafe,
                       sum_known(all.duration_ms, forced.duration_ms),
                       sum_known(all.images, forced.images)};
        last_ended_us = fmax(last_ended_us, known_if(forced.ended, forced.failsafe_us));
    }
    const Forced *worst = NULL;
    FOR_EACH(forced, tables)
        if (!worst || is_worse(forced, worst, last_ended_us))
            worst = forced;
    if (worst)
        add(server, worst, &all, findings);
    free(tables.items);
}

const Diagnosis freeze_debt_diagnosis = {"freeze-debt", reasons, COUNT_OF(reasons),
                                         .duty = DUTY_WRAPAROUND, .find = find};
