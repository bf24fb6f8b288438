#include "made_up.h"

#include "autovacuum/defaults.h"
#include "autovacuum/wraparound.h"
#include "model/relation_name.h"
#include "state/loader.h"

typedef struct NamedAnswer {
    const char *question;
    Answer answer;
} NamedAnswer;

typedef struct MadeUp {
    ServerState server;
    Arena arena;
    LIST(NamedAnswer) answers;
    int64_t last_id;
} MadeUp;

static Predictor predictor;

/* Makes a run of members unknown. All of them must be doubles. */
#define UNKNOWN(item, first, last) fill_unknown(&(item)->first, &(item)->last)

static void fill_unknown(double *first, const double *last)
{
    const double unknown = NAN;
    for (char *at = (char *)first; at <= (const char *)last; at += sizeof unknown)
        memcpy(at, &unknown, sizeof unknown);
}

static void clear_row(void *row, const Column *columns)
{
    for (; columns->name; columns++)
        if (columns->type == COLUMN_NUMBER)
            *(double *)((char *)row + columns->offset) = NAN;
}

static Answer ask(const ServerState *server, const Question *question, const Param *params)
{
    (void)params;
    const MadeUp *made_up = server->source;
    Answer answer = {{NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}, NULL};
    FOR_EACH(named, made_up->answers)
        if (strcmp(named->question, question->name) == 0)
            answer = named->answer;
    return answer;
}

void set_answer(ServerState *server, const char *question, Answer answer)
{
    LIST_ADD(((MadeUp *)server->source)->answers) = (NamedAnswer){question, answer};
}

static int64_t next_id(const ServerState *server)
{
    return ++((MadeUp *)server->source)->last_id;
}

ServerState *made_up_server(int major)
{
    MadeUp *made_up = xcalloc(1, sizeof *made_up);
    ServerState *server = &made_up->server;
    *server = (ServerState){1,
                            "default",
                            .filter = {NAN, NAN, NOW_US, NAN, NULL, false},
                            .major = major,
                            .oldest_major = major,
                            .settings = settings_none(),
                            .ask = ask,
                            .source = made_up,
                            .arena = &made_up->arena};
    for (Guc guc = 0; guc < SETTING_COUNT; guc++) {
        server->settings.of[guc].value = setting_default(guc_name(guc), major);
        server->origins[guc] = "db";
    }
    Load *load = &server->load;
    UNKNOWN(load, budget_per_s, max_workers);
    UNKNOWN(load, min_duration_ms, recent_budget_s);
    load->min_duration_ms = 0;
    load->first_us = AGO(3600);
    load->last_us = NOW_US;
    load->span_s = load->recent_s = 3600;
    return server;
}

void made_up_judge(ServerState *server)
{
    SettingLayers layers = {.server = &server->settings};
    SettingValue limit = table_setting(layers, GUC_AUTOVACUUM_VACUUM_COST_LIMIT);
    SettingValue delay = table_setting(layers, GUC_AUTOVACUUM_VACUUM_COST_DELAY);
    Load *load = &server->load;
    load->auto_limit = limit.value;
    load->auto_delay_ms = delay.value;
    load->budget_assumed = limit.assumed || delay.assumed;
    if (load->budget_source < BUDGET_FLOOR)
        load->budget_source = load->budget_assumed ? BUDGET_ASSUMED : BUDGET_GIVEN;
    *(load->budget_source < BUDGET_FLOOR ? &load->budget_per_s : &load->assumed_per_s) =
        budget_per_s(limit.value, delay.value);
    load->max_workers = server_setting(server, GUC_AUTOVACUUM_MAX_WORKERS);
    load->workers_assumed = server->settings.of[GUC_AUTOVACUUM_MAX_WORKERS].assumed;
    load_judge(load);
    log_judge(server);
    if (server->samples)
        samples_judge(server);
}

void made_up_free(ServerState *server)
{
    MadeUp *made_up = server->source;
    FOR_EACH_TABLE(table, server) {
        free(table->log.sums.items);
        free(table->log.notable.items);
        free(table->log.keeping.items);
        free(table->log.indexes.items);
        free(table->log.lock_streaks.items);
    }
    for (ComplaintKind kind = 0; kind < COMPLAINT_KINDS; kind++)
        free(server->complaints[kind].items);
    if (server->samples) {
        free(server->samples->databases.items);
        free(server->samples->runs.items);
        free(server->samples->parties.items);
        free(server->samples->holders.items);
    }
    free(server->tables.items);
    free(made_up->answers.items);
    arena_free(&made_up->arena);
    free(made_up);
    predictor = NULL;
}

