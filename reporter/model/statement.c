#include "model/statement.h"

#include <utf8proc.h>

#include "base/text.h"

static bool is_printable(Slice text)
{
    Buffer shown = {0};
    text_append_printable(&shown, text);
    bool same = slice_equals(buffer_slice(&shown), text);
    buffer_free(&shown);
    return same;
}

/* Quotes a name with '"' or a string with '\'', in the U& form if anything needs an escape. */
static void append_quoted(Buffer *out, Slice text, char quote)
{
    bool escapes = !is_printable(text) || (quote == '\'' && memchr(text.data, '\\', text.length));
    buffer_printf(out, "%s%c", escapes ? "U&" : "", quote);
    while (text.length > 0) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text.data,
                                                 (utf8proc_ssize_t)text.length, &code);
        Slice character = {text.data, size > 0 ? (size_t)size : 1};
        if (escapes && (code == '\\' || !is_printable(character)))
            buffer_printf(out, "\\+%06X", size > 0 ? (unsigned)code : (unsigned char)*text.data);
        else if (code == quote)
            buffer_printf(out, "%c%c", quote, quote);
        else
            buffer_append(out, character);
        text = slice_skip(text, character.length);
    }
    buffer_append_char(out, quote);
}

void statement_literal(Buffer *out, Slice text)
{
    append_quoted(out, text, '\'');
}

void statement_identifier(Buffer *out, Slice text)
{
    append_quoted(out, text, '"');
}

/* The OID of the table that this is the TOAST table of, or 0. */
static unsigned long toast_owner(const TableName *name)
{
    const char *toast = strstr(name->shown, "pg_toast.pg_toast_");
    if (!toast || (toast > name->shown && toast[-1] != '.'))
        return 0;
    char *end;
    unsigned long oid = strtoul(toast + strlen("pg_toast.pg_toast_"), &end, 10);
    return *end == '\0' ? oid : 0;
}

/* template0 takes no connections. */
static bool is_out_of_reach(const TableName *name)
{
    return same_text(name->database, "template0");
}

bool statement_takes_options(const TableName *name)
{
    return !same_text(name->schema, "pg_catalog") &&
           !same_text(name->schema, "information_schema") && !is_out_of_reach(name) &&
           !(toast_owner(name) > 0 && toast_owner(name) < FIRST_USER_OID);
}

static void append_name_condition(Buffer *out, const TableName *name)
{
    buffer_append_string(out, name->table ? "WHERE (n.nspname, c.relname) = (" : "WHERE ");
    statement_literal(out, slice_of(name->table ? name->schema : name->shown));
    if (name->table) {
        buffer_append_string(out, ", ");
        statement_literal(out, slice_of(name->table));
        buffer_append_char(out, ')');
    } else if (strchr(name->shown, '.')) {
        buffer_append_string(out, " IN (n.nspname || '.' || c.relname,\n"
                                  "  current_database() || '.' || n.nspname || '.' || c.relname)");
    } else {
        /* A message about a skipped table gives its bare name. */
        buffer_append_string(out, " = c.relname AND c.relkind IN ('r', 'm')");
    }
}

void statement_table_oid(Buffer *out, const TableName *name)
{
    buffer_append_string(
        out, "(\nSELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace\n");
    append_name_condition(out, name);
    buffer_append_char(out, ')');
}

void statement_name_database(Buffer *out, const TableName *name)
{
    if (!name->database) {
        buffer_append_string(out, "-- In the table's database:\n");
        return;
    }
    buffer_append_string(out, "-- In database ");
    statement_identifier(out, slice_of(name->database));
    buffer_append_string(out, ":\n");
}

static void append_statement(Buffer *out, const char *command, const TableName *name,
                             const char *rest)
{
    bool toast = toast_owner(name) > 0;
    if (name->table && !toast) {
        buffer_printf(out, "%s ", command);
        statement_identifier(out, slice_of(name->schema));
        buffer_append_char(out, '.');
        statement_identifier(out, slice_of(name->table));
        buffer_printf(out, "%s;\n", rest);
        return;
    }
    buffer_printf(out, "SELECT format('%s %%s%s', %s.oid::regclass)\n", command, rest,
                  toast ? "owner" : "c");
    buffer_append_string(out, "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace\n");
    if (toast)
        buffer_append_string(out, "JOIN pg_class owner ON owner.reltoastrelid = c.oid\n");
    append_name_condition(out, name);
    buffer_append_string(out, " \\gexec\n");
}

