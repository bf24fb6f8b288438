#include "chart/chart.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/local_time.h"
#include "base/row_set.h"
#include "base/suggest.h"
#include "base/text.h"
#include "chart/chart_script.h"
#include "output/gnuplot.h"
#include "output/prose.h"

#define FOLDER "plots"
#define EXTENSION ".gp"
#define THEME FOLDER "/parts/theme" EXTENSION

/* The characters that fit across an image in the theme's fonts. */
enum {
    TITLE_COLUMNS = 140,
    NOTE_COLUMNS = 162
};

/* The files in parts/ are for charts to include. */
void chart_names(StringList *names)
{
    for (const EmbeddedFile *file = NULL; (file = embedded_next(FOLDER "/", file));) {
        const char *name = file->path + strlen(FOLDER "/");
        if (!strchr(name, '/'))
            string_list_adopt(names, xstrndup(name, strlen(name) - strlen(EXTENSION)));
    }
}

static Script built_in_chart(const char *name)
{
    char *path = xasprintf(FOLDER "/%s" EXTENSION, name);
    Script chart = script_built_in(path);
    free(path);
    return chart;
}

/* Always free the chart. */
static bool read_chart(const char *name, Script *chart, Error *error)
{
    *chart = (Script){0};
    if (strchr(name, '/') || slice_ends_with(slice_of(name), SLICE(EXTENSION))) {
        Buffer text = {0};
        bool ok = file_read(name, &text, error);
        if (ok)
            *chart = script_of_user(buffer_slice(&text), SCRIPT_GNUPLOT);
        buffer_free(&text);
        return ok;
    }
    StringList names = {0};
    chart_names(&names);
    bool known = string_list_contains(&names, name);
    if (known)
        *chart = built_in_chart(name);
    else
        suggest_unknown(error, "chart", name, &names);
    string_list_free(&names);
    return known;
}

bool chart_check(const char *name, const char *path, Error *error)
{
    struct stat source, target;
    if (path && stat(name, &source) == 0 && stat(path, &target) == 0 &&
        source.st_dev == target.st_dev && source.st_ino == target.st_ino)
        return FAIL_USAGE(error, "the output \"%s\" would overwrite the chart's own file", path);
    Script chart;
    bool found = read_chart(name, &chart, error);
    script_free(&chart);
    return found;
}

bool chart_choose_run(Store *store, const char *name, Scope *scope, Error *error)
{
    Script chart;
    bool ok = read_chart(name, &chart, error);
    const ScriptPart *runs = script_find(&chart, "runs");
    bool draws_logs = script_find(&chart, "logs") != NULL;
    bool narrowed =
        scope->table || value_is_number(scope->since_us) || value_is_number(scope->until_us);
    if (runs && !scope->server && !value_is_number(scope->run_id) && !(draws_logs && narrowed))
        ok = store_query_number(
            store, embedded_text("schemas/store/chart-run.sql"),
            PARAMS({"metrics", value_text(runs->argument)}, {"logs", value_integer(draws_logs)}),
            &scope->run_id, error);
    script_free(&chart);
    return ok;
}

/* The savepoint takes the chart's temporary tables away again, so the next may reuse the names. */
static ChartOutcome build_script(Store *store, const char *name, ChartScript *script, Error *error)
{
    Script chart;
    if (!read_chart(name, &chart, error) || !store_run(store, "SAVEPOINT chart", NULL, error)) {
        script_free(&chart);
        return CHART_FAILED;
    }
    Script theme = script_built_in(THEME);
    ChartOutcome outcome = chart_script_add(script, store, THEME, &theme, error);
    script_free(&theme);
    if (outcome == CHART_DRAWN)
        outcome = chart_script_add(script, store, name, &chart, error);
    script_free(&chart);
    Error ignored;
    if (!store_run(store, "ROLLBACK TO chart; RELEASE chart", NULL,
                   outcome == CHART_FAILED ? &ignored : error))
        return CHART_FAILED;
    return outcome;
}

