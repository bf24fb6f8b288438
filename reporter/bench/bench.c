#include "bench/bench.h"

#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "base/interrupt.h"
#include "base/timestamp.h"
#include "bench/platform.h"
#include "bench/probes/tracer.h"
#include "bench/record.h"
#include "bench/server/programs.h"
#include "store/runs.h"
#include "store/servers.h"

struct Bench {
    const BenchRequest *request;
    const Notifier *notifier;
    Plan plan;
    Scratch scratch;
    Server **servers; /* one for each build */
    size_t server_count;
    int64_t run_id;
    double busy_load;  /* the load average at the start, if that was high; else 0 */
    StringList warned; /* the warnings shown so far, so that none is repeated */
};

static void warn(Bench *bench, const char *text)
{
    if (string_list_contains(&bench->warned, text))
        return;
    string_list_add(&bench->warned, text);
    notify(bench->notifier, NOTICE_WARNING, "%s", text);
}

static void show_warnings(Bench *bench, const Trial *trial)
{
    const Pairs *warnings = &trial->facts[TRIAL_FACT_WARNING],
                *gaps = &trial->facts[TRIAL_FACT_UNMEASURED];
    for (size_t i = 0; i < pairs_count(warnings); i++)
        warn(bench, warnings->values.items[i]);
    for (size_t i = 0; i < pairs_count(gaps); i++) {
        char *text =
            xasprintf("%s is not measured: %s", gaps->names.items[i], gaps->values.items[i]);
        warn(bench, text);
        free(text);
    }
}

/* Adds the warnings that hold for every trial on this server, such as a debug build. */
static void add_server_warnings(const Bench *bench, const TrialSpec *spec, Trial *trial)
{
    const Server *server = bench->servers[spec->variant->build];
    const Pairs *builds = &bench->request->builds;
    const char *name =
        pairs_count(builds) > 0 ? builds->names.items[spec->variant->build] : "server";
    if (server->asserts)
        trial_note(trial, TRIAL_FACT_WARNING, "asserts",
                   "%s: built with assertions, which distort CPU figures", name);
    if (server_is_unoptimised(server))
        trial_note(trial, TRIAL_FACT_WARNING, "unoptimised",
                   "%s: built without optimisation, which distorts CPU figures", name);
    if (bench->busy_load > 0)
        trial_note(trial, TRIAL_FACT_WARNING, "busy",
                   "the machine was busy before the run (load %.1f on %ld cores), so figures will "
                   "be noisier",
                   bench->busy_load, platform_core_count());
}

static Server *open_server(Bench *bench, size_t index, bool dry_run, Error *error)
{
    const BenchRequest *request = bench->request;
    if (request->db)
        return server_open_existing(request, dry_run, bench->notifier, error);
    char *bindir = pairs_count(&request->builds) > 0 ? xstrdup(request->builds.values.items[index])
                                                     : programs_find_build(error);
    Server *server =
        bindir ? server_open_throwaway(bindir, index + 1, &bench->scratch, error) : NULL;
    free(bindir);
    return server;
}

static bool open_servers(Bench *bench, bool dry_run, Error *error)
{
    const BenchRequest *request = bench->request;
    size_t count = pairs_count(&request->builds) > 0 ? pairs_count(&request->builds) : 1;
    bench->servers = xcalloc(count, sizeof(Server *));
    ServerTraits *traits = xcalloc(count, sizeof *traits);
    for (Server *server; bench->server_count < count &&
                         (server = open_server(bench, bench->server_count, dry_run, error));) {
        traits[bench->server_count] = server->traits;
        bench->servers[bench->server_count++] = server;
    }
    bool ok = bench->server_count == count && plan_schedule(request, traits, &bench->plan, error);
    free(traits);
    return ok;
}

