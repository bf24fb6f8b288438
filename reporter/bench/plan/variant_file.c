#include "bench/plan/variant_file.h"

#include <ctype.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/buffer.h"
#include "bench/plan/workload.h"
#include "model/statement.h"

/* A statement's words, strings and signs as they were written, and the next one to read. */
typedef struct Tokens {
    StringList words;
    size_t next;
} Tokens;

static void skip_blanks(Slice *sql)
{
    for (Slice line;;) {
        ascii_skip_space(sql);
        const char *end =
            slice_starts_with(*sql, SLICE("/*")) ? ascii_find(*sql, SLICE("*/")) : NULL;
        if (end)
            *sql = slice_between(end + 2, sql->data + sql->length);
        else if (slice_starts_with(*sql, SLICE("--")) || slice_starts_with(*sql, SLICE("\\set ")))
            slice_split(sql, '\n', &line);
        else
            return;
    }
}

/* If `sql` begins with a \connect, skips its line and sets `database` to the name's word. */
static bool read_connect(Slice *sql, Buffer *database)
{
    Slice line = {0}, name = {0};
    if (!slice_consume(sql, SLICE("\\connect ")) && !slice_consume(sql, SLICE("\\c ")))
        return false;
    slice_split(sql, '\n', &line);
    line = slice_trim(line);
    buffer_resize(database, 0);
    if (slice_consume(&line, SLICE(CONNECT_BY_URI))) {
        buffer_append(database, line);
        return true;
    }
    char end = ' ';
    if (slice_consume(&line, SLICE("\"")))
        end = '"';
    else if (slice_consume(&line, SLICE("'")))
        end = '\'';
    slice_split(&line, end, &name);
    char *text = xstrndup(name.data ? name.data : "", name.length);
    statement_database_word(database, text);
    free(text);
    return true;
}

/* A qualified name is one token, quotes and all. Returns 0 if a quote is left open. */
static size_t token_length(Slice sql)
{
    if (ascii_is_one_of(sql.data[0], "(),=;"))
        return 1;
    char quote = 0;
    size_t length = 0;
    for (; length < sql.length; length++) {
        char c = sql.data[length];
        if (!quote && (ascii_is_space(c) || ascii_is_one_of(c, "(),=;") ||
                       slice_starts_with(slice_skip(sql, length), SLICE("--"))))
            break;
        if (quote ? c == quote : ascii_is_one_of(c, "'\""))
            quote = (char)(quote ? 0 : c);
    }
    return quote ? 0 : length;
}

static bool read_statement(Slice *sql, Tokens *tokens, Error *error)
{
    for (; sql->length > 0 && !slice_consume(sql, SLICE(";")); skip_blanks(sql)) {
        size_t length = token_length(*sql);
        if (length == 0)
            return FAIL_USAGE(error, "a quote is not closed");
        string_list_adopt(&tokens->words, xstrndup(sql->data, length));
        *sql = slice_skip(*sql, length);
    }
    return true;
}

static const char *peek(const Tokens *tokens)
{
    return tokens->next < tokens->words.count ? tokens->words.items[tokens->next] : "";
}

static const char *take(Tokens *tokens)
{
    const char *word = peek(tokens);
    tokens->next++;
    return word;
}

static bool accept(Tokens *tokens, const char *keyword)
{
    bool found = strcasecmp(peek(tokens), keyword) == 0;
    tokens->next += found;
    return found;
}

static bool take_name(Tokens *tokens, Buffer *name)
{
    buffer_resize(name, 0);
    for (const char *letter = take(tokens); *letter; letter++)
        buffer_append_char(name, (char)tolower((unsigned char)*letter));
    return workload_is_setting_name(buffer_string(name));
}

/* Appends a word, a number or the contents of a plain string. */
static bool take_value(Tokens *tokens, Buffer *value)
{
    const char *text = take(tokens);
    if (text[0] != '\'') {
        buffer_append_string(value, text);
        return text[0] && !strpbrk(text, "'\"(),=") && strcasecmp(text, "default") != 0;
    }
    for (text++; *text && (*text != '\'' || *++text == '\''); text++)
        buffer_append_char(value, *text);
    return !*text;
}

