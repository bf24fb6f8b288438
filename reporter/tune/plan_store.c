#include "tune/plan.h"

/* All but a server's last 50 plans. So many stay since --verify may need an early one. */
#define FORMER_PLANS                                                                               \
    " IN (SELECT id FROM tuning_plan WHERE server_id = :server ORDER BY id DESC LIMIT -1 OFFSET "  \
    "50);"

static Value id_or_null(int64_t id)
{
    return id != 0 ? value_integer(id) : NULL_VALUE;
}

static bool save_rows(Store *store, const TunePlan *plan, Error *error)
{
    bool ok = true;
    FOR_EACH(change, plan->changes)
        ok = ok &&
             store_insert(store, "tuning_change",
                          PARAMS(PARAM("plan_id", plan->id),
                                 PARAM("relation_id", id_or_null(change->relation_id)),
                                 PARAM("relation", change->relation),
                                 PARAM("setting", change->setting), PARAM("former", change->former),
                                 PARAM("value", change->value), PARAM("reason", change->reason)),
                          error);
    FOR_EACH(figure, plan->figures)
        ok = ok && store_insert(store, "tuning_figure",
                                PARAMS(PARAM("plan_id", plan->id),
                                       PARAM("relation_id", id_or_null(figure->relation_id)),
                                       PARAM("relation", figure->relation),
                                       PARAM("quantity", quantity_names[figure->quantity]),
                                       PARAM("observed", figure->observed),
                                       PARAM("present", figure->present),
                                       PARAM("predicted", figure->predicted),
                                       PARAM("low", figure->low), PARAM("high", figure->high)),
                                error);
    FOR_EACH(point, plan->curve)
        ok = ok && store_insert(store, "tuning_point",
                                PARAMS(PARAM("plan_id", plan->id),
                                       PARAM("io_bytes_per_s", round(point->io)),
                                       PARAM("dead_bytes", round(point->dead))),
                                error);
    return ok;
}

bool tune_plan_save(Store *store, TunePlan *plan, Error *error)
{
    if (!store_begin(store, error))
        return false;
    Value id = NULL_VALUE;
    bool ok = store_insert(store, "tuning_plan",
                           PARAMS(PARAM("server_id", plan->server_id),
                                  PARAM("made_us", (int64_t)plan->made_us),
                                  PARAM("outcome", outcome_names[plan->outcome]),
                                  PARAM("is_what_if", (int64_t)plan->is_what_if),
                                  PARAM("max_io_bytes_per_s", plan->max_io_bytes_per_s),
                                  PARAM("max_peak_bytes_per_s", plan->max_peak_bytes_per_s),
                                  PARAM("written_rows_per_s", plan->written_rows_per_s),
                                  PARAM("summary", plan->summary), PARAM("notes", plan->notes),
                                  PARAM("up_sql", plan->up_sql), PARAM("down_sql", plan->down_sql)),
                           error) &&
              store_query_number(store, "SELECT max(id) FROM tuning_plan", NULL, &id, error);
    plan->id = id.integer;
    ok = ok && save_rows(store, plan, error) &&
         store_run(store,
                   "DELETE FROM tuning_change WHERE plan_id" FORMER_PLANS
                   "DELETE FROM tuning_figure WHERE plan_id" FORMER_PLANS
                   "DELETE FROM tuning_point WHERE plan_id" FORMER_PLANS
                   "DELETE FROM tuning_plan WHERE id" FORMER_PLANS,
                   PARAMS(PARAM("server", plan->server_id)), error);
    return store_end(store, ok, error);
}

static bool load_rows(Store *store, TunePlan *plan, Error *error)
{
    static const Column change_columns[] = {COLUMN(PlanChange, relation_id),
                                            COLUMN(PlanChange, relation),
                                            COLUMN(PlanChange, setting),
                                            COLUMN(PlanChange, former),
                                            COLUMN(PlanChange, value),
                                            COLUMN(PlanChange, reason),
                                            {0}};
    static const Column figure_columns[] = {COLUMN(PlanFigure, relation_id),
                                            COLUMN(PlanFigure, relation),
                                            ENUM_COLUMN(PlanFigure, quantity, quantity_names),
                                            COLUMN(PlanFigure, observed),
                                            COLUMN(PlanFigure, present),
                                            COLUMN(PlanFigure, predicted),
                                            COLUMN(PlanFigure, low),
                                            COLUMN(PlanFigure, high),
                                            {0}};
    const Param *params = PARAMS(PARAM("plan", plan->id));
    void *changes, *figures;
    size_t change_count, figure_count;
    if (!store_read_structs(
            store, "SELECT * FROM tuning_change WHERE plan_id = :plan ORDER BY rowid", params,
            change_columns, &plan->arena, sizeof(PlanChange), &changes, &change_count, error) ||
        !store_read_structs(
            store, "SELECT * FROM tuning_figure WHERE plan_id = :plan ORDER BY rowid", params,
            figure_columns, &plan->arena, sizeof(PlanFigure), &figures, &figure_count, error))
        return false;
    for (size_t i = 0; i < change_count; i++)
        LIST_ADD(plan->changes) = ((const PlanChange *)changes)[i];
    for (size_t i = 0; i < figure_count; i++)
        LIST_ADD(plan->figures) = ((const PlanFigure *)figures)[i];
    return figure_count >= QUANTITIES ||
           FAIL(error, "the stored plan %lld has lost its figures", (long long)plan->id);
}

bool tune_plan_load(Store *store, int64_t server_id, int64_t before_id, TunePlan *plan,
                    Error *error)
{
    static const Column columns[] = {COLUMN(TunePlan, id),
                                     COLUMN(TunePlan, server_id),
                                     COLUMN(TunePlan, made_us),
                                     ENUM_COLUMN(TunePlan, outcome, outcome_names),
                                     COLUMN(TunePlan, is_what_if),
                                     COLUMN(TunePlan, max_io_bytes_per_s),
                                     COLUMN(TunePlan, max_peak_bytes_per_s),
                                     COLUMN(TunePlan, written_rows_per_s),
                                     COLUMN(TunePlan, summary),
                                     COLUMN(TunePlan, notes),
                                     COLUMN(TunePlan, up_sql),
                                     COLUMN(TunePlan, down_sql),
                                     {0}};
    Arena arena = {0};
    void *found;
    size_t count = 0;
    bool ok =
        store_read_structs(store,
                           "SELECT * FROM tuning_plan WHERE server_id = :server AND id < :before "
                           "ORDER BY id DESC LIMIT 1",
                           PARAMS(PARAM("server", server_id), PARAM("before", before_id)), columns,
                           &arena, sizeof(TunePlan), &found, &count, error);
    *plan = ok && count > 0 ? *(const TunePlan *)found : (TunePlan){0};
    plan->arena = arena;
    return ok && (plan->id == 0 || load_rows(store, plan, error));
}