/* Checks that the server can run this spec, and shows the warnings that are already known. */
static bool check_spec(Bench *bench, const TrialSpec *spec, Error *error)
{
    Server *server = bench->servers[spec->variant->build];
    if (!server->methods->check(server, spec, error)) {
        if (pairs_count(&spec->variant->settings) > 0)
            error_context(error, "variant %s", spec->variant->name);
        error_context(error, "%s", workload_name(spec->workload));
        return false;
    }
    Trial warnings = {0};
    Error why;
    add_server_warnings(bench, spec, &warnings);
    if (!tracer_check(server, spec, &why))
        trial_note(&warnings, TRIAL_FACT_UNMEASURED,
                   spec->driver == DRIVER_CANCEL ? "cancel_ms" : "signals", "%s. %s", why.message,
                   why.hint);
    show_warnings(bench, &warnings);
    trial_free(&warnings);
    return true;
}

Bench *bench_open(const BenchRequest *request, bool dry_run, const Notifier *notifier, Error *error)
{
    Bench *bench = xcalloc(1, sizeof *bench);
    *bench = (Bench){.request = request, .notifier = notifier};
    double load = platform_load_average();
    if (load >= 0.75 * (double)platform_core_count())
        bench->busy_load = load;
    notify(notifier, NOTICE_PROGRESS, "Checking the server and its settings");
    bool ok = plan_load(request, &bench->plan, error) &&
              scratch_open(&bench->scratch, !request->db, notifier, error) &&
              open_servers(bench, dry_run, error);
    for (size_t i = 0; ok && i < bench->plan.spec_count; i++)
        ok = check_spec(bench, bench->plan.specs[i], error);
    for (size_t i = 0; ok && i < bench->plan.notes.count; i++)
        notify(notifier, NOTICE_INFO, "%s.", bench->plan.notes.items[i]);
    notify(notifier, NOTICE_PROGRESS, "%s", "");
    if (ok)
        return bench;
    bench_close(bench);
    return NULL;
}

const Plan *bench_plan(const Bench *bench)
{
    return &bench->plan;
}

/* Trials of a postgres that was rebuilt meanwhile could not be compared with the stored ones. */
static bool check_builds_unchanged(const Pairs *builds, int64_t since_us, Error *error)
{
    for (size_t i = 0; i < pairs_count(builds); i++) {
        char *program = xasprintf("%s/postgres", builds->values.items[i]);
        struct stat status;
        bool changed = stat(program, &status) == 0 && status.st_mtime * US_PER_SECOND > since_us;
        free(program);
        if (changed) {
            error_set(error, "the build %s has changed since the run began",
                      builds->names.items[i]);
            error_hint(error,
                       "Start a new run: its trials could not be compared with the old ones.");
            return false;
        }
    }
    return true;
}

bool bench_resume(Bench *bench, Store *store, int64_t run_id, Error *error)
{
    Plan *plan = &bench->plan;
    int64_t started_us = 0;
    bool ok = runs_started(store, run_id, &started_us, error) &&
              check_builds_unchanged(&bench->request->builds, started_us, error);
    size_t left = 0;
    for (size_t i = 0; ok && i < plan->trial_count; i++) {
        Trial trial = planned_trial_begin(&plan->trials[i]);
        bool done = false;
        ok = runs_has_trial(store, run_id, &trial, &done, error);
        if (!done)
            plan->trials[left++] = plan->trials[i];
    }
    plan->trial_count = left;
    bench->run_id = run_id;
    return ok;
}

/* Stores the run's row, its options and its variants. */
static bool begin_run(Bench *bench, Store *store, Error *error)
{
    if (!store_begin(store, error))
        return false;
    const BenchRequest *request = bench->request;
    char *command = request_command(&request->options), *machine = platform_describe_machine();
    char *where = xasprintf("%s%s", request->db ? "client: " : "", machine);
    int64_t run_id = 0;
    bool ok = runs_begin(store, "bench", command, where, &run_id, error) &&
              runs_save_options(store, run_id, &request->options, error);
    for (size_t i = 0; ok && i < request->variant_count; i++)
        ok = runs_add_variant(store, run_id, request->variants[i].name, error);
    free(command);
    free(machine);
    free(where);
    ok = store_end(store, ok, error);
    bench->run_id = ok ? run_id : 0;
    return ok;
}

