#include "chart/chart_script.h"

#include "base/embedded.h"
#include "output/gnuplot.h"

#define DIRECTIVE_MARK SLICE("#: ")
#define SQL_MARK SLICE("#  ")

typedef struct DirectiveReader {
    ChartScript *script;
    Store *store;
    Buffer *section; /* where plain lines go */
    bool empty;
    Error *error;
} DirectiveReader;

/* `rows` are those of the SQL under the directive, or NULL if it has none. */
typedef bool Action(DirectiveReader *reader, const char *argument, Rows *rows);

static bool do_nothing(DirectiveReader *reader, const char *argument, Rows *rows)
{
    (void)reader, (void)argument, (void)rows;
    return true;
}

static bool begin_layout(DirectiveReader *reader, const char *argument, Rows *rows)
{
    (void)argument, (void)rows;
    reader->section = &reader->script->layout;
    return true;
}

static bool begin_draw(DirectiveReader *reader, const char *argument, Rows *rows)
{
    (void)argument, (void)rows;
    reader->section = &reader->script->draw;
    return true;
}

static bool check_name(const char *name, Error *error)
{
    if (gnuplot_is_name(name))
        return true;
    error_set(error, "\"%s\" cannot name a gnuplot variable", name);
    error_hint(error, "Give it a name of letters, digits and underscores; for a column, use AS.");
    return false;
}

static bool check_columns(const Rows *rows, Error *error)
{
    for (size_t i = 0; i < rows->column_count; i++)
        if (!check_name(rows->names[i], error))
            return false;
    return true;
}

static bool add_values(DirectiveReader *reader, const char *argument, Rows *rows)
{
    (void)argument;
    gnuplot_append_values(&reader->script->data, rows);
    return check_columns(rows, reader->error);
}

static bool add_arrays(DirectiveReader *reader, const char *name, Rows *rows)
{
    gnuplot_append_arrays(&reader->script->data, name, rows);
    return check_name(name, reader->error) && check_columns(rows, reader->error);
}

static bool add_data(DirectiveReader *reader, const char *name, Rows *rows)
{
    gnuplot_append_data(&reader->script->data, name, rows);
    return check_name(name, reader->error);
}

static void collect_texts(Rows *rows, StringList *texts)
{
    while (rows_next(rows))
        for (size_t i = 0; i < rows->column_count; i++)
            if (rows->values[i].text && *rows->values[i].text)
                string_list_add(texts, rows->values[i].text);
}

static bool add_titles(DirectiveReader *reader, const char *argument, Rows *rows)
{
    (void)argument;
    collect_texts(rows, &reader->script->titles);
    return true;
}

static bool add_notes(DirectiveReader *reader, const char *argument, Rows *rows)
{
    (void)argument;
    collect_texts(rows, &reader->script->notes);
    return true;
}

static bool stop_if_empty(DirectiveReader *reader, const char *argument, Rows *rows)
{
    (void)argument;
    StringList texts = {0};
    collect_texts(rows, &texts);
    reader->empty = texts.count > 0;
    if (texts.count > 0)
        error_set(reader->error, "nothing to draw: %s", texts.items[0]);
    if (texts.count > 1)
        error_hint(reader->error, "%s", texts.items[1]);
    string_list_free(&texts);
    return !reader->empty;
}

/* Only built-in files can be included, and none of those includes itself. */
static bool include_file(DirectiveReader *reader, const char *name, Rows *condition)
{
    if (condition && !(rows_next(condition) && condition->values[0].real != 0))
        return true;
    /* Users' charts may write _rows for parts/rows. */
    char *path =
        name[0] == '_' ? xasprintf("plots/parts/%s.gp", name + 1) : xasprintf("plots/%s.gp", name);
    const EmbeddedFile *file = embedded_find(path);
    free(path);
    if (!file)
        return FAIL(reader->error, "there is no built-in \"%s\" to include", name);
    ChartOutcome outcome = chart_script_add(reader->script, reader->store, file->path,
                                            slice_of(file->text), reader->error);
    reader->empty = outcome == CHART_EMPTY;
    return outcome == CHART_DRAWN;
}

typedef struct Directive {
    const char *name;
    Action *action;
    bool needs_sql;
} Directive;

