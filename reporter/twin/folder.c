#include "twin/folder.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"
#include "model/statement.h"
#include "twin/describe.h"
#include "twin/history.h"
#include "twin/scale.h"

#define TICK_S 0.2 /* as in schemas/twin/script.sql */

enum {
    OLDEST_BENCHED = 13,
    FIXED_ROW_BYTES = 44, /* all but the padding's characters */
    TOAST_POINTER_BYTES = 24,
    LINE_COLUMNS = 100,
};

/*
 * pgbench replaces :name even within quotes, and reads lines before SQL does. So all but the
 * plainest characters are escaped, in a form that no setting or encoding changes.
 */
static void append_literal(Buffer *sql, const char *prefix, const char *text)
{
    Buffer escaped = {0};
    for (const char *at = text; *at; at++)
        if (*at == '\'')
            buffer_append_string(&escaped, "''");
        else if (*at >= ' ' && *at <= '~' && !strchr("\\:$", *at))
            buffer_append_char(&escaped, *at);
        else
            buffer_printf(&escaped, "\\x%02x", (unsigned char)*at);
    buffer_printf(sql, "%s'%s%s'", strchr(buffer_string(&escaped), '\\') ? "E" : "", prefix,
                  buffer_string(&escaped));
    buffer_free(&escaped);
}

/* An ordinary table stands for a catalog. */
static void append_name(Buffer *sql, const Twin *twin, const Table *table)
{
    bool is_catalog =
        table->sample->row.oid < FIRST_USER_OID || strncmp(table->name.schema, "pg_", 3) == 0;
    buffer_printf(sql, "%d, ", twin_database(twin, table->name.database));
    append_literal(sql, "", is_catalog ? "public" : table->name.schema);
    buffer_append_string(sql, ", ");
    append_literal(sql, is_catalog ? "catalog_" : "", table->name.table);
}

/* Frees the list. */
static void append_texts(Buffer *sql, StringList *texts)
{
    buffer_append_string(sql, "ARRAY[");
    for (size_t i = 0; i < texts->count; i++) {
        buffer_append_string(sql, i > 0 ? ",\n           " : "");
        append_literal(sql, "", texts->items[i]);
    }
    buffer_append_string(sql, "]::text[], ");
    string_list_free(texts);
}

static void append_definitions(Buffer *sql, const Twin *twin, const TwinTable *table)
{
    StringList texts = {0};
    for (size_t i = 0; i < table->indexes.count; i++) {
        Buffer definition = {0};
        index_define(table, i, twin->scale.shrink, &definition);
        string_list_adopt(&texts, buffer_take(&definition));
    }
    append_texts(sql, &texts);
    buffer_append_string(sql, "\n     ");
    twin_table_options(twin, table, false, &texts);
    append_texts(sql, &texts);
    if (twin->planned.count > 0)
        twin_table_options(twin, table, true, &texts);
    append_texts(sql, &texts);
}

static double member_of(const Writes *writes, size_t offset)
{
    double value;
    memcpy(&value, (const char *)writes + offset, sizeof value);
    return value;
}

/* A table with few writes is looked at less often, so that thousands of them cost little. */
static void append_pace(Buffer *sql, const Twin *twin, const TwinTable *table, Writes offset)
{
    Writes all = twin_writes(table);
    double row_s = twin->period_s * twin->scale.shrink / (all.inserted + all.updated + all.deleted);
    double naptime_s = server_setting(twin->server, GUC_AUTOVACUUM_NAPTIME);
    buffer_printf(sql, "\n     %.3f",
                  fmax(fmin(row_s, naptime_s / 4), TICK_S * twin->scale.speed_up / 2));
    static const size_t members[] = {offsetof(Writes, at_s), offsetof(Writes, inserted),
                                     offsetof(Writes, updated), offsetof(Writes, deleted)};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        FOR_EACH(writes, table->pace) {
            double value = member_of(writes, members[i]) + member_of(&offset, members[i]);
            buffer_printf(sql, "%s%.10g", writes == table->pace.items ? ", '{" : ",",
                          round(1e3 * value / (i > 0 ? twin->scale.shrink : 1)) / 1e3);
        }
        buffer_append_string(sql, "}'");
    }
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void append_table(Buffer *sql, const Twin *twin, const TwinTable *table, double lead_s)
{
    Writes offset = pace_lead_in(table, lead_s);
    const RelationSample *row = &table->table->sample->row;
    const Locality *locality = &table->locality;
    double shrink = twin->scale.shrink;
    double rows = fmax(table->rows - offset.inserted + offset.deleted, 0);
    double pad_bytes =
        table->row_bytes - FIXED_ROW_BYTES - (table->toast_every == 1 ? TOAST_POINTER_BYTES : 0);
    double written_pages =
        locality->uniform_share < 1 ? locality->hot_pages : table->rows / table->rows_per_page;
    buffer_printf(sql, "(%zu, ", (size_t)(table - twin->tables.items) + 1);
    append_name(sql, twin, table->table);
    buffer_printf(
        sql, ", %s, %.0f,\n     %.0f, %.0f, %.0f, %s, %.3g, %.0f, %s,", truth(row->is_unlogged),
        known_or(row->fillfactor, 100), ceil(rows / shrink), fmax(pad_bytes, 0),
        round(table->free_rows / shrink), truth(table->free_is_spread), table->frozen_share,
        floor(fmin(table->kept_rows, rows) / shrink), truth(locality->deletes_are_scattered));
    buffer_printf(sql, " %.0f, %.3g, %.0f, %.0f, %.3g, %.0f, %.0f, %.3g,\n     ",
                  ceil(locality->hot_pages * table->rows_per_page / shrink),
                  locality->uniform_share, locality->run_rows,
                  fmin(ceil(written_pages / shrink / 4), 1e6), table->counter_share,
                  table->toast_every, table->toast_bytes, table->toast_share);
    append_definitions(sql, twin, table);
    append_pace(sql, twin, table, offset);
    buffer_append_string(sql, ", '{");
    FOR_EACH(at_s, table->truncated_s)
        buffer_printf(sql, "%s%.3f", at_s > table->truncated_s.items ? "," : "", *at_s);
    buffer_printf(sql, "}', %.0f)", table->dead_row_bytes);
}

