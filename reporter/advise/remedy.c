#include "advise/remedy.h"

#include "base/text.h"
#include "model/setting.h"
#include "model/statement.h"

enum {
    COMMENT_COLUMNS = 76,
    SHARD_ID_DIGITS = 6
};

void remedy_write_comment(Buffer *out, const char *text)
{
    Buffer printable = {0}, wrapped = {0};
    text_append_printable(&printable, slice_of(text));
    text_append_wrapped(&wrapped, "", buffer_slice(&printable), COMMENT_COLUMNS);
    Slice line;
    for (Slice rest = buffer_slice(&wrapped); slice_split(&rest, '\n', &line);)
        buffer_printf(out, "-- %.*s\n", SLICE_ARGS(line));
    buffer_free(&printable);
    buffer_free(&wrapped);
}

/* Takes the lines out of `sql`. */
static void append_lines(Buffer *out, Buffer *sql, bool as_comment)
{
    Slice line;
    for (Slice rest = buffer_slice(sql); slice_split(&rest, '\n', &line);)
        buffer_printf(out, "%s%.*s\n",
                      as_comment && !slice_starts_with(line, SLICE("--")) ? "--   " : "",
                      SLICE_ARGS(line));
    buffer_free(sql);
}

/* A value as SQL and postgresql.conf take it, with its unit. */
static const char *sql_value(const ServerState *server, Guc setting, double number)
{
    char *value = arena_adopt(server->arena, setting_format(setting_at(setting), number));
    return value[strspn(value, "-0123456789.")] == '\0' ? value : sql_literal(server, value);
}

/* An option takes no unit, and a switch no quotes. */
static void append_option(Buffer *out, Guc option, double number)
{
    buffer_append_string(out, out->length > 0 ? ", " : "");
    if (setting_at(option)->type == SETTING_BOOLEAN)
        buffer_printf(out, "%s = %s", guc_name(option), number != 0 ? "on" : "off");
    else
        buffer_printf(out, "%s = %.15g", guc_name(option), number);
}

/* The ways to change a server's setting. All but the first are written as comments. */
typedef enum Way {
    BY_ALTER_SYSTEM,
    BY_COMMAND_LINE,
    BY_FILES,
    BY_RDS,
    BY_AURORA,
    BY_CLOUD_SQL,
    BY_AZURE,
    WAY_COUNT
} Way;

static const struct {
    const char *configured_by; /* as in model/hosting.h */
    const char *before_name, *before_value, *after_value;
    const char *preface;
} ways[WAY_COUNT] = {
    [BY_ALTER_SYSTEM] = {NULL, "ALTER SYSTEM SET ", " = ", ";", NULL},
    [BY_COMMAND_LINE] =
        {NULL, "-c ", "=", "",
         "This is set on the server's command line, which wins over ALTER SYSTEM. Change it where "
         "the server is started, such as a container's command, and restart:"},
    [BY_FILES] = {"files", "", " = ", "",
                  "allow_alter_system is off. Change this in the tool that manages the server's "
                  "configuration, or in postgresql.conf, and reload:"},
    [BY_RDS] = {"rds",
                "aws rds modify-db-parameter-group --db-parameter-group-name GROUP --parameters "
                "ParameterName=",
                ",ParameterValue=", ",ApplyMethod=",
                "Amazon RDS takes settings from the instance's parameter group. That must be one "
                "of your own, and the change reaches every instance that uses it:"},
    [BY_AURORA] =
        {"aurora",
         "aws rds modify-db-cluster-parameter-group --db-cluster-parameter-group-name GROUP "
         "--parameters ParameterName=",
         ",ParameterValue=", ",ApplyMethod=",
         "Aurora takes settings from the cluster's parameter group, unless the instance's sets "
         "them. It must be one of your own, and the change reaches every cluster that uses it:"},
    /* One command for each would have the second take the first back. */
    [BY_CLOUD_SQL] =
        {"cloudsql", "", "=", "",
         "Cloud SQL takes settings as database flags. Set these in the console, or with `gcloud "
         "sql instances patch INSTANCE --database-flags`, which resets every flag that it is not "
         "given. It restarts the instance if a flag needs that:"},
    [BY_AZURE] = {"azure",
                  "az postgres flexible-server parameter set --resource-group GROUP --server-name "
                  "SERVER --name ",
                  " --value ", "", "Azure takes settings as server parameters:"},
};

/* On a service, the command line is the provider's business. */
static Way way_to_change(const Hosting *hosting, const char *setting)
{
    Way way = BY_ALTER_SYSTEM;
    for (Way each = BY_FILES; each < WAY_COUNT; each++)
        if (same_text(hosting->configured_by, ways[each].configured_by))
            way = each;
    return way <= BY_FILES && text_is_listed(setting, hosting->command_line_settings, ',')
               ? BY_COMMAND_LINE
               : way;
}

