#include "chart/chart_script.h"

#include "advise/findings.h"
#include "base/embedded.h"
#include "base/row_set.h"
#include "base/text.h"
#include "chart/conclusions.h"
#include "output/gnuplot.h"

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

/* The columns of `#: tips`, which plots/parts/theme.gp describes. */
enum {
    TIP_PANEL,
    TIP_X,
    TIP_Y,
    TIP_OTHER_X,
    TIP_OTHER_Y,
    TIP_FIRST_LINE,
};

/* gnuplot gets a row of numbers for each corner, and none of the text. */
static bool add_tips(DirectiveReader *reader, const char *argument, Rows *rows)
{
    (void)argument;
    StringList *tips = &reader->script->tips;
    RowSet *corners = row_set_new((const char *[]){"number", "panel", "x", "y"}, 4);
    while (rows_next(rows)) {
        const Value *tip = rows->values;
        for (size_t x = TIP_X; x <= TIP_OTHER_X; x += 2)
            if (value_is_number(tip[x]) && value_is_number(tip[x + 1]))
                row_set_add(corners, (Value[]){value_integer((int64_t)tips->count), tip[TIP_PANEL],
                                               tip[x], tip[x + 1]});
        Buffer lines = {0};
        for (size_t i = TIP_FIRST_LINE; i < rows->column_count; i++)
            if (tip[i].text && *tip[i].text) {
                text_append_printable(&lines, slice_of(tip[i].text));
                buffer_append_char(&lines, '\t');
            }
        string_list_add(tips, lines.length > 0 ? lines.data : "unknown");
        buffer_free(&lines);
    }
    gnuplot_append_data(&reader->script->data, "tips", &corners->rows);
    rows_close(&corners->rows, NULL);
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
    char *path = xasprintf("plots/%s.gp", name);
    const EmbeddedFile *file = embedded_find(path);
    free(path);
    if (!file)
        return FAIL(reader->error, "there is no built-in \"%s\" to include", name);
    Script included = script_built_in(file->path);
    ChartOutcome outcome =
        chart_script_add(reader->script, reader->store, file->path, &included, reader->error);
    script_free(&included);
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
    {"draw", begin_draw, false},      {"tips", add_tips, true},
};

static const Directive *find_directive(const char *name, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++)
        if (strcmp(name, DIRECTIVES[i].name) == 0)
            return &DIRECTIVES[i];
    error_set(error, "unknown directive \"%s\"", name);
    error_hint(error, "docs/charts.md lists the directives.");
    return NULL;
}

static bool run_directive(DirectiveReader *reader, const ScriptPart *part)
{
    const Directive *directive = find_directive(part->name, reader->error);
    if (!directive)
        return false;
    if (part->sql[0] == '\0' && directive->needs_sql) {
        error_set(reader->error, "`#: %s` has no SQL", directive->name);
        error_hint(reader->error,
                   "Put it on the next lines, each after `#` and two spaces or more.");
        return false;
    }
    if (directive->action == add_tips && !reader->script->wants_tips)
        return true;
    if (part->sql[0] == '\0')
        return directive->action(reader, part->argument, NULL);
    if (!directive->action)
        return store_run(reader->store, part->sql, reader->script->params, reader->error);
    Rows *rows;
    if (!store_query(reader->store, part->sql, reader->script->params, &rows, reader->error))
        return false;
    bool applied = directive->action(reader, part->argument, rows);
    return rows_close(rows, applied ? reader->error : NULL) && applied;
}

ChartOutcome chart_script_add(ChartScript *script, Store *store, const char *label,
                              const Script *file, Error *error)
{
    DirectiveReader reader = {
        .script = script, .store = store, .section = &script->draw, .error = error};
    if (!findings_prepare(store, file, error) || !conclusions_prepare(store, file, error))
        return CHART_FAILED;
    for (size_t i = 0; i < file->part_count; i++) {
        const ScriptPart *part = &file->parts[i];
        if (i > 0 && !run_directive(&reader, part)) {
            if (reader.empty)
                return CHART_EMPTY;
            error_context(error, "%s, line %zu", label, part->line);
            return CHART_FAILED;
        }
        buffer_append_string(reader.section, part->commands);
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
    string_list_free(&script->tips);
}
