/* Servers, their sources, and the removal of what was stored. */
#pragma once

#include "store/store.h"

#define DEFAULT_SERVER "default"

/* Adds the server if it is new. */
bool store_server_id(Store *store, const char *name, int64_t *server_id, Error *error);

/* Each removes all that belongs to it, in one transaction. */
bool store_remove_source(Store *store, int64_t source_id, Error *error);
bool store_remove_server(Store *store, int64_t server_id, Error *error);
bool store_remove_run(Store *store, int64_t run_id, Error *error);