static const Directive DIRECTIVES[] = {
    {"summary", do_nothing, false},   {"runs", do_nothing, false},
    {"logs", do_nothing, false},      {"sql", NULL, true},
    {"empty", stop_if_empty, true},   {"title", add_titles, true},
    {"note", add_notes, true},        {"values", add_values, true},
    {"arrays", add_arrays, true},     {"data", add_data, true},
    {"include", include_file, false}, {"layout", begin_layout, false},
    {"draw", begin_draw, false},
};

static const Directive *find_directive(Slice name, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++)
        if (slice_equals(name, slice_of(DIRECTIVES[i].name)))
            return &DIRECTIVES[i];
    error_set(error, "unknown directive \"%.*s\"", SLICE_ARGS(name));
    error_hint(error, "docs/charts.md lists the directives.");
    return NULL;
}

static bool apply(DirectiveReader *reader, const Directive *directive, const char *argument,
                  const Buffer *sql)
{
    if (sql->length == 0 && directive->needs_sql) {
        error_set(reader->error, "`#: %s` has no SQL", directive->name);
        error_hint(reader->error,
                   "Put it on the next lines, each after `#` and two spaces or more.");
        return false;
    }
    if (sql->length == 0)
        return directive->action(reader, argument, NULL);
    if (!scope_prepare(reader->store, sql->data, reader->error))
        return false;
    if (!directive->action)
        return store_run(reader->store, sql->data, NULL, reader->error);

    Rows *rows;
    if (!store_query(reader->store, sql->data, NULL, &rows, reader->error))
        return false;
    bool applied = directive->action(reader, argument, rows);
    return rows_close(rows, applied ? reader->error : NULL) && applied;
}

/* Splits a directive's line into its name, which is returned, and its argument. */
static Slice split_directive(Slice line, Slice *argument)
{
    Slice name = {"", 0};
    *argument = slice_trim(slice_skip(line, DIRECTIVE_MARK.length));
    slice_split(argument, ' ', &name);
    *argument = slice_trim(*argument);
    return name;
}

/* A bare # may part its statements. */
static void take_sql(Slice *rest, Buffer *sql)
{
    for (Slice after = *rest, line; slice_split(&after, '\n', &line); *rest = after)
        if (slice_consume(&line, SQL_MARK))
            buffer_printf(sql, "%.*s\n", SLICE_ARGS(line));
        else if (!slice_equals(slice_trim(line), SLICE("#")))
            return;
}

/* Runs the directive on `line`, and moves `rest` past its SQL. */
static bool run_directive(DirectiveReader *reader, Slice line, Slice *rest)
{
    Slice argument;
    const Directive *directive = find_directive(split_directive(line, &argument), reader->error);
    if (!directive)
        return false;

    Buffer sql = {0};
    take_sql(rest, &sql);
    char *text = xstrndup(argument.data, argument.length);
    bool applied = apply(reader, directive, text, &sql);
    free(text);
    buffer_free(&sql);
    return applied;
}

static size_t line_number(Slice text, const char *position)
{
    size_t number = 1;
    for (const char *c = text.data; c < position; c++)
        number += *c == '\n';
    return number;
}

ChartOutcome chart_script_add(ChartScript *script, Store *store, const char *label, Slice text,
                              Error *error)
{
    DirectiveReader reader = {
        .script = script, .store = store, .section = &script->draw, .error = error};
    slice_consume(&text, SLICE("\xef\xbb\xbf"));
    for (Slice rest = text, line; slice_split(&rest, '\n', &line);) {
        if (!slice_starts_with(line, DIRECTIVE_MARK)) {
            line.length -= slice_ends_with(line, SLICE("\r"));
            buffer_printf(reader.section, "%.*s\n", SLICE_ARGS(line));
        } else if (!run_directive(&reader, line, &rest)) {
            if (reader.empty)
                return CHART_EMPTY;
            error_context(error, "%s, line %zu", label, line_number(text, line.data));
            return CHART_FAILED;
        }
    }
    return CHART_DRAWN;
}

void chart_script_free(ChartScript *script)
{
    buffer_free(&script->data);
    buffer_free(&script->layout);
    buffer_free(&script->draw);
    string_list_free(&script->titles);
    string_list_free(&script->notes);
}

bool chart_script_find(Slice text, const char *name, Slice *argument)
{
    for (Slice line; slice_split(&text, '\n', &line);)
        if (slice_starts_with(line, DIRECTIVE_MARK) &&
            slice_equals(split_directive(line, argument), slice_of(name)))
            return true;
    return false;
}
