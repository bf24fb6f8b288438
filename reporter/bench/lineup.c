#include "bench/lineup.h"

#include "bench/likeness.h"
#include "bench/platform.h"
#include "bench/server/programs.h"

/* Room for a snapshot and a running copy of small-churn's published preset, with their WAL. */
static const double DUET_BYTES_PER_VARIANT = 4e9;

static void gather_initdb(const BenchRequest *request, size_t build, StringList *arguments)
{
    for (size_t i = 0; i < request->initdb.count; i++)
        string_list_add(arguments, request->initdb.items[i]);
    for (size_t i = 0; request->builds && i < request->builds[build].initdb.count; i++)
        string_list_add(arguments, request->builds[build].initdb.items[i]);
}

/* A difference is meant if the user asked for it, or if a patch has made it. */
static bool may_even_out(const BenchRequest *request, size_t build)
{
    return build > 0 && request->builds[build].patches.count == 0 &&
           request->builds[build].initdb.count == 0 && request->builds->initdb.count == 0;
}

/* `initdb` gains the arguments that even it out, if its initdb takes them. */
static Server *open_like_baseline(Lineup *lineup, const char *bindir, StringList *initdb,
                                  Error *error)
{
    size_t number = lineup->count + 1, given = initdb->count;
    Server *server = server_open_throwaway(bindir, initdb, number, NULL, &lineup->scratch, error);
    if (!server)
        return NULL;
    Pairs before = {0};
    pairs_merge(&before, &server->defaults);
    likeness_initdb_arguments(lineup->servers[0], server, initdb);
    if (initdb->count > given) {
        server_close(server);
        Error refusal;
        server = server_open_throwaway(bindir, initdb, number, NULL, &lineup->scratch, &refusal);
        StringList plain = {.items = initdb->items, .count = given};
        if (!server)
            server = server_open_throwaway(bindir, &plain, number, NULL, &lineup->scratch, error);
    }
    if (server)
        likeness_even_out(lineup->servers[0], server, &before);
    pairs_free(&before);
    return server;
}

static Server *open_server(Lineup *lineup, size_t build, bool dry_run, Error *error)
{
    const BenchRequest *request = lineup->request;
    if (request->db)
        return server_open_existing(request, dry_run, lineup->notifier, error);
    bool seen = lineup->traits[build].version != 0;
    const Server *twin = seen ? lineup->servers[lineup->count - 1] : NULL;
    const Installation *named = request->build_count > 0 ? &lineup->installations[build] : NULL;
    char *bindir = named ? xstrdup(named->bindir) : programs_find_build(error);
    if (!bindir)
        return NULL;
    StringList initdb = {0};
    gather_initdb(request, build, &initdb);
    Server *server = !twin && may_even_out(request, build)
                         ? open_like_baseline(lineup, bindir, &initdb, error)
                         : server_open_throwaway(bindir, &initdb, lineup->count + 1, twin,
                                                 &lineup->scratch, error);
    if (server && twin) {
        pairs_merge(&server->defaults, &twin->overrides);
        pairs_merge(&server->overrides, &twin->overrides);
        pairs_merge(&server->evened, &twin->evened);
    }
    if (server && named && named->source)
        pairs_set(&server->build, "source", named->source);
    string_list_free(&initdb);
    free(bindir);
    return server;
}

static bool install(Lineup *lineup, Error *error)
{
    const BenchRequest *request = lineup->request;
    lineup->installations = xcalloc(request->build_count + 1, sizeof(Installation));
    if (request->source)
        return builder_build_all(request, &lineup->scratch, lineup->notifier, lineup->installations,
                                 error);
    for (size_t i = 0; i < request->build_count; i++)
        lineup->installations[i].bindir = xstrdup(request->builds[i].bindir);
    return true;
}

