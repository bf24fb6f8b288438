#include "compare/result_line.h"

#include <ctype.h>

#include "base/ascii.h"
#include "base/buffer.h"
#include "base/text.h"

static bool is_one_of(Slice text, const char *characters)
{
    return text.length > 0 && text.data[0] != '\0' && strchr(characters, text.data[0]);
}

static void skip_any(Slice *rest, const char *characters)
{
    while (is_one_of(*rest, characters))
        *rest = slice_skip(*rest, 1);
}

static bool is_key_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '.' || (c & 0x80);
}

/* Takes `KEY=` or `KEY = `. After a bare `KEY=`, a space means that the value is missing. */
static bool take_key(Slice *rest, Slice *key)
{
    size_t length = 0;
    while (length < rest->length && is_key_character(rest->data[length]))
        length++;
    Slice after = slice_skip(*rest, length);
    bool spaced = is_one_of(after, " \t");
    skip_any(&after, " \t");
    if (length == 0 || isdigit((unsigned char)rest->data[0]) ||
        !slice_consume(&after, SLICE("=")) || is_one_of(after, "="))
        return false;
    if (spaced)
        skip_any(&after, " \t");
    *key = (Slice){rest->data, length};
    *rest = after;
    return true;
}

/* A comma inside a word is part of it, so that 25,20 is refused and not read as 25. */
static bool ends_word(Slice rest)
{
    Slice key;
    if (slice_consume(&rest, SLICE(",")))
        return rest.length == 0 || is_one_of(rest, " \t,") || take_key(&rest, &key);
    return rest.length == 0 || is_one_of(rest, " \t;|");
}

static Slice take_word(Slice *rest)
{
    const char *start = rest->data;
    while (!ends_word(*rest))
        *rest = slice_skip(*rest, 1);
    return slice_between(start, rest->data);
}

static bool take_value(Slice *rest, Slice key, Slice *value, Error *error)
{
    if (!is_one_of(*rest, "\"'")) {
        *value = take_word(rest);
        return value->length > 0 || FAIL(error, "%.*s has no value", SLICE_ARGS(key));
    }
    const char *close = memchr(rest->data + 1, rest->data[0], rest->length - 1);
    if (!close)
        return FAIL(error, "the value of %.*s has no closing quote", SLICE_ARGS(key));
    *value = slice_between(rest->data + 1, close);
    *rest = slice_skip(*rest, value->length + 2);
    return true;
}

static char *copy_as_utf8(Slice text)
{
    Buffer copy = {0};
    text_append_utf8(&copy, text);
    return buffer_take(&copy);
}

static bool add_field(Pairs *fields, Slice key, Slice value, Error *error)
{
    char *name = copy_as_utf8(key);
    char *text = copy_as_utf8(value);
    bool added = !pairs_get(fields, name) || FAIL(error, "%s is given twice", name);
    if (added)
        pairs_add(fields, name, text);
    free(name);
    free(text);
    return added;
}

/* Takes the load averages as /proc/loadavg or uptime gives them, and returns the first. */
static bool take_load(Slice *rest, Slice *load)
{
    if (!slice_consume(rest, SLICE("load:")) && !slice_consume(rest, SLICE("load average:")))
        return false;
    skip_any(rest, " \t");
    for (Slice *next = load, later; is_one_of(*rest, "0123456789"); next = &later) {
        *next = take_word(rest);
        skip_any(rest, " \t,");
    }
    return true;
}

static bool take_item(Slice *rest, Pairs *fields, Slice *load, Error *error)
{
    Slice key;
    Slice value;
    if (take_load(rest, load))
        return true;
    if (take_key(rest, &key))
        return take_value(rest, key, &value, error) && add_field(fields, key, value, error);
    Slice word = take_word(rest);
    return pairs_count(fields) == 0 || FAIL(error, "\"%.*s\" is not key=value", SLICE_ARGS(word));
}

/* A spreadsheet saves a whole line as one quoted cell. */
static Slice without_cell_quotes(Slice line)
{
    const char *close = is_one_of(line, "\"") ? memchr(line.data + 1, '"', line.length - 1) : NULL;
    return close && close == line.data + line.length - 1 ? slice_between(line.data + 1, close)
                                                         : line;
}

static bool parse_line(Slice text, Pairs *fields, Error *error)
{
    static const char separators[] = " \t,;|";
    Slice rest = without_cell_quotes(slice_trim(text));
    Slice load = {0};
    Error later_error;
    bool well_formed = true;

    /* Read on after an error: the other fields tell which variant and repetition the line was. */
    for (skip_any(&rest, separators); rest.length > 0 && rest.data[0] != '#';
         skip_any(&rest, separators))
        well_formed &= take_item(&rest, fields, &load, well_formed ? error : &later_error);
    if (well_formed && pairs_count(fields) > 0 && memchr(text.data, '\0', text.length))
        return FAIL(error, "the line holds a NUL byte");
    if (well_formed && pairs_count(fields) > 0 && load.length > 0)
        return add_field(fields, SLICE("load_avg"), load, error);
    return well_formed;
}

/* A mail program or a web page may have put no-break spaces between the fields. */
bool result_line_parse(Slice text, Pairs *fields, Error *error)
{
    Buffer plain = {0};
    text_append_replaced(&plain, text, SLICE(NO_BREAK_SPACE), SLICE(" "));
    bool ok = parse_line(buffer_slice(&plain), fields, error);
    buffer_free(&plain);
    return ok;
}
