/* What a rehearsal shows, and what it cannot be trusted for. docs/accuracy.md has the errors. */
#include "base/row_set.h"
#include "twin/describe.h"
#include "twin/rehearsal.h"

#define USUAL_ERROR 0.25
#define BUSY_ERROR 0.5      /* where vacuums queue, a small error in their cost grows */
#define BUSY_WORKERS 0.7    /* on average: the budget is then spent most of the time */
#define MOST_BEHIND 0.1     /* of the window */
#define MOST_FROM_ONE 0.25  /* of all cost: whether such a vacuum ends in the window is chance */
#define UNLIKE_FACTOR 2.0   /* between the twin's dead rows and the server's */
#define FEW_DEAD_TUPLES 100 /* by which they may always differ */

static bool fell_behind(const Rehearsed *trial)
{
    return !(trial->behind_s <= fmax(MOST_BEHIND * trial->window_s, 1));
}

static bool is_unlike(const Rehearsal *rehearsal)
{
    double twin = rehearsal->present.dead_tuples * rehearsal->scale.shrink,
           server = rehearsal->dead_tuples;
    return !(fmax(twin, server) <= UNLIKE_FACTOR * fmin(twin, server) + FEW_DEAD_TUPLES);
}

static bool has_few_vacuums(const Rehearsed *trial)
{
    return !(trial->cost > 0 && trial->costliest <= MOST_FROM_ONE * trial->cost);
}

/* The log has a vacuum's cost when it ends, so those at the window's ends count by their time. */
static double cost_per_s(const Rehearsed *trial)
{
    double unlogged = known_or(quotient(trial->running_s, trial->ended_s), 0);
    return trial->cost * fmax(1 + unlogged, 0) / trial->window_s;
}

static const char *why_withheld(const Rehearsal *rehearsal, EffectKind kind, double ratio)
{
    if (fell_behind(&rehearsal->present) || fell_behind(&rehearsal->planned))
        return "behind";
    if (is_unlike(rehearsal))
        return "unlike";
    if (kind == EFFECT_COST && rehearsal->scale.shrink > 1)
        return "shrunk";
    if (!is_known(ratio) || rehearsal->present.vacuums + rehearsal->planned.vacuums < 1 ||
        (kind == EFFECT_COST &&
         (has_few_vacuums(&rehearsal->present) || has_few_vacuums(&rehearsal->planned))))
        return "few";
    return NULL;
}

Effect rehearsal_effect(const Rehearsal *rehearsal, EffectKind kind)
{
    const Rehearsed *now = &rehearsal->present, *plan = &rehearsal->planned;
    Effect effect = (const Effect[]){
        [EFFECT_DEAD_BYTES] = {"rehearsed_dead_bytes_ratio", "Dead bytes",
                               .ratio.likely = quotient(plan->dead_bytes, now->dead_bytes)},
        [EFFECT_DEAD_TUPLES] = {"rehearsed_dead_tuples_ratio", "Dead rows",
                                .ratio.likely = quotient(plan->dead_tuples, now->dead_tuples)},
        [EFFECT_COST] = {"rehearsed_cost_ratio", "Cost of vacuums",
                         .ratio.likely = quotient(cost_per_s(plan), cost_per_s(now))},
    }[kind];
    effect.withheld = why_withheld(rehearsal, kind, effect.ratio.likely);
    double likely = known_if(!effect.withheld, effect.ratio.likely);
    double error =
        fmax(now->busy_workers, plan->busy_workers) >= BUSY_WORKERS ? BUSY_ERROR : USUAL_ERROR;
    effect.ratio = (Estimate){likely, likely / (1 + error), likely / (1 - error)};
    return effect;
}

bool rehearsal_write(const Rehearsal *rehearsal, Document *document, Error *error)
{
    static const char *const names[] = {"on_the_twin", "plan_over_now_ratio", "low_ratio",
                                        "high_ratio"};
    RowSet *set = row_set_new(names, COUNT_OF(names));
    const char *withheld = NULL;
    for (EffectKind kind = 0; kind < EFFECT_KINDS; kind++) {
        Effect effect = rehearsal_effect(rehearsal, kind);
        withheld = withheld ? withheld : effect.withheld;
        if (!effect.withheld)
            row_set_add(set,
                        (Value[]){value_text(effect.label), value_real(effect.ratio.likely),
                                  value_real(effect.ratio.low), value_real(effect.ratio.high)});
    }
    if (set->count > 0)
        document_table(document, &set->rows);
    double stated = (double)set->count;
    rows_close(&set->rows, NULL);
    const Rehearsed *now = &rehearsal->present;
    Estimate dead = rehearsal_effect(rehearsal, EFFECT_DEAD_BYTES).ratio;
    const char *verdict = dead.high < 1           ? "less"
                          : dead.low > 1          ? "more"
                          : is_known(dead.likely) ? "unclear"
                                                  : NULL;
    return twin_write_paragraphs(
        NULL, (const char *const[]){"rehearsed", "likeness", NULL},
        PARAMS(PARAM("verdict", verdict), PARAM("withheld", withheld), PARAM("stated", stated),
               PARAM("dead", round(rehearsal->dead_tuples)),
               PARAM("twin_dead", round(now->dead_tuples * rehearsal->scale.shrink)),
               PARAM("vacuums", round(3600 * rehearsal->vacuums_per_s)),
               PARAM("twin_vacuums", round(known_if(rehearsal->scale.shrink == 1,
                                                    3600 * now->vacuums / now->window_s /
                                                        rehearsal->scale.speed_up))),
               PARAM("major", (double)rehearsal->server_major),
               PARAM("twin_major", known_if(rehearsal->twin_major > 0 &&
                                                rehearsal->twin_major != rehearsal->server_major,
                                            rehearsal->twin_major))),
        document, error);
}
