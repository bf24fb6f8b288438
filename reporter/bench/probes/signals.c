/* Counts the SIGUSR1 that reach a VACUUM's leader, if the trial asks for that. */
#include <math.h>

#include "bench/probes/probe.h"
#include "bench/probes/tracer.h"

static bool start(TrialRun *run, pid_t backend, void **state, Error *error)
{
    (void)error;
    if (!param_set_is(run->spec->param_set, "signals", "on"))
        return true;
    Tracer *tracer = xcalloc(1, sizeof *tracer);
    Error why;
    if (tracer_count_signals(tracer, run, backend, &why)) {
        *state = tracer;
        return true;
    }
    trial_note(run->trial, TRIAL_FACT_UNMEASURED, "signals", "%s. %s", why.message, why.hint);
    tracer_stop(tracer);
    free(tracer);
    return true;
}

static bool stop(TrialRun *run, void *state, bool ok, Error *error)
{
    tracer_stop(state);
    free(state);
    double signals = NAN;
    ok = ok && tracer_read_signals(run, &signals, error);
    trial_add(run->trial, "signals", signals);
    pairs_set(&run->trial->facts[TRIAL_FACT_METER], "signals", "strace");
    return ok;
}

const Probe signals_probe = {start, NULL, stop};