static const char *copy_part(ServerState *server, Slice part)
{
    return part.data ? arena_adopt(server->arena, xstrndup(part.data, part.length)) : NULL;
}

Table *add_table(ServerState *server, const char *name)
{
    FOR_EACH_TABLE(table, server)
        if (strcmp(table->name.shown, name) == 0)
            return table;
    RelationName parts = relation_name_split(slice_of(name));
    Table *table = arena_new(server->arena, sizeof *table);
    *table = (Table){(int64_t)server->tables.count + 1,
                     {arena_text(server->arena, name), copy_part(server, parts.database),
                      copy_part(server, parts.schema), copy_part(server, parts.table)},
                     .in_view = true,
                     .settings = {.server = &server->settings}};
    UNKNOWN(&table->log, vacuum_us, peak_tuples_per_page);
    return LIST_ADD(server->tables) = table;
}

SettingValue *set_option(ServerState *server, Table *table, Guc option, double value)
{
    Settings *options = arena_new(server->arena, sizeof *options);
    *options = table->settings.options ? *table->settings.options : settings_none();
    table->settings.options = options;
    options->of[option].value = value;
    return &options->of[option];
}

Run made_up_run(const ServerState *server, const Table *table)
{
    Run run = {next_id(server),   server->id,       table->id, .budget_kind = BUDGET_SHARED,
               .is_vacuum = true, .automatic = true};
    UNKNOWN(&run, logged_us, maintenance_work_mem);
    run.logged_us = NOW_US;
    run.major_min = server->major;
    run.block_bytes = 8192;
    run.budget_per_s = table_rules(table->settings, server->major).budget_per_s;
    return run;
}

RunSums *add_sums(ServerState *server, Table *table, double reports)
{
    RunSums sums = {.longest = made_up_run(server, table)};
    UNKNOWN(&sums, reports, total_tuples_remain);
    UNKNOWN(&sums, first_us, last_tuples_remain);
    sums.reports = reports;
    sums.index_scanning = 0;
    LIST_ADD(table->log.sums) = sums;
    return &table->log.sums.items[table->log.sums.count - 1];
}

Run *add_notable(ServerState *server, Table *table, int64_t traits)
{
    Run run = made_up_run(server, table);
    run.traits = traits;
    LIST_ADD(table->log.notable) = run;
    return &table->log.notable.items[table->log.notable.count - 1];
}

Run *set_last_vacuum(ServerState *server, Table *table, double logged_us)
{
    Run *run = arena_new(server->arena, sizeof *run);
    *run = made_up_run(server, table);
    run->logged_us = table->log.vacuum_us = logged_us;
    table->log.last_vacuum = run;
    return run;
}

/* It is the table's last vacuum, until set_last_vacuum gives another. */
KeepingRun *add_keeping(ServerState *server, Table *table, double logged_us, double tuples_dead)
{
    LIST_ADD(table->log.keeping) = (KeepingRun){set_last_vacuum(server, table, logged_us)->id,
                                                server->id,
                                                table->id,
                                                logged_us,
                                                NAN,
                                                tuples_dead,
                                                0,
                                                NAN,
                                                NAN,
                                                NAN};
    return &table->log.keeping.items[table->log.keeping.count - 1];
}

Complaint *add_complaint(ServerState *server, ComplaintKind kind, const Table *table,
                         double logged_us)
{
    Complaints *all = &server->complaints[kind];
    LIST_ADD(*all) =
        (Complaint){next_id(server),        server->id,    table ? table->id : 0,   .kind = kind,
                    .logged_us = logged_us, .amount = NAN, .message = "the message"};
    return &all->items[all->count - 1];
}

Samples *add_samples(ServerState *server)
{
    if (server->samples)
        return server->samples;
    Samples *samples = server->samples = arena_new(server->arena, sizeof *samples);
    clear_row(&samples->latest, server_sample_columns);
    UNKNOWN(samples, first_us, saturated_share);
    samples->latest.sampled_us = NOW_US;
    samples->latest.major = server->major;
    samples->latest.sees_all_sessions = true;
    samples->latest.role_name = "monitor";
    samples->first_us = AGO(60);
    samples->window_s = samples->window_polled_s = 60;
    return samples;
}

SampledTable *add_sample(ServerState *server, Table *table, double live, double dead)
{
    add_samples(server);
    SampledTable *sample = table->sample = arena_new(server->arena, sizeof *sample);
    clear_row(&sample->row, relation_sample_columns);
    UNKNOWN(sample, observed_s, multixact_age);
    sample->row.relation_id = table->id;
    sample->row.oid = FIRST_USER_OID + (double)table->id;
    sample->row.relkind = RELKIND_TABLE;
    sample->row.reltuples = sample->row.n_live_tup = live;
    sample->row.n_dead_tup = dead;
    sample->row.last_analyze_us = AGO(3600);
    return sample;
}

