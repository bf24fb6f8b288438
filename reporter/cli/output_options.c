#include "cli/output_options.h"

#include "base/file.h"
#include "cli/console.h"
#include "input/timezone.h"

const Option format_options[] = {
    {.name = "format",
     .value = "FORMAT",
     .help = "how to print",
     .choices = "text|markdown|csv|json"},
    {0},
};

const Option limit_options[] = {
    {.name = "limit", .value = "N", .help = "print at most N rows of a list; 0 prints all"},
    {0},
};

const Option zone_options[] = {
    {.name = "timezone",
     .value = "ZONE",
     .help =
         "show and take times in this zone: local, Europe/Berlin or +08. CSV and JSON stay UTC"},
    {0},
};

bool output_zone(const Args *args, Error *error)
{
    const char *zone = args_get(args, "timezone");
    return !zone || timezone_choose_for_people(zone, error);
}

bool output_style(const Args *args, size_t default_limit, TableStyle *style, Error *error)
{
    static const char *const names[] = {[TABLE_TEXT] = "text",
                                        [TABLE_MARKDOWN] = "markdown",
                                        [TABLE_CSV] = "csv",
                                        [TABLE_JSON] = "json",
                                        [TABLE_HTML] = "html"};
    const char *name = args_get(args, "format");
    *style = (TableStyle){.format = TABLE_TEXT, .readable = true, .width = console_width(stdout)};
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            style->format = (TableFormat)i;
    int64_t limit = table_is_for_programs(style->format) ? 0 : (int64_t)default_limit;
    if (!args_integer(args, "limit", 0, INT32_MAX, &limit, error))
        return false;
    style->limit = (size_t)limit;
    return output_zone(args, error);
}

bool output_rows(Rows *rows, TableStyle style, Error *error)
{
    table_write(console_output(), rows, style);
    return rows_close(rows, error);
}

const char *output_path(const Args *args)
{
    const char *path = args_get(args, "output");
    return path && strcmp(path, "-") != 0 ? path : NULL;
}

bool output_spares_results(const Args *args, Error *error)
{
    const char *path = output_path(args);
    return !path || !file_is_same(path, args_results_path(args)) ||
           FAIL_USAGE(error, "--output \"%s\" would overwrite the results file", path);
}
