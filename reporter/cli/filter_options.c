#include "cli/filter_options.h"

#include "base/timestamp.h"
#include "base/typed_time.h"
#include "cli/console.h"

const Option filter_options[] = {
    {.name = "server", .value = "NAME", .help = "only this server, or a pattern with *"},
    {.name = "table",
     .value = "NAME",
     .help = "only this table: orders, public.orders, shop.public.orders, or a pattern with *"},
    {.name = "since",
     .value = "WHEN",
     .help = "only from then on: 2026-03-01, '2026-03-01 14:30' (UTC), yesterday, '2 hours ago'"},
    {.name = "until", .value = "WHEN", .help = "only before then; a date alone includes that day"},
    {.name = "run", .value = "ID", .help = "only this run, as `avreport list` numbers them"},
    {0},
};

bool filter_time(const Args *args, const char *name, bool at_end, Value *bound, Error *error)
{
    const char *text = args_get(args, name);
    TypedTime moment;
    if (!text)
        return true;
    if (!typed_time_parse(text, timestamp_now_us(), &moment, error)) {
        error_context(error, "--%s", name);
        return false;
    }
    *bound = value_integer(at_end ? moment.end_us : moment.us);
    return true;
}

bool filter_read(const Args *args, Scope *scope, Error *error)
{
    *scope = (Scope){.server = args_get(args, "server"), .table = args_get(args, "table")};
    int64_t run_id = 0;
    if (!args_integer(args, "run", 1, INT32_MAX, &run_id, error) ||
        !filter_time(args, "since", false, &scope->since_us, error) ||
        !filter_time(args, "until", true, &scope->until_us, error))
        return false;
    scope->run_id = run_id > 0 ? value_integer(run_id) : NULL_VALUE;
    if (scope->since_us.type != VALUE_NULL && scope->until_us.type != VALUE_NULL &&
        scope->since_us.integer >= scope->until_us.integer)
        return FAIL_USAGE(error, "--since must be earlier than --until");
    return true;
}

bool filter_open(const Args *args, const Scope *scope, Store **store, Error *error)
{
    if (store_open(args_results_path(args), STORE_READ, &console_notifier, store, error) &&
        scope_apply(*store, scope, &console_notifier, error))
        return true;
    store_close(*store);
    *store = NULL;
    return false;
}
