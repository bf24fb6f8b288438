/* The ids of tables' names, remembered so that a report costs no query. */
#pragma once

#include "store/store.h"

typedef struct Relations Relations;

NEVER_NULL Relations *relations_new(Store *store);
void relations_free(Relations *relations);

/* Call when another program may have removed names. */
void relations_forget(Relations *relations);

/* Adds the name if it is new. Do not go on after a rollback. */
bool relations_id(Relations *relations, Slice name, int64_t *id, Error *error);
