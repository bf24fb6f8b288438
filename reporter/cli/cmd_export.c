#include "cli/filter_options.h"
#include "cli/output_options.h"
#include "store/export.h"

static ExitStatus run(const Args *args, Error *error)
{
    Scope scope;
    TableStyle style;
    Store *store;
    if (!filter_read(args, &scope, error) || !output_style(args, 0, &style, error))
        return STATUS_USAGE;
    scope.everything = true;
    style.readable = false;
    if (!filter_open(args, &scope, &store, error))
        return STATUS_FAILED;
    Rows *rows;
    const char *view = args->operand_count > 0 ? args->operands[0] : "reports";
    bool ok = export_query(store, view, &scope, &rows, error) && output_rows(rows, style, error);
    store_close(store);
    return command_status(ok);
}

const Command export_command = {
    .name = "export",
    .operands = "[VIEW]",
    .summary = "print a view's rows as they are stored",
    .description = "Prints the rows of a view, by default `reports`, at full precision. An unknown "
                   "value is empty, or null in JSON. A view that you added to the file works too.",
    .examples = {"avreport export --format csv --table orders",
                 "avreport export measurements --format json"},
    .options = {format_options, limit_options, filter_options},
    .operand_names = export_view_names,
    .run = run,
};