static void append_paragraphs(Buffer *out, const StringList *paragraphs, size_t columns)
{
    for (size_t i = 0; i < paragraphs->count; i++) {
        Buffer local = {0}, printable = {0};
        local_time_append_sentence(&local, slice_of(paragraphs->items[i]));
        text_append_printable(&printable, buffer_slice(&local));
        buffer_free(&local);
        text_append_wrapped(out, "", buffer_slice(&printable), columns);
        buffer_free(&printable);
    }
}

/* Sets NAME_count and the array NAME_text to the wrapped lines. */
static void append_lines(Buffer *commands, const char *name, const StringList *paragraphs,
                         size_t columns)
{
    Buffer wrapped = {0};
    StringList plain = {0};
    for (size_t i = 0; i < paragraphs->count; i++)
        string_list_adopt(&plain, prose_quote_commands(paragraphs->items[i]));
    append_paragraphs(&wrapped, &plain, columns);
    string_list_free(&plain);
    RowSet *lines = row_set_new((const char *[]){"text"}, 1);
    for (Slice rest = buffer_slice(&wrapped), line; slice_split(&rest, '\n', &line);) {
        char *text = xstrndup(line.data, line.length);
        row_set_add(lines, (Value[]){value_text(text)});
        free(text);
    }
    gnuplot_append_arrays(commands, name, &lines->rows);
    rows_close(&lines->rows, NULL);
    buffer_free(&wrapped);
}

static void append_commands(Buffer *commands, const ChartScript *script, ChartRequest request,
                            bool narrow)
{
    static const char *const OUTPUTS[] = {[CHART_SVG] = "svg",
                                          [CHART_PNG] = "png",
                                          [CHART_PDF] = "pdf",
                                          [CHART_TEXT] = "text",
                                          [CHART_SCRIPT] = "svg"};
    buffer_printf(commands, "set encoding utf8\noutput = \"%s\"\ntext_columns = %zu\nnarrow = %d\n",
                  OUTPUTS[request.format], request.text_columns, narrow);
    gnuplot_append_zone(commands);
    append_lines(commands, "title", &script->titles, TITLE_COLUMNS);
    append_lines(commands, "note", &script->notes, NOTE_COLUMNS);
    buffer_append(commands, buffer_slice(&script->data));
    buffer_append(commands, buffer_slice(&script->layout));
    buffer_append(commands, buffer_slice(&script->draw));
}

static void append_text_chart(Buffer *out, const ChartScript *script, Buffer *picture,
                              size_t columns)
{
    append_paragraphs(out, &script->titles, columns);
    gnuplot_mend_text(picture);
    buffer_printf(out, "\n%s", buffer_string(picture));
    buffer_append_string(out, script->notes.count > 0 ? "\n" : "");
    append_paragraphs(out, &script->notes, columns);
}

static bool draw_script(const ChartScript *script, ChartRequest request, Buffer *drawing,
                        Error *error)
{
    Buffer commands = {0};
    Buffer picture = {0};
    append_commands(&commands, script, request, false);
    bool drawn =
        request.format == CHART_SCRIPT || gnuplot_run(buffer_slice(&commands), &picture, error);
    if (drawn && request.format == CHART_SVG)
        gnuplot_mend_svg(&picture);
    if (drawn && request.format == CHART_TEXT)
        append_text_chart(drawing, script, &picture, request.text_columns);
    else if (drawn)
        buffer_append(drawing, buffer_slice(request.format == CHART_SCRIPT ? &commands : &picture));
    buffer_free(&picture);
    buffer_free(&commands);
    return drawn;
}