/* Starts a row, and a new statement every so often: the server's parser slows down on long ones. */
static void begin_row(Buffer *sql, const char *table, size_t place)
{
    if (place % 500 == 0)
        buffer_printf(sql, ";\nINSERT INTO %s VALUES\n    ", table);
    else
        buffer_append_string(sql, ",\n    ");
}

static char *setup_text(const Twin *twin, double lead_s)
{
    Buffer sql = {0};
    buffer_printf(&sql, "%sINSERT INTO avreport_twin VALUES (%zu, %.3f, %.3f, %.10g, %.10g, %.10g)",
                  embedded_text("schemas/twin/setup-head.sql"), twin->databases.count, -lead_s,
                  twin->period_s, twin->scale.speed_up, twin_xids_per_s(twin),
                  known_or(twin->checkpoint_s, 0));
    for (size_t i = 0; i < twin->tables.count; i++) {
        begin_row(&sql, "avreport_twin_table", i);
        append_table(&sql, twin, &twin->tables.items[i], lead_s);
    }
    for (size_t i = 0; i < twin->idle.count; i++) {
        begin_row(&sql, "avreport_twin_idle", i);
        buffer_append_char(&sql, '(');
        append_name(&sql, twin, twin->idle.items[i]);
        buffer_append_char(&sql, ')');
    }
    for (size_t i = 0; i < twin->holds.count; i++) {
        const TwinHold *hold = &twin->holds.items[i];
        begin_row(&sql, "avreport_twin_hold", i);
        buffer_printf(&sql, "(%zu, %d, %.1f, '%.1f')", i + 1, hold->database, hold->from_s,
                      hold->until_s);
    }
    buffer_printf(&sql, ";\n%s", embedded_text("schemas/twin/setup-tail.sql"));
    return buffer_take(&sql);
}

static int first_major(const char *name)
{
    int major = OLDEST_BENCHED;
    while (guc_named(name) < SETTING_COUNT && !guc_exists(guc_named(name), major))
        major++;
    return major;
}

static char *ini_text(const Twin *twin, const Pairs *settings, double duration_s)
{
    Buffer ini = {0};
    buffer_printf(&ini,
                  "; `avreport workload` wrote this from a server's samples. See README.txt.\n"
                  "[workload]\nsummary = What does vacuum do on a twin of the sampled server?\n"
                  "metric = dead_tuples_mean\nwarm_up = %.0f\nsetup_seconds = %.0f\n\n"
                  "[params]\ndatabases = %zu\nclients = 1\nduration = %.0f\n\n"
                  "[choices]\ndatabases = %zu..%zu\nclients = 1..1\n\n"
                  "[metrics]\ndead_bytes = mean SELECT avreport_twin_dead_bytes()\n"
                  "behind_s = max SELECT avreport_twin_behind_s()\n"
                  "running_s = change SELECT avreport_twin_running_s()\n\n[sessions]\n",
                  twin_warm_up_s(twin, duration_s), twin_setup_s(twin), twin->databases.count,
                  duration_s, twin->databases.count, twin->databases.count);
    for (int i = 1; i <= twin->holders; i++)
        buffer_printf(&ini, "hold%d = hold.sql\n", i);
    if (twin_scripts_checkpoints(twin))
        buffer_append_string(&ini, "checkpoint = checkpoint.sql\n");
    for (size_t i = 0; i < twin->databases.count; i++) {
        buffer_printf(&ini, "%sd%zu = ", i == 0 ? "\n[originals]\n" : "", i + 1);
        statement_database_word(&ini, twin->databases.items[i]);
        buffer_append_char(&ini, '\n');
    }
    int section = 0;
    for (size_t i = 0; i < pairs_count(settings); i++) {
        int major = first_major(settings->names.items[i]);
        if (major != section && major > OLDEST_BENCHED)
            buffer_printf(&ini, "\n[settings if :version >= %d]\n", major);
        else if (major != section)
            buffer_append_string(&ini, "\n[settings]\n");
        section = major;
        buffer_printf(&ini, "%s = %s\n", settings->names.items[i], settings->values.items[i]);
    }
    buffer_append_string(&ini, "\n[quick]\nreps = 1\n");
    return buffer_take(&ini);
}

