#include "script/script.h"

#include <ctype.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/embedded.h"

#define CHART_SQL_MARK SLICE("#  ")

typedef struct ScriptParser {
    Script script;
    Buffer sql, commands; /* of the last part */
} ScriptParser;

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Takes the text up to the next white space. */
static Slice take_word(Slice *rest)
{
    *rest = slice_trim(*rest);
    Slice word = {rest->data, 0};
    while (word.length < rest->length && !isspace((unsigned char)word.data[word.length]))
        word.length++;
    *rest = slice_trim(slice_skip(*rest, word.length));
    return word;
}

static char *copy_of(Slice text)
{
    return xstrndup(text.data, text.length);
}

static void end_part(ScriptParser *parser)
{
    ScriptPart *part = &parser->script.parts[parser->script.part_count - 1];
    part->sql = buffer_take(&parser->sql);
    part->commands = buffer_take(&parser->commands);
}

static void begin_part(ScriptParser *parser, Slice name, Slice argument, size_t line)
{
    Script *script = &parser->script;
    if (script->part_count > 0)
        end_part(parser);
    script->parts =
        xgrow(script->parts, &script->capacity, script->part_count + 1, sizeof *script->parts);
    script->parts[script->part_count++] =
        (ScriptPart){copy_of(name), copy_of(argument), .line = line};
}

static void read_directive(ScriptParser *parser, Slice rest, size_t line)
{
    Slice name = take_word(&rest);
    if (slice_equals(name, SLICE("needs"))) {
        while (rest.length > 0)
            string_list_adopt(&parser->script.needs, copy_of(take_word(&rest)));
    } else {
        begin_part(parser, name, rest, line);
    }
}

static void append_sql_line(ScriptParser *parser, Slice line)
{
    buffer_printf(&parser->sql, "%.*s\n", SLICE_ARGS(line));
}

/* A bare # may stand between two statements. */
static void read_chart_line(ScriptParser *parser, Slice line)
{
    bool under_directive = parser->script.part_count > 1 && parser->commands.length == 0;
    if (under_directive && slice_consume(&line, CHART_SQL_MARK))
        append_sql_line(parser, line);
    else if (!under_directive || !slice_equals(slice_trim(line), SLICE("#")))
        buffer_printf(&parser->commands, "%.*s\n", SLICE_ARGS(line));
}

static Script parse(Slice text, ScriptSyntax syntax)
{
    ScriptParser parser = {0};
    Slice mark = syntax == SCRIPT_SQL ? SLICE("-- @") : SLICE("#: ");
    begin_part(&parser, SLICE(""), SLICE(""), 1);
    size_t number = 1;
    for (Slice line; slice_split(&text, '\n', &line); number++) {
        line.length -= slice_ends_with(line, SLICE("\r"));
        if (slice_consume(&line, mark))
            read_directive(&parser, line, number);
        else if (syntax == SCRIPT_SQL)
            append_sql_line(&parser, line);
        else
            read_chart_line(&parser, line);
    }
    end_part(&parser);
    return parser.script;
}

Script script_built_in(const char *path)
{
    return parse(slice_of(embedded_text(path)),
                 slice_ends_with(slice_of(path), SLICE(".gp")) ? SCRIPT_GNUPLOT : SCRIPT_SQL);
}

Script script_of_user(Slice text, ScriptSyntax syntax)
{
    Script script = parse(text, syntax);
    script.user_text = copy_of(text);
    return script;
}

void script_free(Script *script)
{
    for (size_t i = 0; i < script->part_count; i++) {
        free(script->parts[i].name);
        free(script->parts[i].argument);
        free(script->parts[i].sql);
        free(script->parts[i].commands);
    }
    free(script->parts);
    free(script->user_text);
    string_list_free(&script->needs);
    *script = (Script){0};
}

const ScriptPart *script_find(const Script *script, const char *name)
{
    for (size_t i = 0; i < script->part_count; i++)
        if (strcmp(script->parts[i].name, name) == 0)
            return &script->parts[i];
    return NULL;
}

/* A mention in a comment or a string counts too. That only costs the time to make a table. */
static bool mentions(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = text; *at != '\0'; at++)
        if ((at == text || !is_name_character(at[-1])) && strncasecmp(at, name, length) == 0 &&
            !is_name_character(at[length]))
            return true;
    return false;
}

bool script_needs(const Script *script, const char *name)
{
    return script->user_text ? mentions(script->user_text, name)
                             : string_list_contains(&script->needs, name);
}