static bool take_setting(Tokens *tokens, Pairs *settings)
{
    Buffer name = {0}, value = {0};
    bool ok = take_name(tokens, &name) && (accept(tokens, "=") || accept(tokens, "to")) &&
              take_value(tokens, &value);
    while (ok && accept(tokens, ",")) {
        buffer_append_char(&value, ',');
        ok = take_value(tokens, &value);
    }
    if (ok)
        pairs_set(settings, buffer_string(&name), buffer_string(&value));
    buffer_free(&name);
    buffer_free(&value);
    return ok;
}

/* The clause is written anew from checked parts, so nothing else of the file reaches a server. */
static bool take_options(Tokens *tokens, Pairs *table_changes)
{
    if (accept(tokens, "if") && !accept(tokens, "exists"))
        return false;
    accept(tokens, "only");
    const char *table = take(tokens);
    bool sets = accept(tokens, "set");
    bool ok = (sets || accept(tokens, "reset")) && accept(tokens, "(");
    Buffer clause = {0}, word = {0};
    buffer_append_string(&clause, sets ? "SET (" : "RESET (");
    for (bool more = ok; more;) {
        ok = take_name(tokens, &word);
        buffer_append_string(&clause, buffer_string(&word));
        buffer_resize(&word, 0);
        if (ok && sets) {
            ok = accept(tokens, "=") && take_value(tokens, &word) &&
                 !strpbrk(buffer_string(&word), "'\\");
            buffer_printf(&clause, " = '%s'", buffer_string(&word));
        }
        more = ok && accept(tokens, ",");
        buffer_append_string(&clause, more ? ", " : ")");
    }
    ok = ok && accept(tokens, ")");
    if (ok)
        pairs_add(table_changes, table, buffer_string(&clause));
    buffer_free(&clause);
    buffer_free(&word);
    return ok;
}

static bool take_change(Tokens *tokens, Variant *variant)
{
    if (accept(tokens, "select"))
        return accept(tokens, "pg_reload_conf") && accept(tokens, "(") && accept(tokens, ")");
    if (!accept(tokens, "alter"))
        return false;
    if (accept(tokens, "system"))
        return accept(tokens, "set") && take_setting(tokens, &variant->settings);
    return (accept(tokens, "table") ||
            (accept(tokens, "materialized") && accept(tokens, "view"))) &&
           take_options(tokens, &variant->table_changes);
}

static bool take_statement(Tokens *tokens, Variant *variant, Error *error)
{
    if (!peek(tokens)[0] || accept(tokens, "set") || accept(tokens, "reset") ||
        (take_change(tokens, variant) && !peek(tokens)[0]))
        return true;
    error_set_usage(error, "bench cannot make a variant of this statement");
    error_hint(error, "It takes ALTER SYSTEM SET name = value; and ALTER TABLE name SET (option = "
                      "value, ...); Make the others comments.");
    return false;
}

bool variant_file_parse(Slice sql, Variant *variant, Error *error)
{
    Slice rest = sql, before = sql, line;
    Buffer database = {0};
    bool ok = true;
    for (skip_blanks(&rest); ok && rest.length > 0; skip_blanks(&rest)) {
        if (read_connect(&rest, &database))
            continue;
        before = slice_between(sql.data, rest.data + 1);
        Tokens tokens = {0};
        ok = read_statement(&rest, &tokens, error) && take_statement(&tokens, variant, error);
        string_list_free(&tokens.words);
        if (variant->table_databases.count < pairs_count(&variant->table_changes))
            string_list_add(&variant->table_databases, buffer_string(&database));
    }
    buffer_free(&database);
    size_t number = 0;
    while (!ok && slice_split(&before, '\n', &line))
        number++;
    if (!ok)
        error_context(error, "line %zu", number);
    return ok;
}