/* The variants are sorted by build. */
static bool open_servers(Lineup *lineup, bool dry_run, Error *error)
{
    const BenchRequest *request = lineup->request;
    notify(lineup->notifier, NOTICE_PROGRESS, "Checking the server and its settings");
    lineup->servers = xcalloc(request->variant_count, sizeof(Server *));
    lineup->traits = xcalloc(request->variant_count, sizeof(ServerTraits));
    for (size_t i = 0; i < request->variant_count; i++) {
        size_t build = request->variants[i].build;
        if (!request_has_duets(request) && build < lineup->count)
            continue;
        Server *server = open_server(lineup, build, dry_run, error);
        if (!server)
            return false;
        lineup->servers[lineup->count++] = server;
        lineup->traits[build] = server->traits;
    }
    return true;
}

/* On a disk, writing and deleting each epoch's copy of the data can take longer than its rounds. */
static double memory_wanted_bytes(const BenchRequest *request, const Plan *plan)
{
    bool wanted = request_has_duets(request);
    for (size_t i = 0; wanted && i < plan->experiment_count; i++)
        wanted = !workload_has_key(plan->experiments[i].workload, "workload", "cold");
    return wanted ? DUET_BYTES_PER_VARIANT * (double)request->variant_count : 0;
}

bool lineup_open(Lineup *lineup, const BenchRequest *request, const Plan *plan, bool dry_run,
                 const Notifier *notifier, Error *error)
{
    *lineup = (Lineup){.request = request, .notifier = notifier};
    double load = platform_load_average();
    if (load >= 0.75 * (double)platform_core_count())
        lineup->busy_load = load;
    return scratch_open(&lineup->scratch, !request->db, memory_wanted_bytes(request, plan),
                        notifier, error) &&
           install(lineup, error) && open_servers(lineup, dry_run, error);
}

Server *lineup_server(const Lineup *lineup, const Variant *variant)
{
    const BenchRequest *request = lineup->request;
    return lineup->servers[request_has_duets(request) ? (size_t)(variant - request->variants)
                                                      : variant->build];
}

static bool same_settings(const Pairs *one, const Pairs *other)
{
    for (size_t i = 0; i < pairs_count(one); i++) {
        const char *value = pairs_get(other, one->names.items[i]);
        if (!value || strcmp(value, one->values.items[i]) != 0)
            return false;
    }
    return pairs_count(one) == pairs_count(other);
}

static bool same_binary(const Lineup *lineup, const Variant *one, const Variant *other)
{
    const char *first = pairs_get(&lineup_server(lineup, one)->build, "binary");
    const char *second = pairs_get(&lineup_server(lineup, other)->build, "binary");
    return one->build == other->build || (first && second && strcmp(first, second) == 0);
}

static bool same_table_changes(const Variant *one, const Variant *other)
{
    bool same = one->table_databases.count == other->table_databases.count;
    for (size_t i = 0; same && i < one->table_databases.count; i++)
        same = same_text(one->table_databases.items[i], other->table_databases.items[i]) &&
               same_text(one->table_changes.names.items[i], other->table_changes.names.items[i]) &&
               same_text(one->table_changes.values.items[i], other->table_changes.values.items[i]);
    return same;
}

/* Without this remark, a forgotten `make install` would read as "no difference". */
static void note_twin(const Lineup *lineup, const Plan *plan, const TrialSpec *spec, Trial *trial)
{
    for (size_t i = 0; plan->specs.items[i] != spec; i++) {
        const TrialSpec *other = plan->specs.items[i];
        if (other->param_set == spec->param_set &&
            same_binary(lineup, other->variant, spec->variant) &&
            same_settings(&other->settings, &spec->settings) &&
            same_settings(&lineup_server(lineup, other->variant)->defaults,
                          &lineup_server(lineup, spec->variant)->defaults) &&
            same_table_changes(other->variant, spec->variant)) {
            trial_note(trial, TRIAL_FACT_WARNING, "twin",
                       "same binary and settings: %s and %s, so expect no difference between them",
                       other->variant->name, spec->variant->name);
            return;
        }
    }
}

