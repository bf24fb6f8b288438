#include "model/statement.h"

#include <limits.h>
#include <utf8proc.h>

#include "base/text.h"
#include "model/relation_name.h"

/* FirstNormalObjectId: initdb made all that has a lower one. */
#define FIRST_USER_OID 16384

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
static unsigned long toast_owner(Slice relation)
{
    size_t end = relation.length;
    while (end > 0 && relation.data[end - 1] >= '0' && relation.data[end - 1] <= '9')
        end--;
    Slice stem = {relation.data, end};
    if (!slice_equals(stem, SLICE("pg_toast.pg_toast_")) &&
        !slice_ends_with(stem, SLICE(".pg_toast.pg_toast_")))
        return 0;
    unsigned long oid = 0;
    for (; end < relation.length && oid < ULONG_MAX / 10; end++)
        oid = 10 * oid + (unsigned long)(relation.data[end] - '0');
    return oid;
}

static bool is_toast(Slice relation)
{
    return toast_owner(relation) != 0;
}

/* template0 takes no connections. */
static bool is_out_of_reach(Slice relation)
{
    return slice_equals(relation_name_split(relation).database, SLICE("template0"));
}

bool statement_takes_options(Slice relation)
{
    Slice schema = relation_name_split(relation).schema;
    return !slice_equals(schema, SLICE("pg_catalog")) &&
           !slice_equals(schema, SLICE("information_schema")) && !is_out_of_reach(relation) &&
           !(is_toast(relation) && toast_owner(relation) < FIRST_USER_OID);
}

static void append_name_condition(Buffer *out, Slice relation)
{
    buffer_append_string(out, "WHERE ");
    append_quoted(out, relation, '\'');
    /* A message about a skipped table gives its bare name. */
    buffer_append_string(out,
                         !memchr(relation.data, '.', relation.length)
                             ? " = c.relname AND c.relkind IN ('r', 'm')"
                             : " IN (n.nspname || '.' || c.relname,\n"
                               "  current_database() || '.' || n.nspname || '.' || c.relname)");
}

void statement_table_oid(Buffer *out, Slice relation)
{
    buffer_append_string(
        out, "(\nSELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace\n");
    append_name_condition(out, relation);
    buffer_append_char(out, ')');
}

void statement_name_database(Buffer *out, Slice relation)
{
    Slice database = relation_name_split(relation).database;
    if (database.length == 0) {
        buffer_append_string(out, "-- In the table's database:\n");
        return;
    }
    buffer_append_string(out, "-- In database ");
    append_quoted(out, database, '"');
    buffer_append_string(out, ":\n");
}

static void append_lookup(Buffer *out, const char *command, Slice relation, const char *rest)
{
    bool toast = is_toast(relation);
    buffer_printf(out, "SELECT format('%s %%s%s', %s.oid::regclass)\n", command, rest,
                  toast ? "owner" : "c");
    buffer_append_string(out, "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace\n");
    if (toast)
        buffer_append_string(out, "JOIN pg_class owner ON owner.reltoastrelid = c.oid\n");
    append_name_condition(out, relation);
    buffer_append_string(out, " \\gexec");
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
        {"REINDEX", "-- Blocks writes, and nearly all reads, of the table until it ends.\n"},
        {"", "-- Reads and writes go on, but DDL waits. It cancels a running autovacuum of\n"
             "-- the table, or waits for one that runs to prevent wraparound.\n"},
    };
    size_t row = 0;
    while (!slice_starts_with(slice_of(command), slice_of(notes[row][0])))
        row++;
    return notes[row][1];
}

static void append_statement(Buffer *out, const char *command, Slice relation, const char *rest)
{
    RelationName name = relation_name_split(relation);
    if (is_out_of_reach(relation)) {
        buffer_append_string(out,
                             "-- template0 takes no connections; autovacuum sees to it by itself.");
        return;
    }
    buffer_append_string(out, lock_note(command));
    statement_name_database(out, relation);
    if (!name.table.data || is_toast(relation)) {
        append_lookup(out, command, relation, rest);
        return;
    }
    buffer_printf(out, "%s ", command);
    append_quoted(out, name.schema, '"');
    buffer_append_char(out, '.');
    append_quoted(out, name.table, '"');
    buffer_printf(out, "%s;", rest);
}

void statement_on_table(Buffer *out, const char *command, Slice relation)
{
    append_statement(out, command, relation, "");
}

void statement_set_options(Buffer *out, Slice relation, Slice options)
{
    if (!statement_takes_options(relation) && !is_out_of_reach(relation)) {
        buffer_printf(
            out, "-- A system catalog takes no options; only the server's settings apply: %.*s",
            SLICE_ARGS(options));
        return;
    }
    bool toast = is_toast(relation);
    if (toast)
        buffer_append_string(
            out, "-- With a toast.* option, it stops inheriting its owner's options.\n");
    Buffer clause = {0};
    Slice option;
    while (slice_split(&options, ',', &option))
        buffer_printf(&clause, "%s%s%.*s", clause.length == 0 ? " SET (" : ", ",
                      toast ? "toast." : "", SLICE_ARGS(slice_trim(option)));
    buffer_append_char(&clause, ')');
    append_statement(out, "ALTER TABLE", relation, buffer_string(&clause));
    buffer_free(&clause);
}
