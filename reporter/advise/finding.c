#include "advise/finding.h"

#include "base/embedded.h"
#include "model/statement.h"

const char *severity_name(Severity severity)
{
    return (const char *const[]){"critical", "warning", "info"}[severity];
}

const char *duty_name(Duty duty)
{
    return (const char *const[]){NULL,         "space",      "statistics",
                                 "visibility", "wraparound", "progress"}[duty];
}

void finding_add_figures(Finding *finding, const Param *figures)
{
    for (; figures->name; figures++) {
        Param figure = *figures;
        figure.value.text = arena_text(finding->server->arena, figure.value.text);
        LIST_ADD(finding->figures) = figure;
    }
    LIST_ADD(finding->figures) = (Param){0};
    finding->figures.count--;
}

Finding *finding_add(Findings *findings, Finding head, const Param *figures)
{
    Finding *finding = xmemdup(&head, sizeof head);
    finding->diagnosis = findings->diagnosis;
    finding->server = findings->server;
    finding->duty = head.duty ? head.duty : findings->diagnosis->duty;
    finding_add_figures(finding, PARAMS(PARAM("reason", finding->diagnosis->reasons[head.rule])));
    if (head.from_samples)
        finding_add_figures(finding, PARAMS(PARAM("seen_in", "samples")));
    finding_add_figures(finding, figures);
    return LIST_ADD(findings->list) = finding;
}

void finding_free(Finding *finding)
{
    free(finding->proposals.items);
    free(finding->steps.items);
    free(finding->candidates.items);
    free(finding->figures.items);
    free(finding->prediction);
    free(finding);
}

static int compare_table_ids(const void *left, const void *right)
{
    return COMPARE(((const TableFinding *)left)->table_id, ((const TableFinding *)right)->table_id);
}

static FindingsByTable sort_by_table(FindingList findings, bool (*counts)(const Finding *finding),
                                     bool with_owners)
{
    FindingsByTable sorted = {0};
    FOR_EACH(finding, findings)
        for (const Table *table = (*finding)->table; table && counts(*finding);
             table = with_owners ? table_owner((*finding)->server, table) : NULL)
            LIST_ADD(sorted) = (TableFinding){table->id, *finding};
    LIST_SORT(sorted, compare_table_ids);
    return sorted;
}

FindingsByTable findings_by_table(FindingList findings, bool (*counts)(const Finding *finding))
{
    return sort_by_table(findings, counts, false);
}

FindingsByTable findings_by_table_and_owners(FindingList findings,
                                             bool (*counts)(const Finding *finding))
{
    return sort_by_table(findings, counts, true);
}

const Finding *finding_about(FindingsByTable findings, const Table *table)
{
    const TableFinding *found = findings.count > 0
                                    ? bsearch(&(TableFinding){table->id, NULL}, findings.items,
                                              findings.count, sizeof *found, compare_table_ids)
                                    : NULL;
    return found ? found->finding : NULL;
}

const char *finding_text(const Finding *finding, const char *figure)
{
    FOR_EACH(known, finding->figures)
        if (strcmp(known->name, figure) == 0)
            return known->value.text;
    return NULL;
}

static Value *find_figure(const Finding *finding, const char *figure)
{
    FOR_EACH(known, finding->figures)
        if (strcmp(known->name, figure) == 0)
            return &known->value;
    abort(); /* a misspelt name, which the rule's unit test meets first */
}

double finding_number(const Finding *finding, const char *figure)
{
    const Value *value = find_figure(finding, figure);
    return known_if(value_is_number(*value), value->real);
}

void finding_set(Finding *finding, const char *figure, double value)
{
    *find_figure(finding, figure) = value_real(value);
}

void finding_keep(Finding *finding, const void *facts, size_t size)
{
    finding->facts = arena_adopt(finding->server->arena, xmemdup(facts, size));
}

void finding_propose(Finding *finding, Direction direction, Guc setting, const Table *table,
                     double value, const char *figure)
{
    if (is_known(value))
        LIST_ADD(finding->proposals) =
            (Proposal){{setting, table, .value = value}, direction, figure, false};
}