static Side side_of(const Lineup *lineup, const TrialSpec *spec)
{
    return (Side){lineup->request->builds[spec->variant->build].name,
                  lineup_server(lineup, spec->variant), spec};
}

static void note_likeness(const Lineup *lineup, const Plan *plan, const TrialSpec *spec,
                          Trial *trial)
{
    TrialSpec *const *first = plan->specs.items;
    while ((*first)->param_set != spec->param_set)
        first++;
    if (lineup->request->builds && (*first)->variant->build != spec->variant->build)
        likeness_note(side_of(lineup, *first), side_of(lineup, spec), trial);
}

void lineup_add_warnings(const Lineup *lineup, const Plan *plan, const TrialSpec *spec,
                         Trial *trial)
{
    const Server *server = lineup_server(lineup, spec->variant);
    const Build *builds = lineup->request->builds;
    const char *name = builds ? builds[spec->variant->build].name : "server";
    if (server->asserts)
        trial_note(trial, TRIAL_FACT_WARNING, "asserts",
                   "%s: built with assertions, which distort CPU figures", name);
    if (server_is_unoptimised(server))
        trial_note(trial, TRIAL_FACT_WARNING, "unoptimised",
                   "%s: built without optimisation, which distorts CPU figures", name);
    if (lineup->busy_load > 0)
        trial_note(trial, TRIAL_FACT_WARNING, "busy",
                   "the machine was busy before the run (load %.1f on %ld cores), so figures will "
                   "be noisier",
                   lineup->busy_load, platform_core_count());
    if (server->throwaway && platform_is_in_memory(lineup->scratch.path))
        trial_note(trial, spec->cold ? TRIAL_FACT_WARNING : TRIAL_FACT_DESIGN, "tmpfs", "%s",
                   spec->cold ? "the clusters' files were in memory (tmpfs), so no vacuum was "
                                "cold; set TMPDIR to a folder on a disk"
                              : "the clusters' files were in memory (tmpfs), so reads, writes and "
                                "syncs cost less than on a disk");
    note_twin(lineup, plan, spec, trial);
    note_likeness(lineup, plan, spec, trial);
}

static void say_once(Lineup *lineup, NoticeLevel level, const char *text)
{
    if (string_list_contains(&lineup->warned, text))
        return;
    string_list_add(&lineup->warned, text);
    notify(lineup->notifier, level, "%s", text);
}

void lineup_show_warnings(Lineup *lineup, const Trial *trial)
{
    const Pairs *warnings = &trial->facts[TRIAL_FACT_WARNING],
                *gaps = &trial->facts[TRIAL_FACT_UNMEASURED];
    for (size_t i = 0; i < pairs_count(warnings); i++)
        say_once(lineup, NOTICE_WARNING, warnings->values.items[i]);
    static const char *const topics[] = {"evened", "unlike"};
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        if (pairs_get(&trial->facts[TRIAL_FACT_DESIGN], topics[i]))
            say_once(lineup, NOTICE_INFO, pairs_get(&trial->facts[TRIAL_FACT_DESIGN], topics[i]));
    for (size_t i = 0; i < pairs_count(gaps); i++) {
        char *text =
            xasprintf("%s is not measured: %s", gaps->names.items[i], gaps->values.items[i]);
        say_once(lineup, NOTICE_WARNING, text);
        free(text);
    }
}

void lineup_close(Lineup *lineup)
{
    for (size_t i = 0; i < lineup->count; i++)
        server_close(lineup->servers[i]);
    for (size_t i = 0; lineup->installations && i < lineup->request->build_count; i++)
        installation_free(&lineup->installations[i]);
    free(lineup->installations);
    free(lineup->servers);
    free(lineup->traits);
    scratch_close(&lineup->scratch, lineup->notifier);
    string_list_free(&lineup->warned);
}
