#include "advise/history.h"

#include <inttypes.h>

#include "advise/diagnose.h"
#include "advise/planner.h"
#include "base/buffer.h"
#include "state/dead_rows.h"
#include "store/scope.h"

#define SAMPLES_SPAN_S (SAMPLES_WINDOW_S + 100) /* a sample's whole window */
#define LOCK_WAIT_S 2 /* our first connection may be what the lock's holder is waiting for */

typedef struct StoredHistory {
    History history;
    const char *path;
    Store *store;
    FindingList findings;
    bool failed;
    Error error;
} StoredHistory;

static void forget_findings(StoredHistory *stored)
{
    FOR_EACH(finding, stored->findings)
        finding_free(*finding);
    stored->findings.count = 0;
}

static bool was_set_after(const Settings *settings, double us)
{
    for (size_t i = 0; settings && i < SETTING_COUNT; i++)
        if (settings->of[i].since_us >= us)
            return true;
    return false;
}

/* One that has stood still can have been in trouble only through a holder, a lock or a vacuum. */
static bool may_have_differed(const Table *table, double sample_id, double us)
{
    const SampledTable *sample = table->sample;
    if (!sample || !((double)sample->row.sample_id <= sample_id) || sample->due_by != NOT_DUE ||
        sample->analyze_due || sample->row.n_dead_tup >= FEW_DEAD_ROWS ||
        sample->vacuum_attempts > 0 || sample->in_use || was_set_after(table->settings.options, us))
        return true;
    FOR_EACH(index, sample->indexes)
        if ((double)index->sample_id > sample_id)
            return true;
    return false;
}

/* For Scope. NULL if any table may have been judged otherwise then. The caller frees it. */
static char *shortlist_of(const ServerState *server, double until_us)
{
    static const Question sample_before = {
        "sample_before", "SELECT id FROM server_sample WHERE server_id = :server"
                         " AND sampled_us < :us ORDER BY sampled_us DESC LIMIT 1"};
    bool settings_changed = was_set_after(&server->settings, until_us);
    FOR_EACH(entry, server->worker_settings)
        settings_changed |= was_set_after(&entry->settings, until_us);
    if (settings_changed)
        return NULL;
    double sample_id = server_ask(server, &sample_before, PARAMS(PARAM("us", until_us))).at[0];
    Buffer ids = {0};
    buffer_append_string(&ids, "[0");
    FOR_EACH_TABLE(table, server) {
        if (!may_have_differed(table, sample_id, until_us))
            continue;
        for (const Table *listed = table; listed; listed = table_owner(server, listed))
            buffer_printf(&ids, ",%" PRId64, listed->id);
    }
    buffer_append_char(&ids, ']');
    return buffer_take(&ids);
}

static bool judge_before(StoredHistory *stored, const ServerState *server, double until_us,
                         Look look)
{
    double span_us =
        look == LOOK_WHOLE ? server->filter.now_us - server->filter.since_us : 1e6 * SAMPLES_SPAN_S;
    double since_us = until_us - span_us;
    char *shortlist = look == LOOK_AT_CHANGES ? shortlist_of(server, until_us) : NULL;
    Scope scope = {server->name,
                   server->filter.table_filter,
                   is_known(since_us) ? value_integer((int64_t)fmax(since_us, 0)) : NULL_VALUE,
                   value_integer((int64_t)fmax(until_us, 1)),
                   .present = true,
                   .max_age_s = value_real(0),
                   .shortlist = shortlist};
    const ServerStates *states;
    Error *error = &stored->error;
    bool ok = (stored->store || store_open_impatiently(stored->path, STORE_READ, LOCK_WAIT_S, NULL,
                                                       &stored->store, error)) &&
              scope_apply(stored->store, &scope, NULL, error) &&
              server_states_load(stored->store, STATE_ALL, &states, error);
    free(shortlist);
    if (!ok)
        return false;
    if (states->count == 0)
        return true;
    free(stored->findings.items);
    stored->findings = diagnose_all(states->items);
    if (look == LOOK_AND_PLAN)
        planner_free(planner_new(stored->store, states->items, stored->findings));
    return server_states_check(stored->store, error);
}

static FindingList findings_before(History *history, const ServerState *server, double until_us,
                                   Look look)
{
    StoredHistory *stored = (StoredHistory *)history;
    forget_findings(stored);
    stored->failed = stored->failed || !judge_before(stored, server, until_us, look);
    return stored->findings;
}

History *history_new(const char *results_path)
{
    StoredHistory stored = {{findings_before}, .path = results_path};
    return xmemdup(&stored, sizeof stored);
}

bool history_close(History *history, Error *error)
{
    StoredHistory *stored = (StoredHistory *)history;
    if (!stored)
        return true;
    bool ok = !stored->failed;
    if (!ok)
        *error = stored->error;
    forget_findings(stored);
    free(stored->findings.items);
    store_close(stored->store);
    free(stored);
    return ok;
}
