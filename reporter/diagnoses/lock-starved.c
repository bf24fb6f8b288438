/* Locks defeat several attempts on a table with no finished run between. */
#include "advise/finding.h"

#include "state/progress.h"

#define LEAST_IN_A_ROW 3

enum {
    STILL_DEFEATED,
    RETRIES_STOPPED,
    FINISHED_SINCE
};

static const char *const reasons[] = {[STILL_DEFEATED] = "still-defeated",
                                      [RETRIES_STOPPED] = "retries-stopped",
                                      [FINISHED_SINCE] = "finished-since"};

static bool lasted(const LockStreak *streak, const ServerState *server)
{
    return lasted_long(server, (streak->last_us - streak->first_us) / 1e6);
}

static bool is_worse(const LockStreak *streak, const LockStreak *other, const ServerState *server)
{
    return streak->ended != other->ended                     ? other->ended
           : lasted(streak, server) != lasted(other, server) ? lasted(streak, server)
           : streak->length != other->length                 ? streak->length > other->length
                                                             : streak->last_us > other->last_us;
}

static void judge(const ServerState *server, const Table *table, Findings *findings)
{
    const LockStreak *worst = NULL;
    LockStreak all = {0};
    FOR_EACH(streak, table->log.lock_streaks) {
        all.cancelled += streak->cancelled;
        all.skipped += streak->skipped;
        all.missed += streak->missed;
        if (streak->length >= LEAST_IN_A_ROW && (!worst || is_worse(streak, worst, server)))
            worst = streak;
    }
    if (!worst)
        return;
    bool has_stopped = worst->missed == 0 &&
                       retries_stopped(server, worst->length, worst->first_us, worst->last_us);
    int rule = worst->ended ? FINISHED_SINCE : has_stopped ? RETRIES_STOPPED : STILL_DEFEATED;
    Finding *finding = finding_add(
        findings,
        (Finding){rule, warning_if(!worst->ended || lasted(worst, server)), table, worst->length,
                  .effect = rule == STILL_DEFEATED ? EFFECT_BEHIND : EFFECT_OVER},
        PARAMS(PARAM("in_a_row", worst->length), PARAM("cancelled", all.cancelled),
               PARAM("skipped", all.skipped), PARAM("hindered", all.missed),
               PARAM("last_failed_at", UTC(worst->last_us)), PARAM("ended", worst->ended),
               PARAM("retries_stopped", rule == RETRIES_STOPPED)));
    if (!worst->ended)
        finding_vacuum(finding, "VACUUM (ANALYZE)", false);
}

static void find(const ServerState *server, Findings *findings)
{
    FOR_EACH_TABLE(table, server)
        judge(server, table, findings);
}

const Diagnosis lock_starved_diagnosis = {"lock-starved",        reasons,
                                          COUNT_OF(reasons),     .precedence = 5,
                                          .duty = DUTY_PROGRESS, .find = find};