SampledDatabase *add_database(ServerState *server, const char *name, double xid_age)
{
    Samples *samples = add_samples(server);
    SampledDatabase database = {
        .xid_age = xid_age,
        .xids_left = fmax((double)wraparound_stop_age(server->major) - xid_age, 0),
        .multixacts_left = (double)wraparound_multixact_stop_age(server->major),
        .xid_left_s = NAN,
        .multixact_left_s = NAN};
    clear_row(&database.row, database_sample_columns);
    database.row.database_name = name;
    LIST_ADD(samples->databases) = database;
    return &samples->databases.items[samples->databases.count - 1];
}

PolledRun *add_polled_run(ServerState *server, const Table *table, double elapsed_s)
{
    Samples *samples = add_samples(server);
    LIST_ADD(samples->runs) = (PolledRun){server->id,
                                          table ? table->id : 0,
                                          4000 + next_id(server),
                                          .is_running = true,
                                          .automatic = 1,
                                          .started_us = AGO(elapsed_s),
                                          .elapsed_s = elapsed_s,
                                          .polls = 100,
                                          .scan_left_s = NAN,
                                          .still_s = NAN};
    return &samples->runs.items[samples->runs.count - 1];
}

Party *add_party(ServerState *server, WaitPart part, const Table *table, const char *command)
{
    Samples *samples = add_samples(server);
    Party party = {.part = part, .server_id = server->id, .transaction_s = NAN, .waited_s = NAN};
    clear_row(&party.row, wait_sample_columns);
    party.row.pid = 700 + (double)samples->parties.count;
    party.row.vacuum_pid = part == PART_VACUUM
                               ? party.row.pid
                               : samples->parties.items[samples->parties.count - 1].row.vacuum_pid;
    party.row.relation_id = table ? table->id : 0;
    party.row.command = command;
    LIST_ADD(samples->parties) = party;
    return &samples->parties.items[samples->parties.count - 1];
}

Holder *add_holder(ServerState *server, HolderKind kind, const char *name, double xid_age)
{
    static const char *const kinds[] = {"session", "prepared", "slot",
                                        "standby", "setting",  "reader"};
    Samples *samples = add_samples(server);
    Holder holder = {.kind = kind,
                     .server_id = server->id,
                     .xid_age = xid_age,
                     .catalog_xid_age = NAN,
                     .catalog_seen_us = NAN,
                     .former_lag_s = NAN};
    clear_row(&holder.row, horizon_sample_columns);
    holder.row.holder_kind = kinds[kind];
    holder.row.holder = name;
    holder.row.xmin = 1000;
    holder.row.is_own_xid = 0;
    LIST_ADD(samples->holders) = holder;
    return &samples->holders.items[samples->holders.count - 1];
}

void set_predictor(Predictor stand_in)
{
    predictor = stand_in;
}

double changed_value(ChangeList changes, Guc setting, const Table *table)
{
    double value = NAN;
    FOR_EACH(change, changes)
        if (change->setting == setting && change->table == table)
            value = change->value;
    return value;
}

/* The linker puts these in place of the simulator's functions (mk/test.mk). */
typedef struct StandIn {
    ChangeList changes;
    TablePrediction prediction;
} StandIn;

Simulation *__wrap_simulate(Simulator *simulator, const Change *changes, size_t count);
void __wrap_simulation_free(Simulation *simulation);
const TablePrediction *__wrap_simulation_of_table(Simulation *simulation, const Table *table);
char *__wrap_simulation_describe_table(Simulation *simulation, const Table *table);

Simulation *__wrap_simulate(Simulator *simulator, const Change *changes, size_t count)
{
    (void)simulator;
    StandIn *stand_in = xcalloc(1, sizeof *stand_in);
    for (size_t i = 0; i < count; i++)
        LIST_ADD(stand_in->changes) = changes[i];
    return (Simulation *)stand_in;
}

void __wrap_simulation_free(Simulation *simulation)
{
    if (simulation)
        free(((StandIn *)simulation)->changes.items);
    free(simulation);
}

const TablePrediction *__wrap_simulation_of_table(Simulation *simulation, const Table *table)
{
    StandIn *stand_in = (StandIn *)simulation;
    stand_in->prediction = (TablePrediction){0};
    return predictor && predictor(table, stand_in->changes, &stand_in->prediction)
               ? &stand_in->prediction
               : NULL;
}

char *__wrap_simulation_describe_table(Simulation *simulation, const Table *table)
{
    return __wrap_simulation_of_table(simulation, table) ? xstrdup("A prediction.") : NULL;
}