static void show_result(const Progress *progress, const Trial *trial)
{
    double value = trial_value(trial, trial->main_metric);
    Unit unit = unit_of_column(trial->main_metric);
    char *left = progress->number < progress->total
                     ? xasprintf("; about %s left", progress_about(progress->later_s).text)
                     : xstrdup("");
    notify(progress->notifier, NOTICE_INFO, "[%zu/%zu] %s: %s %s%s", progress->number,
           progress->total, progress->label, trial->main_metric,
           isnan(value) ? "unknown" : unit_format(value, unit).text, left);
    free(left);
}

static bool run_trial(Bench *bench, Store *store, const PlannedTrial *planned, Progress *progress,
                      Error *error)
{
    const TrialSpec *spec = planned->spec;
    bool several = bench->request->variant_count > 1;
    char *label = xasprintf("%s, %s%srep %d", spec->label, several ? spec->variant->name : "",
                            several ? ", " : "", planned->rep);
    progress->number++;
    progress->label = label;
    progress->later_s -= planned_trial_expected_s(planned);
    progress->trial_end_s = timestamp_monotonic_s() + planned_trial_expected_s(planned);
    progress->shown_s = 0;
    progress_show(progress);

    TrialOutcome outcome = {0};
    char *folder = scratch_folder(&bench->scratch, "trial", NULL, error);
    bool ok = folder && trial_run_execute(planned, bench->servers[spec->variant->build], folder,
                                          progress, &outcome, error);
    if (ok)
        add_server_warnings(bench, spec, &outcome.trial);
    ok = ok && record_outcome(store, bench->run_id, spec, &outcome, error);
    if (ok) {
        show_warnings(bench, &outcome.trial);
        show_result(progress, &outcome.trial);
    } else {
        error_context(error, "%s", label);
        error->usage = false;
    }
    trial_outcome_free(&outcome);
    free(folder);
    free(label);
    return ok;
}

bool bench_run(Bench *bench, Store *store, int64_t *run_id, Error *error)
{
    const Plan *plan = &bench->plan;
    bool is_new = bench->run_id == 0;
    bool ok = !is_new || begin_run(bench, store, error);
    Progress progress = {
        .notifier = bench->notifier, .total = plan->trial_count, .later_s = plan_expected_s(plan)};
    if (ok)
        notify(bench->notifier, NOTICE_INFO,
               "Run %" PRId64 ": %zu trial%s on PostgreSQL %s%s, about %s.", bench->run_id,
               plan->trial_count, plan->trial_count == 1 ? "" : "s",
               pairs_get(&bench->servers[0]->build, "version"),
               bench->server_count > 1 ? " and other builds" : "",
               progress_about(progress.later_s).text);
    for (size_t i = 0; ok && i < plan->trial_count; i++)
        ok = run_trial(bench, store, &plan->trials[i], &progress, error);
    notify(bench->notifier, NOTICE_PROGRESS, "%s", "");
    ok = ok && runs_finish(store, bench->run_id, error);

    /* Remove a run whose first trial failed: `compare` would take it as the latest run. */
    Error ignored;
    if (!ok && is_new && progress.number == 1 && interrupt_signal() == 0 &&
        store_remove_run(store, bench->run_id, &ignored))
        bench->run_id = 0;
    *run_id = bench->run_id;
    return ok;
}

void bench_close(Bench *bench)
{
    if (!bench)
        return;
    for (size_t i = 0; i < bench->server_count; i++)
        server_close(bench->servers[i]);
    free(bench->servers);
    scratch_close(&bench->scratch, bench->notifier);
    plan_free(&bench->plan);
    string_list_free(&bench->warned);
    free(bench);
}