static bool needs_restart(const ServerState *server, Guc setting)
{
    return setting == GUC_AUTOVACUUM_FREEZE_MAX_AGE ||
           setting == GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE ||
           setting == GUC_AUTOVACUUM_WORKER_SLOTS ||
           (setting == GUC_AUTOVACUUM_MAX_WORKERS &&
            server->oldest_major < FIRST_MAX_WORKERS_RELOADS);
}

/* The value is `number`, or else `text`, as in SQL. With neither, the setting is reset. */
typedef struct Assignment {
    const char *name;
    double number;
    const char *text;
} Assignment;

/* Only SQL and postgresql.conf are sure to take units and quotes. */
static void append_assignment(Buffer *out, const ServerState *server, Way way, Assignment to)
{
    Guc setting = guc_named(to.name);
    bool is_amazon = way == BY_RDS || way == BY_AURORA;
    if (way == BY_ALTER_SYSTEM && !is_known(to.number) && !to.text) {
        buffer_printf(out, "ALTER SYSTEM RESET %s;", to.name);
        return;
    }
    buffer_printf(out, "%s%s%s", ways[way].before_name, to.name, ways[way].before_value);
    if (!is_known(to.number))
        buffer_append_string(out, to.text ? to.text : "FORMER_VALUE");
    else if (way == BY_ALTER_SYSTEM || way == BY_FILES)
        buffer_append_string(out, sql_value(server, setting, to.number));
    else if (setting_at(setting)->type == SETTING_BOOLEAN && !is_amazon)
        buffer_append_string(out, to.number != 0 ? "on" : "off");
    else
        buffer_printf(out, "%.15g", to.number);
    buffer_append_string(out, ways[way].after_value);
    if (is_amazon)
        buffer_append_string(out, needs_restart(server, setting) ? "pending-reboot" : "immediate");
}

/* The SQL for changes, and that which takes them back. */
typedef struct ChangeScript {
    const ServerState *server;
    Buffer *out, undo;
    Way way; /* of the last change of a server's setting */
    bool changes_server, reloads;
    bool is_file; /* it connects and explains its locks by itself */
    bool assumes; /* the former value of one is not known */
} ChangeScript;

static void write_session_change(ChangeScript *script, const Change *change)
{
    const char *name = guc_name(change->setting);
    buffer_printf(script->out, "SET %s = %s;\n", name,
                  sql_value(script->server, change->setting, change->value));
    buffer_printf(&script->undo, "RESET %s;\n", name);
}

static bool is_overridden(const ServerState *server, Guc setting)
{
    FOR_EACH(entry, server->worker_settings)
        if (setting < SETTING_COUNT && is_known(entry->settings.of[setting].value))
            return true;
    return false;
}

/* A value that ALTER SYSTEM has not set comes back by a reset, which leaves nothing behind. */
static Assignment undoing(const ServerState *server, const char *name)
{
    Guc setting = guc_named(name);
    const Hosting *hosting = &server->hosting;
    bool resets = hosting->altered_settings &&
                  !text_is_listed(name, hosting->altered_settings, ',') &&
                  way_to_change(hosting, name) == BY_ALTER_SYSTEM;
    bool is_read = setting < SETTING_COUNT && !server->settings.of[setting].assumed;
    return (Assignment){name, is_read && !resets ? server_setting(server, setting) : NAN, NULL};
}

/*
 * Every change of a server's setting is written here. `sql`, if not NULL, is what does it where
 * ALTER SYSTEM works.
 */
static void write_assignment(ChangeScript *script, Assignment to, const char *sql, bool by_hand)
{
    const ServerState *server = script->server;
    Guc setting = guc_named(to.name);
    Way way = way_to_change(&server->hosting, to.name);
    if (server->hosting.has_citus && !script->changes_server)
        remedy_write_comment(script->out, "Each node of Citus has settings of its own.");
    if (way != script->way && ways[way].preface)
        remedy_write_comment(script->out, ways[way].preface);
    script->way = way;
    script->changes_server = true;

    Buffer line = {0};
    if (sql && way == BY_ALTER_SYSTEM)
        buffer_append_string(&line, sql);
    else
        append_assignment(&line, server, way, to);
    append_lines(script->out, &line, by_hand || way != BY_ALTER_SYSTEM);
    script->reloads |= way == BY_ALTER_SYSTEM;
    if (needs_restart(server, setting) && way != BY_COMMAND_LINE)
        remedy_write_comment(script->out, "That takes effect at the next restart.");
    if (is_overridden(server, setting))
        remedy_write_comment(
            script->out,
            "ALTER DATABASE or ALTER ROLE has set it too, and wins. psql's \\drds shows where.");

    append_assignment(&script->undo, server, way, undoing(server, to.name));
    buffer_append_char(&script->undo, '\n');
    script->assumes |= setting == SETTING_COUNT || server->settings.of[setting].assumed;
}

