#include "twin/rehearsal.h"

#include <sys/statvfs.h>

#include "base/columns.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/units.h"
#include "bench/bench.h"
#include "bench/server/programs.h"
#include "bench/server/scratch.h"
#include "twin/describe.h"
#include "twin/folder.h"
#include "twin/scale.h"

#define CYCLES 4.0 /* of the tables that matter, for a mean to be worth something */
#define NAPTIMES 20.0
#define USUAL_TRIAL_S 300.0
#define LONGEST_TRIAL_S 1800.0
#define MOST_ROWS_PER_S 10000.0 /* that one session surely keeps up */
#define MOST_BYTES 10e9
#define FREE_SHARE 0.2 /* of the free disk, for the tables; bloat and WAL take more */

RehearsalRequest rehearsal_fit(RehearsalRequest request, TwinTotals totals, double period_s,
                               double naptime_s, double room_bytes)
{
    double wanted_s = fmax(fmax(CYCLES * totals.cycle_s, period_s), NAPTIMES * naptime_s);
    double fastest = fmin(ceil(wanted_s / known_or(request.duration_s, USUAL_TRIAL_S)), naptime_s);
    double slowest =
        fmin(ceil(wanted_s / known_or(request.duration_s, LONGEST_TRIAL_S)), naptime_s);
    TwinScale *scale = &request.scale;
    /* Fewer rows cost more accuracy than a longer run does. */
    if (!is_known(scale->shrink))
        scale->shrink =
            ceil(fmax(fmax((totals.bytes + totals.growth_bytes_per_s * wanted_s) /
                               fmin(room_bytes, MOST_BYTES),
                           1),
                      totals.rows_per_s * known_or(scale->speed_up, slowest) / MOST_ROWS_PER_S));
    if (!is_known(scale->speed_up)) {
        scale->speed_up =
            fmax(floor(fmin(fastest, MOST_ROWS_PER_S * scale->shrink / totals.rows_per_s)), 1);
        /* The naptime is in whole seconds. */
        scale->speed_up = naptime_s / ceil(naptime_s / scale->speed_up);
    }
    request.duration_s =
        known_or(request.duration_s, ceil(fmin(wanted_s / scale->speed_up, LONGEST_TRIAL_S)));
    return request;
}

static double free_bytes(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks > 0
               ? (double)disk.f_bavail * (double)disk.f_frsize
               : INFINITY;
}

/* Not a Scratch: a process can take its own locks again, so bench would remove it as abandoned. */
static bool make_folder(Rehearsal *rehearsal, Error *error)
{
    const char *wanted = getenv("TMPDIR"), *parent = wanted && wanted[0] ? wanted : "/tmp";
    char *path = xasprintf("%s/avreport-twin-XXXXXX", parent);
    rehearsal->folder = mkdtemp(path);
    if (rehearsal->folder)
        return true;
    file_error(error, "make a folder in", parent);
    error_hint(error, "Set TMPDIR to a writable folder with room to spare.");
    free(path);
    return false;
}

static void add_option(Rehearsal *rehearsal, const char *name, char *value)
{
    pairs_add(&rehearsal->options, name, value);
    free(value);
}

static bool choose_build(Rehearsal *rehearsal, const char *bindir, Error *error)
{
    char *build =
        bindir ? programs_check_build(bindir, error) : programs_find_major(rehearsal->server_major);
    if (!build && !bindir && !(build = programs_find_build(error)))
        error_hint(error, "Install PostgreSQL %d's server, or name its bin folder with --pg.",
                   rehearsal->server_major);
    if (build)
        add_option(rehearsal, "pg", xasprintf("twin=%s", build));
    free(build);
    return pairs_get(&rehearsal->options, "pg") != NULL;
}

/* The twin's set-up gives the tables the planned options where avreport.planned is on. */
static bool write_twin(Rehearsal *rehearsal, const Twin *twin, double duration_s, Error *error)
{
    add_option(rehearsal, REQUEST_OPERAND, xasprintf("%s/twin", rehearsal->folder));
    Pairs settings = {0};
    pairs_set(&settings, "avreport.planned", "on");
    twin_planned_settings(twin, &settings);
    char *list = pairs_join(&settings, ",");
    pairs_add(&rehearsal->options, "variant", "now");
    add_option(rehearsal, "variant", xasprintf("plan:%s", list));
    free(list);
    pairs_free(&settings);
    return twin_folder_write(twin, pairs_get(&rehearsal->options, REQUEST_OPERAND), duration_s,
                             error);
}