/* One gnuplot draws both pictures, since starting it takes longer than most charts do. */
static bool draw_both_widths(const ChartScript *script, ChartRequest request, Figure *figure,
                             Error *error)
{
    request.format = CHART_SVG;
    Buffer commands = {0}, *wide = &figure->wide_svg;
    append_commands(&commands, script, request, false);
    buffer_append_string(&commands, "unset output\nreset session\n");
    append_commands(&commands, script, request, true);
    bool drawn = gnuplot_run(buffer_slice(&commands), wide, error);
    buffer_free(&commands);
    if (!drawn)
        return false;
    gnuplot_mend_svg(wide);
    const char *second = strstr(buffer_string(wide) + 1, "<?xml");
    if (!second)
        return FAIL(error, "gnuplot drew one picture of two");
    buffer_append_string(&figure->narrow_svg, second);
    buffer_resize(wide, (size_t)(second - wide->data));
    return true;
}

ChartOutcome chart_draw(Store *store, ChartRequest request, Buffer *drawing, Error *error)
{
    ChartScript script = {.params = request.params};
    ChartOutcome outcome = build_script(store, request.name, &script, error);
    if (outcome == CHART_DRAWN && !draw_script(&script, request, drawing, error)) {
        error_context(error, "%s", request.name);
        outcome = CHART_FAILED;
    }
    chart_script_free(&script);
    return outcome;
}

ChartOutcome chart_draw_figure(Store *store, ChartRequest request, Figure *figure, Error *error)
{
    ChartScript script = {.params = request.params, .wants_tips = true};
    ChartOutcome outcome = build_script(store, request.name, &script, error);
    figure->titles = script.titles;
    figure->notes = script.notes;
    figure->tips = script.tips;
    script.titles = script.notes = script.tips = (StringList){0};
    if (outcome == CHART_DRAWN && !draw_both_widths(&script, request, figure, error)) {
        error_context(error, "%s", request.name);
        outcome = CHART_FAILED;
    }
    chart_script_free(&script);
    return outcome;
}

bool chart_save(const char *name, Slice svg, StringList *paths, Error *error)
{
    if (mkdir(FOLDER, 0777) != 0 && errno != EEXIST) {
        file_error(error, "create the folder", FOLDER);
        return false;
    }
    const char *slash = strrchr(name, '/');
    Slice stem = slice_of(slash ? slash + 1 : name);
    if (slice_ends_with(stem, SLICE(EXTENSION)))
        stem.length -= strlen(EXTENSION);
    char *path = xasprintf(FOLDER "/%.*s.svg", SLICE_ARGS(stem));
    bool written = file_write(path, svg, error);
    if (written)
        string_list_add(paths, path);
    free(path);
    return written;
}

bool chart_draw_for_run(Store *store, StringList *paths, Error *error)
{
    StringList names = {0};
    chart_names(&names);
    bool sound = true;
    for (size_t i = 0; sound && i < names.count; i++) {
        Script chart = built_in_chart(names.items[i]);
        bool draws_runs = script_find(&chart, "runs") != NULL;
        script_free(&chart);
        if (!draws_runs)
            continue;
        Buffer svg = {0};
        ChartOutcome outcome =
            chart_draw(store, (ChartRequest){.name = names.items[i]}, &svg, error);
        sound = outcome == CHART_EMPTY ||
                (outcome == CHART_DRAWN &&
                 chart_save(names.items[i], buffer_slice(&svg), paths, error));
        buffer_free(&svg);
    }
    string_list_free(&names);
    return sound;
}

Rows *chart_list(void)
{
    RowSet *list = row_set_new((const char *[]){"chart", "shows"}, 2);
    StringList names = {0};
    chart_names(&names);
    for (size_t i = 0; i < names.count; i++) {
        Script chart = built_in_chart(names.items[i]);
        const ScriptPart *summary = script_find(&chart, "summary");
        row_set_add(list, (Value[]){value_text(names.items[i]),
                                    value_text(summary ? summary->argument : NULL)});
        script_free(&chart);
    }
    string_list_free(&names);
    return &list->rows;
}
