#include "stats/replay.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* Logged times may be cut to whole seconds, so a gap this short is no gap. */
#define SAME_WORKER_GAP_S 1.5

/* How far a free worker looks down the queue for a table that nobody has. */
enum {
    LOOK_AHEAD = 64
};

typedef struct Arrival {
    size_t job;
    double due_s;  /* when its worker started, and so found it in need */
    bool launches; /* it is that worker's first job */
} Arrival;

typedef struct Running {
    ReplayJob *job;
    double began_s;
    double left; /* from 1 to 0 */
} Running;

typedef struct Replay {
    ReplayJob *jobs;
    ReplayWorkers limits;
    Arrival *arrivals; /* those from `first_waiting` up to `arrived` are the queue */
    size_t count, first_waiting, arrived;
    Running *running;
    size_t running_count, running_capacity, workers, balanced;
    double now_s, last_launch_s;
    ReplayTotals totals;
} Replay;

static int compare_arrivals(const void *left, const void *right)
{
    const Arrival *a = left;
    const Arrival *b = right;
    if (a->due_s != b->due_s)
        return a->due_s < b->due_s ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

static Arrival *list_arrivals(const ReplayJob *jobs, size_t count)
{
    Arrival *arrivals = xcalloc(count + 1, sizeof *arrivals);
    size_t *recent = xcalloc(count + 1, sizeof *recent); /* each live worker's latest job */
    size_t recent_count = 0;
    for (size_t i = 0; i < count; i++) {
        arrivals[i] = (Arrival){.job = i, .due_s = jobs[i].start_s, .launches = true};
        if (jobs[i].manual || jobs[i].pid == 0)
            continue;
        size_t kept = 0;
        for (size_t r = 0; r < recent_count; r++) {
            const ReplayJob *former = &jobs[recent[r]];
            if (former->end_s + SAME_WORKER_GAP_S < jobs[i].start_s)
                continue;
            if (former->pid == jobs[i].pid)
                arrivals[i] = (Arrival){.job = i, .due_s = arrivals[recent[r]].due_s};
            else
                recent[kept++] = recent[r];
        }
        recent[kept] = i;
        recent_count = kept + 1;
    }
    free(recent);
    qsort(arrivals, count, sizeof *arrivals, compare_arrivals);
    return arrivals;
}

static bool table_is_taken(const Replay *replay, size_t table)
{
    for (size_t i = 0; i < replay->running_count; i++)
        if (replay->running[i].job->table == table)
            return true;
    return false;
}

/* Starts the job at `position` in the queue, and closes the gap. */
static void start_job(Replay *replay, size_t position)
{
    ReplayJob *job = &replay->jobs[replay->arrivals[position].job];
    Arrival *first = &replay->arrivals[replay->first_waiting];
    memmove(first + 1, first, (position - replay->first_waiting) * sizeof *first);
    replay->first_waiting++;

    replay->running = xgrow(replay->running, &replay->running_capacity, replay->running_count + 1,
                            sizeof *replay->running);
    replay->running[replay->running_count++] = (Running){job, replay->now_s, 1};
    replay->workers += !job->manual;
    replay->balanced += job->balanced;
}

static bool database_has_worker(const Replay *replay, int64_t database)
{
    for (size_t i = 0; i < replay->running_count; i++)
        if (!replay->running[i].job->manual && replay->running[i].job->database == database)
            return true;
    return false;
}

/*
 * `finished` is the job that freed a worker, or NULL for a new worker. Its place goes to another
 * database only if a launch there was refused, or nobody else would do that work.
 */
static void start_waiting_job(Replay *replay, const ReplayJob *finished)
{
    size_t end = replay->first_waiting + LOOK_AHEAD;
    for (size_t i = replay->first_waiting; i < replay->arrived && i < end; i++) {
        const ReplayJob *job = &replay->jobs[replay->arrivals[i].job];
        bool reachable = !finished || finished->database == job->database ||
                         replay->arrivals[i].launches ||
                         !database_has_worker(replay, job->database);
        if (reachable && !table_is_taken(replay, job->table)) {
            start_job(replay, i);
            return;
        }
    }
}

static void admit_next(Replay *replay)
{
    Arrival arrival = replay->arrivals[replay->arrived++];
    if (replay->jobs[arrival.job].manual) {
        start_job(replay, replay->arrived - 1);
    } else if (arrival.launches && replay->workers < replay->limits.after &&
               !table_is_taken(replay, replay->jobs[arrival.job].table)) {
        replay->last_launch_s = replay->now_s;
        start_job(replay, replay->arrived - 1);
    }
}

/* The log shows when the former workers started, but not when added ones would. */
static double next_added_worker_s(const Replay *replay)
{
    if (replay->first_waiting == replay->arrived || replay->workers < replay->limits.before ||
        replay->workers >= replay->limits.after)
        return INFINITY;
    return fmax(replay->now_s, replay->last_launch_s + fmax(replay->limits.naptime_s, 1));
}

/* How long the whole job would take in its present company. */
static double pace_s(const Replay *replay, const ReplayJob *job)
{
    double sharers = job->balanced ? (double)replay->balanced : 1;
    return fmax(job->work_s + job->sleep_s * sharers, 1e-6);
}

static double next_finish_s(const Replay *replay, size_t *which)
{
    double soonest = INFINITY;
    for (size_t i = 0; i < replay->running_count; i++) {
        const Running *running = &replay->running[i];
        double end_s = replay->now_s + running->left * pace_s(replay, running->job);
        if (end_s < soonest) {
            soonest = end_s;
            *which = i;
        }
    }
    return soonest;
}

static void advance_to(Replay *replay, double then_s)
{
    double bytes_per_s = 0;
    for (size_t i = 0; i < replay->running_count; i++) {
        Running *running = &replay->running[i];
        double whole_s = pace_s(replay, running->job);
        running->left = fmax(running->left - (then_s - replay->now_s) / whole_s, 0);
        bytes_per_s += running->job->io_bytes / fmax(whole_s, 1);
    }
    if (then_s > replay->now_s)
        replay->totals.peak_bytes_per_s = fmax(replay->totals.peak_bytes_per_s, bytes_per_s);
    replay->now_s = then_s;
}

static void finish_job(Replay *replay, size_t which)
{
    ReplayJob *job = replay->running[which].job;
    job->duration_s = replay->now_s - replay->running[which].began_s;
    replay->running[which] = replay->running[--replay->running_count];
    replay->balanced -= job->balanced;
    replay->totals.end_s = replay->now_s;
    if (!job->manual) {
        replay->workers--;
        replay->totals.worker_s += job->duration_s;
    }
    if (!job->manual || replay->workers == 0)
        start_waiting_job(replay, job);
}

ReplayTotals replay_run(ReplayJob *jobs, size_t count, ReplayWorkers workers)
{
    Replay replay = {.jobs = jobs, .limits = workers, .count = count};
    replay.arrivals = list_arrivals(jobs, count);
    replay.now_s = replay.arrivals[0].due_s;
    while (replay.arrived < count || replay.running_count > 0) {
        size_t finishing = 0;
        double finish_s = next_finish_s(&replay, &finishing);
        double arrival_s =
            replay.arrived < count ? replay.arrivals[replay.arrived].due_s : INFINITY;
        double added_s = next_added_worker_s(&replay);
        advance_to(&replay, fmin(finish_s, fmin(arrival_s, added_s)));
        if (replay.running_count > 0 && finish_s <= replay.now_s) {
            finish_job(&replay, finishing);
        } else if (arrival_s <= replay.now_s) {
            admit_next(&replay);
        } else {
            replay.last_launch_s = replay.now_s;
            start_waiting_job(&replay, NULL);
        }
    }
    free(replay.arrivals);
    free(replay.running);
    return replay.totals;
}