static bool announce(const Rehearsal *rehearsal, const Twin *twin, double duration_s,
                     Document *document, Error *error)
{
    double run_s = twin_warm_up_s(twin, duration_s) + duration_s;
    double disk_bytes = twin_disk_bytes(twin, run_s), room_bytes = free_bytes(rehearsal->folder);
    if (disk_bytes > room_bytes) {
        error_set(error, "the rehearsal needs about %s of disk, and %s is free",
                  unit_format(disk_bytes, UNIT_BYTES).text,
                  unit_format(room_bytes, UNIT_BYTES).text);
        error_hint(error, "Set TMPDIR to a folder with more room, or give a larger --shrink.");
        return false;
    }
    double covered_s = duration_s * twin->scale.speed_up;
    document_heading(document, "Rehearsal");
    bool ok = twin_write_paragraphs(
        twin, (const char *const[]){"rehearse", "twin", "scale", "doubts", NULL},
        PARAMS(PARAM("total_s", 10 * ceil(2 * (twin_setup_s(twin) + run_s) / 10)),
               PARAM("disk_bytes", disk_bytes), PARAM("covered_s", round(covered_s)),
               PARAM("cycle_s", round(known_if(covered_s < 2 * twin_totals(twin).cycle_s,
                                               twin_totals(twin).cycle_s)))),
        document, error);
    fflush(document->out);
    return ok;
}

bool rehearsal_open(Rehearsal *rehearsal, Twin *twin, RehearsalRequest request, Document *document,
                    Error *error)
{
    TwinTotals totals = twin_totals(twin);
    *rehearsal = (Rehearsal){.server_major = twin->server->major,
                             .vacuums_per_s = totals.vacuums / twin->period_s,
                             .dead_tuples = totals.mean_dead_tuples};
    if (!make_folder(rehearsal, error))
        return false;
    request = rehearsal_fit(request, totals, twin->period_s,
                            server_setting(twin->server, GUC_AUTOVACUUM_NAPTIME),
                            FREE_SHARE * free_bytes(rehearsal->folder));
    twin->scale = rehearsal->scale = request.scale;
    return choose_build(rehearsal, request.bindir, error) &&
           write_twin(rehearsal, twin, request.duration_s, error) &&
           announce(rehearsal, twin, request.duration_s, document, error);
}

static bool read_trials(Rehearsal *rehearsal, Store *store, Error *error)
{
    typedef struct TrialRow {
        int64_t major;
        Rehearsed figures;
    } TrialRow;
    static const Column own[] = {COLUMN(TrialRow, major), {0}};
    static const Column figures[] = {COLUMN(Rehearsed, window_s),
                                     COLUMN(Rehearsed, behind_s),
                                     COLUMN(Rehearsed, vacuums),
                                     COLUMN(Rehearsed, dead_tuples),
                                     COLUMN(Rehearsed, dead_bytes),
                                     COLUMN(Rehearsed, cost),
                                     COLUMN(Rehearsed, costliest),
                                     COLUMN(Rehearsed, ended_s),
                                     COLUMN(Rehearsed, running_s),
                                     COLUMN(Rehearsed, busy_workers),
                                     {0}};
    Arena arena = {0};
    Rows *rows;
    void *read = NULL;
    size_t count = 0;
    bool ok = store_query(store, embedded_text("schemas/twin/trials.sql"), NULL, &rows, error) &&
              columns_read(rows, COLUMN_GROUPS({own, 0}, {figures, offsetof(TrialRow, figures)}),
                           sizeof(TrialRow), &arena, &read, &count, error) &&
              (count == 2 || FAIL(error, "bench ran %zu trials instead of 2", count));
    if (ok) {
        const TrialRow *trials = read;
        rehearsal->twin_major = (int)trials[0].major;
        rehearsal->present = trials[0].figures;
        rehearsal->planned = trials[1].figures;
    }
    arena_free(&arena);
    return ok;
}

/* The trials are not kept: in the user's file each would be one more server. */
bool rehearsal_run(Rehearsal *rehearsal, const Notifier *notifier, Error *error)
{
    BenchRequest request;
    Bench *bench = NULL;
    Store *store = NULL;
    int64_t run_id = 0;
    bool ok = request_parse(&rehearsal->options, &request, error) &&
              (bench = bench_open(&request, false, notifier, error)) &&
              store_open_temporary(notifier, &store, error) &&
              bench_run(bench, store, &run_id, error) && read_trials(rehearsal, store, error);
    bench_close(bench);
    store_close(store);
    request_free(&request);
    if (!ok) {
        error_context(error, "the rehearsal");
        error->usage = false;
    }
    return ok;
}

void rehearsal_close(Rehearsal *rehearsal)
{
    if (rehearsal->folder)
        scratch_remove(rehearsal->folder);
    free(rehearsal->folder);
    pairs_free(&rehearsal->options);
}