static void write_reload(ChangeScript *script, bool by_hand)
{
    if (!script->reloads)
        return;
    buffer_printf(script->out, "%sSELECT pg_reload_conf();\n", by_hand ? "--   " : "");
    buffer_append_string(&script->undo, "SELECT pg_reload_conf();\n");
    script->reloads = false;
}

/* Where the present value is only assumed, the server checks that this is a step forward. */
static void write_server_change(ChangeScript *script, const Proposal *proposal)
{
    Guc setting = proposal->change.setting;
    Assignment to = {guc_name(setting), proposal->change.value, NULL};
    Buffer guarded = {0};
    if (proposal->direction != REPLACE &&
        table_setting((SettingLayers){.server = &script->server->settings}, setting).assumed) {
        buffer_printf(script->out, "-- Only if it is %s now:\n",
                      proposal->direction == RAISE ? "lower" : "higher");
        buffer_append_string(&guarded, "SELECT $$");
        append_assignment(&guarded, script->server, BY_ALTER_SYSTEM, to);
        /* Each setting sorts before the one whose value it takes at -1. */
        buffer_printf(
            &guarded,
            "$$\nWHERE (SELECT setting::float8 %c %.15g FROM pg_settings WHERE setting <> '-1'\n"
            "  AND name IN ('%s', '%s')\n  ORDER BY name LIMIT 1) \\gexec",
            proposal->direction == RAISE ? '<' : '>', to.number, to.name,
            guc_name(table_setting_fallback(setting)));
    }
    write_assignment(script, to, guarded.length > 0 ? buffer_string(&guarded) : NULL, false);
    buffer_free(&guarded);
}

/* Citus names a shard after its table and its id, which by default has six digits or more. */
static bool is_shard(const ServerState *server, const TableName *name)
{
    const char *id = strrchr(name->shown, '_');
    return server->hosting.has_citus && !same_text(name->schema, "pg_toast") && id &&
           strlen(++id) >= SHARD_ID_DIGITS && id[strspn(id, "0123456789")] == '\0';
}

/* Both extensions pass a table's options on to its parts, the later ones too. */
static void note_whole_table(ChangeScript *script, const TableName *name)
{
    if (same_text(name->schema, "_timescaledb_internal") && name->table &&
        slice_starts_with(slice_of(name->table), SLICE("_hyper_")))
        remedy_write_comment(script->out,
                             "This is one chunk. For all chunks, and new ones, set that on its "
                             "hypertable, which timescaledb_information.chunks names.");
    else if (is_shard(script->server, name))
        remedy_write_comment(script->out,
                             "If this is a shard, set that on the coordinator instead, for its "
                             "distributed table, which citus_shards names.");
}

/* All of these are on one table. */
static void write_table_changes(ChangeScript *script, const Table *table, const Proposal *proposals,
                                size_t count)
{
    Buffer options = {0}, restored = {0}, reset = {0}, sql = {0};
    for (const Proposal *proposal = proposals; proposal < proposals + count; proposal++) {
        Guc option = proposal->change.setting;
        double former = table->settings.options ? table->settings.options->of[option].value : NAN;
        append_option(&options, option, proposal->change.value);
        if (is_known(former) && !table->inherits_options)
            append_option(&restored, option, former);
        else
            buffer_printf(&reset, "%s%s", reset.length > 0 ? ", " : "", guc_name(option));
    }
    if (script->is_file)
        statement_alter_options(&sql, &table->name, "SET", buffer_slice(&options));
    else
        statement_set_options(&sql, &table->name, buffer_slice(&options));
    append_lines(script->out, &sql, proposals->by_hand);
    if (statement_takes_options(&table->name)) {
        note_whole_table(script, &table->name);
        statement_alter_options(&script->undo, &table->name, "SET", buffer_slice(&restored));
        statement_alter_options(&script->undo, &table->name, "RESET", buffer_slice(&reset));
        /* Only a connection shows that a table has no such option. */
        script->assumes |=
            reset.length > 0 && !same_text(script->server->origins[GUC_AUTOVACUUM], "db");
    }
    buffer_free(&options);
    buffer_free(&restored);
    buffer_free(&reset);
}

static void write_changes(ChangeScript *script, const Proposal *proposals, size_t count)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const Change *change = &proposals[first].change;
        while (change->table && end < count && proposals[end].change.table == change->table)
            end++;
        if (change->table)
            write_table_changes(script, change->table, &proposals[first], end - first);
        else if (change->of_session)
            write_session_change(script, change);
        else
            write_server_change(script, &proposals[first]);
    }
    write_reload(script, false);
}

