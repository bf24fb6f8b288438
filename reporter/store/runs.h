/* The runs that `bench` and `import` record. Each function is one transaction, and they nest. */
#pragma once

#include "model/trial.h"
#include "store/store.h"

/* `kind` is bench or import. `command` must hold no password. `machine` may be NULL. */
bool runs_begin(Store *store, const char *kind, const char *command, const char *machine,
                int64_t *run_id, Error *error);

/* The first is the baseline. A name that the run has already is passed over. */
bool runs_add_variant(Store *store, int64_t run_id, const char *name, Error *error);

/* Calls trial_derive first. `trial_id` may be NULL. */
bool runs_save_trial(Store *store, int64_t run_id, Trial *trial, int64_t *trial_id, Error *error);

/* Stores again, after they have been added to, a saved trial's measurements and facts. */
bool runs_update_trial(Store *store, int64_t trial_id, Trial *trial, Error *error);

bool runs_finish(Store *store, int64_t run_id, Error *error);

/* What resuming a run needs: the options that it was started with, in their order. */
bool runs_save_options(Store *store, int64_t run_id, const Pairs *options, Error *error);
bool runs_load_options(Store *store, int64_t run_id, Pairs *options, Error *error);

/* With `*run_id` 0, sets it to the latest unfinished bench run; else checks that it is one. */
bool runs_find_unfinished(Store *store, int64_t *run_id, Error *error);

bool runs_started(Store *store, int64_t run_id, int64_t *started_us, Error *error);

/* Whether the run has a trial of this workload, variant, parameters and repetition. */
bool runs_has_trial(Store *store, int64_t run_id, const Trial *trial, bool *found, Error *error);
