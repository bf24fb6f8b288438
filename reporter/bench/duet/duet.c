#include "bench/duet/duet.h"

#include <errno.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/timestamp.h"
#include "bench/drivers/load.h"
#include "bench/duet/free_run.h"
#include "bench/platform.h"
#include "bench/probes/probe.h"

static const double DUET_POLL_S = 0.005, ALONE_POLL_S = 0.01;

bool duet_check(Error *error)
{
    ProcessState ours;
    if (platform_read_process(getpid(), &ours))
        return true;
    error_set(error, "--duet needs Linux and its /proc");
    error_hint(error, "Leave out --duet: the variants then take turns.");
    return false;
}

static bool name_side(const TrialRun *side, Error *error)
{
    if (side->spec->duet || side->next_side)
        error_context(error, "%s", side->spec->variant->name);
    return false;
}

/* Repeats a step until it is done on each side that `takes_part`. */
static bool run_step(DuetStep step, TrialRun *sides, const bool *takes_part, size_t count,
                     Error *error)
{
    double poll_s = sides->spec->duet ? DUET_POLL_S : ALONE_POLL_S;
    bool *waiting = xmemdup(takes_part, count * sizeof *waiting);
    bool ok = true;
    for (bool again = true; ok && again;) {
        again = false;
        for (size_t turn = 0; ok && turn < count; turn++) {
            size_t i = (sides->round - 1 + turn) % count;
            StepState state = waiting[i] ? step(&sides[i], error) : STEP_DONE;
            waiting[i] = state == STEP_WAITING;
            again |= waiting[i];
            ok = state != STEP_FAILED || name_side(&sides[i], error);
        }
        ok = ok && (again ? trial_run_wait(sides, poll_s, error) : interrupt_check(error));
    }
    free(waiting);
    return ok;
}

static bool run_round(const DuetPart *part, TrialRun *sides, size_t count, Error *error)
{
    bool *takes_part = xcalloc(count, sizeof *takes_part);
    for (size_t i = 0; i < count; i++)
        takes_part[i] = true;
    bool ok = true;
    for (const DuetStep *steps = part->round_steps; ok && steps;) {
        for (; ok && *steps; steps++)
            ok = run_step(*steps, sides, takes_part, count, error);
        steps = NULL;
        for (size_t i = 0; part->needs_pass && i < count; i++)
            if ((takes_part[i] = part->needs_pass(&sides[i])))
                steps = part->pass_steps;
    }
    free(takes_part);
    return ok;
}

bool duet_run_rounds(const DuetPart *part, TrialRun *sides, size_t count, size_t round_count,
                     Error *error)
{
    bool ok = true;
    for (size_t round = 1; ok && round <= round_count; round++) {
        for (size_t i = 0; i < count; i++)
            sides[i].round = round;
        ok = run_round(part, sides, count, error);
    }
    return ok;
}

StepState duet_release_clients(TrialRun *run, Error *error)
{
    return step_done_if(load_release(run->part, error));
}

/* Epochs move on to the next core in twos, so that each core sees both orders of the sides. */
bool duet_pin(const TrialRun *side, Error *error)
{
    return platform_pin_family(side->trial_server.postmaster,
                               (size_t)(side->planned->rep - 1) / 2) ||
           FAIL(error, "could not pin the server to one core: %s", strerror(errno));
}

static void describe_design(Trial *trial)
{
    trial->caveat = "it shared one core with the other variants, which lengthens it";
    trial_note(trial, TRIAL_FACT_DESIGN, "duet",
               "duet: the variants ran at the same time on one core, and their vacuums were "
               "released together. Each pair is an epoch, with new servers and new copies of the "
               "binaries. One core cannot see contention or wake-ups between cores, and cache "
               "pollution slows both sides alike. The vacuums' durations and the clients' latency "
               "are withheld");
}

/* The set-up takes longer than an epoch's rounds, so it runs once and its data is copied. */
static bool set_up_once(const DuetPart *part, TrialRun *side, Error *error)
{
    const ServerMethods *methods = side->server->methods;
    if (methods->has_snapshot(side->server, side->spec))
        return true;
    double start_s = timestamp_monotonic_s();
    bool ok = trial_run_open(side, error) && trial_run_set_up(side, error) &&
              (!part->settle || part->settle(side, error)) &&
              methods->save_snapshot(side->server, side->spec, &side->trial_server, error);
    side->outcome->snapshot_s = timestamp_monotonic_s() - start_s;
    return ok;
}

bool duet_run(TrialRun *sides, size_t count, Error *error)
{
    const DuetPart *part = sides->spec->driver->duet;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = set_up_once(part, &sides[i], error) || name_side(&sides[i], error);
    for (size_t i = 0; ok && i < count; i++) {
        sides[i].next_side = &sides[(i + 1) % count];
        describe_design(sides[i].trial);
        ok = (trial_run_open(&sides[i], error) && part->open(&sides[i], error)) ||
             name_side(&sides[i], error);
    }
    ok = ok && duet_run_rounds(part, sides, count, part->round_count(sides->spec), error);
    for (size_t i = 0; i < count; i++) {
        if (sides[i].part)
            ok = part->close(&sides[i], ok, error) && ok;
        ok = probes_stop(&sides[i], ok, error);
    }
    ok = ok && (!part->free_run || free_run_together(part->free_run, sides, count, error));
    for (size_t i = 0; i < count; i++)
        ok = trial_run_close(&sides[i], ok, error);
    for (size_t i = 0; ok && !part->free_run && i < count; i++)
        ok = free_run_alone(&sides[i], error) || name_side(&sides[i], error);
    return ok;
}