static char *conf_text(const Pairs *settings)
{
    Buffer conf = {0};
    buffer_append_string(&conf, "# For plain pgbench: append this to the scratch server's "
                                "postgresql.conf, and restart it.\n");
    for (size_t i = 0; i < pairs_count(settings); i++)
        buffer_printf(&conf, "%s = %s\n", settings->names.items[i], settings->values.items[i]);
    return buffer_take(&conf);
}

static bool append_readme(const Twin *twin, double duration_s, Buffer *out, Error *error)
{
    BufferStream stream;
    Document document = {buffer_stream_open(&stream), TABLE_TEXT, .width = LINE_COLUMNS};
    bool ok = twin_write_paragraphs(
        twin, (const char *const[]){"twin", "scale", "doubts", "trust", "plain", NULL}, NULL,
        &document, error);
    buffer_stream_close(&stream, out);
    buffer_append_char(out, '\n');
    size_t count = twin->databases.count;
    double seconds = duration_s + twin_warm_up_s(twin, duration_s);
    for (size_t i = 1; i <= count; i++)
        buffer_printf(out, "    createdb d%zu && pgbench -n -t 1 -f setup.sql d%zu\n", i, i);
    if (twin_scripts_checkpoints(twin))
        buffer_printf(out, "    pgbench -n -T %.0f -f checkpoint.sql d1 &\n", seconds);
    for (size_t i = 1; i <= count; i++) {
        if (twin->holders > 0)
            buffer_printf(out, "    pgbench -n -T %.0f -c %d -f hold.sql d%zu &\n", seconds,
                          twin->holders, i);
        buffer_printf(out, "    pgbench -n -T %.0f -f script.sql d%zu%s\n", seconds, i,
                      i < count ? " &" : "");
    }
    for (size_t i = 1; i <= count; i++) {
        buffer_printf(out, "%sd%zu stands for the database ", i == 1 ? "\n" : "", i);
        text_append_printable(out, slice_of(twin->databases.items[i - 1]));
        buffer_append_string(out, ".\n");
    }
    return ok;
}

bool twin_folder_check(const char *path, Error *error)
{
    DIR *folder = opendir(path);
    if (!folder && errno == ENOENT && path[0])
        return true;
    if (!folder) {
        file_error(error, "use the folder", path);
        return false;
    }
    bool is_empty = true;
    for (const struct dirent *entry; is_empty && (entry = readdir(folder));)
        is_empty = same_text(entry->d_name, ".") || same_text(entry->d_name, "..");
    closedir(folder);
    if (!is_empty) {
        error_set(error, "the folder \"%s\" is not empty", path);
        error_hint(error, "Name a new folder, or remove that one yourself.");
    }
    return is_empty;
}

static bool write_files(const char *folder, const Pairs *files, Error *error)
{
    bool is_new = mkdir(folder, 0777) == 0, ok = is_new || errno == EEXIST;
    if (!ok)
        file_error(error, "create", folder);
    ok = ok && twin_folder_check(folder, error);
    StringList written = {0};
    for (size_t i = 0; ok && i < pairs_count(files); i++) {
        string_list_adopt(&written, xasprintf("%s/%s", folder, files->names.items[i]));
        ok = file_write(written.items[i], slice_of(files->values.items[i]), error);
    }
    for (size_t i = 0; !ok && i < written.count; i++)
        unlink(written.items[i]);
    if (!ok && is_new)
        rmdir(folder);
    string_list_free(&written);
    return ok;
}

static void add_file(Pairs *files, const char *name, char *text)
{
    pairs_add(files, name, text);
    free(text);
}

bool twin_folder_write(const Twin *twin, const char *path, double duration_s, Error *error)
{
    Pairs files = {0}, settings = {0};
    Buffer readme = {0};
    twin_settings(twin, &settings);
    bool ok = append_readme(twin, duration_s, &readme, error);
    add_file(&files, "README.txt", buffer_take(&readme));
    add_file(&files, "setup.sql",
             setup_text(twin, twin_warm_up_s(twin, duration_s) * twin->scale.speed_up));
    pairs_add(&files, "script.sql", embedded_text("schemas/twin/script.sql"));
    if (twin->holders > 0)
        pairs_add(&files, "hold.sql", embedded_text("schemas/twin/hold.sql"));
    if (twin_scripts_checkpoints(twin))
        pairs_add(&files, "checkpoint.sql", embedded_text("schemas/twin/checkpoint.sql"));
    add_file(&files, "postgresql.conf", conf_text(&settings));
    add_file(&files, "workload.ini", ini_text(twin, &settings, duration_s));
    ok = ok && write_files(path, &files, error);
    pairs_free(&files);
    pairs_free(&settings);
    return ok;
}