void finding_propose_budget(Finding *finding, const Table *table, CostSettings budget)
{
    finding_propose(finding, RAISE, GUC_AUTOVACUUM_VACUUM_COST_LIMIT, table, budget.limit,
                    "new_cost_limit");
    finding_propose(finding, LOWER, GUC_AUTOVACUUM_VACUUM_COST_DELAY, table, budget.delay_ms,
                    "new_cost_delay_ms");
}

void finding_propose_workers(Finding *finding, double workers)
{
    const ServerState *server = finding->server;
    finding_propose(finding, RAISE, GUC_AUTOVACUUM_MAX_WORKERS, NULL, workers, "new_max_workers");
    if (server->oldest_major >= FIRST_MAX_WORKERS_RELOADS &&
        workers > server_setting(server, GUC_AUTOVACUUM_WORKER_SLOTS))
        finding_propose(finding, RAISE, GUC_AUTOVACUUM_WORKER_SLOTS, NULL, workers,
                        "new_worker_slots");
}

const char *vacuum_without_ids(const ServerState *server)
{
    return server->oldest_major >= FIRST_TRUNCATE_OPTION ? "VACUUM (TRUNCATE off)" : "VACUUM";
}

void finding_command(Finding *finding, const char *command, bool by_hand)
{
    const Table *table = finding->table;
    if (table)
        LIST_ADD(finding->steps) = (Step){
            command, table, .by_hand = by_hand || (table->sample && table->sample->row.locked_by)};
}

void finding_vacuum(Finding *finding, const char *command, bool by_hand)
{
    const ServerState *server = finding->server;
    finding_command(finding, server_lacks_ids(server) ? vacuum_without_ids(server) : command,
                    by_hand);
}

/* A TOAST table that has no known owner may be a catalog's. */
bool can_reindex_concurrently(const ServerState *server, const Table *table)
{
    const Table *owner = toast_owner(server, table);
    const char *schema = (owner ? owner : table)->name.schema;
    return server->oldest_major >= FIRST_REINDEX_CONCURRENTLY && !same_text(schema, "pg_catalog") &&
           !same_text(schema, "pg_toast");
}

static const char *keep_text(const ServerState *server, Buffer *text)
{
    return arena_adopt(server->arena, buffer_take(text));
}

void finding_sql(Finding *finding, bool by_hand, const char *format, ...)
{
    Buffer sql = {0};
    BUFFER_APPEND_ARGUMENTS(&sql, format);
    LIST_ADD(finding->steps) = (Step){.sql = keep_text(finding->server, &sql), .by_hand = by_hand};
}

void finding_assign(Finding *finding, const char *setting, const char *value, bool by_hand)
{
    LIST_ADD(finding->steps) = (Step){.sets = setting, .value = value, .by_hand = by_hand};
}

void finding_step_sets(Finding *finding, const char *setting, bool of_session)
{
    Step *step = &finding->steps.items[finding->steps.count - 1];
    step->sets = setting;
    step->value = "NEW_VALUE";
    step->of_session = of_session;
}

const char *sql_literal(const ServerState *server, const char *text)
{
    Buffer out = {0};
    statement_literal(&out, slice_of(text ? text : ""));
    return keep_text(server, &out);
}

const char *sql_identifier(const ServerState *server, const char *text)
{
    Buffer out = {0};
    statement_identifier(&out, slice_of(text ? text : ""));
    return keep_text(server, &out);
}

void finding_sql_in_database(Finding *finding, const char *sql)
{
    Buffer out = {0};
    const char *mark = strstr(sql, "%s");
    buffer_append(&out, mark ? slice_between(sql, mark) : slice_of(sql));
    if (mark) {
        statement_table_oid(&out, &finding->table->name);
        buffer_append_string(&out, mark + 2);
    }
    LIST_ADD(finding->steps) =
        (Step){.table = finding->table, .sql = keep_text(finding->server, &out)};
}

void finding_query(Finding *finding, const char *name)
{
    char *path = xasprintf("schemas/remedies/%s.sql", name);
    const char *sql = embedded_text(path);
    if (strstr(sql, "%s"))
        finding_sql_in_database(finding, sql);
    else
        LIST_ADD(finding->steps) = (Step){.sql = sql};
    free(path);
}