#define PLAIN_IN_URI "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

void statement_database_word(Buffer *out, const char *database)
{
    for (const unsigned char *byte = (const unsigned char *)database; *byte; byte++)
        buffer_printf(out, strchr(PLAIN_IN_URI, *byte) ? "%c" : "%%%02X", *byte);
}

/* psql reads a name with "=" or a quote as something else, but takes any name in a URI. */
void statement_connect_to(Buffer *out, const char *database)
{
    bool is_plain = database[0] != '-' && !database[strspn(database, PLAIN_IN_URI)];
    buffer_append_string(out, is_plain ? "\\connect " : "\\connect " CONNECT_BY_URI);
    statement_database_word(out, database);
}

void statement_connect(Buffer *out, const TableName *name)
{
    if (!name->database) {
        statement_name_database(out, name);
        return;
    }
    statement_connect_to(out, name->database);
    buffer_append_char(out, '\n');
}

/* What a command does to others. The first row whose words it starts with applies. */
static const char *lock_note(const char *command)
{
    static const char *const notes[][2] = {
        {"VACUUM (FULL",
         "-- Blocks all reads and writes of the table until it ends, and needs room for a copy.\n"},
        {"REINDEX TABLE CONCURRENTLY",
         "-- Reads and writes go on. It cancels a running autovacuum of the table, waits\n"
         "-- for open transactions, and needs room for copies of the indexes.\n"},
        {"REINDEX INDEX CONCURRENTLY",
         "-- Reads and writes go on. It cancels a running autovacuum of the table, waits\n"
         "-- for open transactions, and needs room for a copy of the index.\n"},
        {"REINDEX", "-- Blocks writes, and nearly all reads, of the table until it ends.\n"},
        {"VACUUM (TRUNCATE off", WEAK_LOCK},
        {"VACUUM", WEAK_LOCK
         "-- To cut off empty pages it locks all others out for a moment, which can\n"
         "-- cancel a standby's queries. TRUNCATE off prevents that, and keeps the pages.\n"},
        {"", WEAK_LOCK},
    };
    size_t row = 0;
    while (!slice_starts_with(slice_of(command), slice_of(notes[row][0])))
        row++;
    return notes[row][1];
}

/* False if the statement cannot be run at all. */
static bool append_notes(Buffer *out, const char *command, const TableName *name)
{
    if (is_out_of_reach(name)) {
        buffer_append_string(
            out, "-- template0 takes no connections; autovacuum sees to it by itself.\n");
        return false;
    }
    buffer_append_string(out, lock_note(command));
    statement_name_database(out, name);
    return true;
}

void statement_bare(Buffer *out, const char *command, const TableName *name)
{
    append_statement(out, command, name, "");
}

void statement_on_table(Buffer *out, const char *command, const TableName *name)
{
    if (append_notes(out, command, name))
        append_statement(out, command, name, "");
}

void statement_alter_options(Buffer *out, const TableName *name, const char *verb, Slice options)
{
    if (options.length == 0)
        return;
    Buffer clause = {0};
    buffer_printf(&clause, " %s (", verb);
    for (Slice option; slice_split(&options, ',', &option);)
        buffer_printf(&clause, "%s%.*s%s", toast_owner(name) > 0 ? "toast." : "",
                      SLICE_ARGS(slice_trim(option)), options.length > 0 ? ", " : ")");
    append_statement(out, "ALTER TABLE", name, buffer_string(&clause));
    buffer_free(&clause);
}

void statement_set_options(Buffer *out, const TableName *name, Slice options)
{
    if (!statement_takes_options(name) && !is_out_of_reach(name)) {
        buffer_printf(
            out, "-- A system catalog takes no options; only the server's settings apply: %.*s\n",
            SLICE_ARGS(options));
        return;
    }
    if (toast_owner(name) > 0)
        buffer_append_string(
            out, "-- With a toast.* option, it stops inheriting its owner's options.\n");
    if (append_notes(out, "ALTER TABLE", name))
        statement_alter_options(out, name, "SET", options);
}
