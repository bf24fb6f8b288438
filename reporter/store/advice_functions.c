#include "store/advice_functions.h"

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
                  count == 1 ? "" : "s");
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

static void alter_system(Buffer *out, sqlite3_value **arguments)
{
    const SettingKind *kind = setting_kind(text_of(arguments[0]));
    if (!kind)
        return;
    char *value = setting_format(kind, sqlite3_value_double(arguments[1]));
    const char *quote = value[strspn(value, "-0123456789.")] == '\0' ? "" : "'";
    buffer_printf(out, "ALTER SYSTEM SET %s = %s%s%s;\n", kind->name, quote, value, quote);
    free(value);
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
        {"counted", 2, counted},           {"sql_comment", 1, sql_comment},
        {"alter_system", 2, alter_system}, {"on_table", 2, on_table},
        {"set_options", 2, set_options},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(store->db, functions[i].name, functions[i].argument_count,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)&functions[i], call,
                                    NULL, NULL) != SQLITE_OK)
            return store_fail(store, error);
    return true;
}