static void write_step(ChangeScript *script, const Step *step)
{
    if (step->sets && !step->of_session) {
        write_assignment(script, (Assignment){step->sets, NAN, step->value}, step->sql,
                         step->by_hand);
        write_reload(script, step->by_hand);
        return;
    }
    Buffer sql = {0};
    if (step->command)
        statement_on_table(&sql, step->command, &step->table->name);
    else if (step->table)
        statement_name_database(&sql, &step->table->name);
    buffer_append_string(&sql, step->sql ? step->sql : "");
    append_lines(script->out, &sql, step->by_hand);
    if (step->sets)
        buffer_printf(&script->undo, "RESET %s;\n", step->sets);
}

static void write_remedy(Buffer *out, const ServerState *server, const Proposal *proposals,
                         size_t proposal_count, const Step *steps, size_t step_count)
{
    size_t start = out->length;
    ChangeScript script = {server, out, .reloads = false};
    write_changes(&script, proposals, proposal_count);
    for (size_t i = 0; i < step_count; i++)
        write_step(&script, &steps[i]);
    if (script.undo.length > 0)
        buffer_append_string(
            out, script.assumes ? "-- To undo (if one was set before, note its value first):\n"
                                : "-- To undo:\n");
    append_lines(out, &script.undo, true);
    if (out->length > start)
        buffer_resize(out, out->length - 1);
}

void remedy_write(Buffer *out, const Finding *finding)
{
    write_remedy(out, finding->server, finding->proposals.items, finding->proposals.count,
                 finding->steps.items, finding->steps.count);
}

void remedy_write_changes(Buffer *out, const ServerState *server, const Change *changes,
                          size_t count)
{
    Proposal *proposals = xcalloc(count + 1, sizeof *proposals);
    size_t settings = 0;
    for (size_t i = 0; i < count; i++)
        if (changes[i].kind == CHANGE_SETTING)
            proposals[settings++].change = changes[i];
    write_remedy(out, server, proposals, settings, NULL, 0);
    free(proposals);
}

/* It outlasts deadlock_timeout, after which a waiting statement cancels an autovacuum. */
#define LOCK_TIMEOUT "SET lock_timeout = '5s';\n"

static void write_file_tables(ChangeScript *script, ChangeList changes, const char *const *reasons)
{
    const Table *former = NULL;
    Proposal *options = xcalloc(changes.count, sizeof *options);
    for (size_t first = 0, end = 1; first < changes.count; first = end++) {
        const Table *table = changes.items[first].table;
        if (!table)
            continue;
        options->change = changes.items[first];
        for (; end < changes.count && changes.items[end].table == table; end++)
            options[end - first].change = changes.items[end];
        Buffer *const files[] = {script->out, &script->undo};
        for (size_t i = 0; i < COUNT_OF(files); i++) {
            if (former && same_text(former->name.database, table->name.database))
                break;
            buffer_append_string(files[i], former ? "\n" : "\n" WEAK_LOCK);
            statement_connect(files[i], &table->name);
            buffer_append_string(files[i], LOCK_TIMEOUT);
        }
        former = table;
        remedy_write_comment(script->out, reasons[first]);
        write_table_changes(script, table, options, end - first);
    }
    free(options);
}

/* Without reasons, it takes them back. */
static void write_file_settings(Buffer *out, const ServerState *server, ChangeList changes,
                                const char *const *reasons)
{
    ChangeScript script = {server, out, .is_file = true};
    FOR_EACH(change, changes) {
        const char *name = guc_name(change->setting);
        if (change->table)
            continue;
        buffer_append_string(out, script.changes_server ? "" : "\n");
        if (reasons)
            remedy_write_comment(out, reasons[change - changes.items]);
        write_assignment(&script,
                         reasons ? (Assignment){name, change->value, NULL} : undoing(server, name),
                         NULL, false);
    }
    write_reload(&script, false);
    buffer_free(&script.undo);
}

/*
 * A lock that times out leaves the server's settings as they were before the plan, in both files.
 */
void remedy_write_files(Buffer *up, Buffer *down, const ServerState *server, ChangeList changes,
                        const char *const *reasons)
{
    if (changes.count == 0)
        return;
    ChangeScript script = {server, up, .is_file = true};
    buffer_append_string(up, "\\set ON_ERROR_STOP on\n");
    write_file_tables(&script, changes, reasons);
    write_file_settings(up, server, changes, reasons);
    buffer_append_string(down, "\\set ON_ERROR_STOP on\n");
    write_file_settings(down, server, changes, NULL);
    buffer_append(down, buffer_slice(&script.undo));
    buffer_free(&script.undo);
}
