#include "store/advice_functions.h"

#include "base/embedded.h"
#include "base/text.h"
#include "base/units.h"
#include "model/setting.h"
#include "model/statement.h"
#include "store/internal.h"

enum {
    COMMENT_COLUMNS = 76
};

typedef struct TextFunction {
    const char *name;
    int argument_count;
    void (*write)(Buffer *out, sqlite3_value **arguments);
} TextFunction;

static const char *text_of(sqlite3_value *value)
{
    const unsigned char *text = sqlite3_value_text(value);
    return text ? (const char *)text : "";
}

static void counted(Buffer *out, sqlite3_value **arguments)
{
    double count = sqlite3_value_double(arguments[0]);
    buffer_printf(out, "%s %s%s", unit_format(count, UNIT_COUNT).text, text_of(arguments[1]),
                  PLURAL(count));
}

static void sql_comment(Buffer *out, sqlite3_value **arguments)
{
    Buffer printable = {0};
    Buffer wrapped = {0};
    text_append_printable(&printable, slice_of(text_of(arguments[0])));
    text_append_wrapped(&wrapped, "", buffer_slice(&printable), COMMENT_COLUMNS);
    Slice line;
    for (Slice rest = buffer_slice(&wrapped); slice_split(&rest, '\n', &line);)
        buffer_printf(out, "-- %.*s\n", SLICE_ARGS(line));
    buffer_free(&printable);
    buffer_free(&wrapped);
}

static void append_alter_system(Buffer *out, const SettingKind *kind, double number)
{
    char *value = setting_format(kind, number);
    const char *quote = value[strspn(value, "-0123456789.")] == '\0' ? "" : "'";
    buffer_printf(out, "ALTER SYSTEM SET %s = %s%s%s;", kind->name, quote, value, quote);
    free(value);
}

static void alter_system(Buffer *out, sqlite3_value **arguments)
{
    const SettingKind *kind = setting_kind(text_of(arguments[0]));
    if (!kind)
        return;
    append_alter_system(out, kind, sqlite3_value_double(arguments[1]));
    buffer_append_char(out, '\n');
}

/*
 * The setting whose value this one takes at -1, or itself. Each sorts after the one that takes it.
 */
static const char *fallback_of(const char *name)
{
    Slice rest = slice_of(name);
    if (strcmp(name, "autovacuum_work_mem") == 0)
        return "maintenance_work_mem";
    return strstr(name, "_cost_") && slice_consume(&rest, SLICE("autovacuum_")) ? rest.data : name;
}

/* Where the present value is only assumed, the server itself checks that this is a step forward. */
static void move_setting(Buffer *out, sqlite3_value **arguments, bool up)
{
    const SettingKind *kind = setting_kind(text_of(arguments[0]));
    double number = sqlite3_value_double(arguments[1]);
    if (!kind || !sqlite3_value_int(arguments[2])) {
        alter_system(out, arguments);
        return;
    }
    buffer_printf(out, "-- Only if it is %s now:\nSELECT $$", up ? "lower" : "higher");
    append_alter_system(out, kind, number);
    buffer_printf(
        out,
        "$$\nWHERE (SELECT setting::float8 %c %.15g FROM pg_settings WHERE setting <> '-1'\n"
        "  AND name IN ('%s', '%s')\n  ORDER BY name LIMIT 1) \\gexec\n",
        up ? '<' : '>', number, kind->name, fallback_of(kind->name));
}

static void raise_setting(Buffer *out, sqlite3_value **arguments)
{
    move_setting(out, arguments, true);
}

static void lower_setting(Buffer *out, sqlite3_value **arguments)
{
    move_setting(out, arguments, false);
}

static void commented(Buffer *out, sqlite3_value **arguments)
{
    Slice rest = slice_of(text_of(arguments[0]));
    for (Slice line; slice_split(&rest, '\n', &line);)
        buffer_printf(out, "%s%s%.*s", out->length > 0 ? "\n" : "",
                      slice_starts_with(line, SLICE("--")) ? "" : "--   ", SLICE_ARGS(line));
}

static void remedy_text(Buffer *out, sqlite3_value **arguments)
{
    char *path = xasprintf("schemas/remedies/%s.sql", text_of(arguments[0]));
    const EmbeddedFile *file = embedded_find(path);
    if (file)
        buffer_append(out, slice_trim(slice_of(file->text)));
    free(path);
}

static void in_database(Buffer *out, sqlite3_value **arguments)
{
    statement_name_database(out, slice_of(text_of(arguments[0])));
}

static void literal(Buffer *out, sqlite3_value **arguments)
{
    statement_literal(out, slice_of(text_of(arguments[0])));
}

static void identifier(Buffer *out, sqlite3_value **arguments)
{
    statement_identifier(out, slice_of(text_of(arguments[0])));
}

static void table_oid(Buffer *out, sqlite3_value **arguments)
{
    statement_table_oid(out, slice_of(text_of(arguments[0])));
}

static void takes_options(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_result_int(context, statement_takes_options(slice_of(text_of(arguments[0]))));
}

static void on_table(Buffer *out, sqlite3_value **arguments)
{
    statement_on_table(out, text_of(arguments[0]), slice_of(text_of(arguments[1])));
}

static void set_options(Buffer *out, sqlite3_value **arguments)
{
    statement_set_options(out, slice_of(text_of(arguments[0])), slice_of(text_of(arguments[1])));
}

static void call(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    for (int i = 0; i < count; i++)
        if (sqlite3_value_type(arguments[i]) == SQLITE_NULL)
            return;
    const TextFunction *function = sqlite3_user_data(context);
    Buffer out = {0};
    function->write(&out, arguments);
    sqlite3_result_text(context, buffer_take(&out), -1, free);
}

bool advice_functions_register(Store *store, Error *error)
{
    static const TextFunction functions[] = {
        {"counted", 2, counted},
        {"sql_comment", 1, sql_comment},
        {"alter_system", 2, alter_system},
        {"on_table", 2, on_table},
        {"set_options", 2, set_options},
        {"raise_setting", 3, raise_setting},
        {"lower_setting", 3, lower_setting},
        {"commented", 1, commented},
        {"remedy_text", 1, remedy_text},
        {"in_database", 1, in_database},
        {"table_oid", 1, table_oid},
        {"literal", 1, literal},
        {"identifier", 1, identifier},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(store->db, functions[i].name, functions[i].argument_count,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)&functions[i], call,
                                    NULL, NULL) != SQLITE_OK)
            return store_fail(store, error);
    return sqlite3_create_function(store->db, "takes_options", 1,
                                   SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, takes_options, NULL,
                                   NULL) == SQLITE_OK ||
           store_fail(store, error);
}
