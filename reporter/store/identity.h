/* Keeps two clusters from being stored under one name. A standby is its primary's cluster. */
#pragma once

#include "store/store.h"

/*
 * Ties the server to the cluster with this system identifier, unless that is 0 for unknown. If it
 * is tied to another, this fails where samples are involved. Otherwise it only warns, since a log
 * goes on across pg_upgrade, which makes a new cluster.
 */
bool store_claim_server(Store *store, int64_t server_id, int64_t system_identifier,
                        bool for_samples, Error *error);

/* The name of the one server that is this cluster, or else the default. The caller frees it. */
bool store_name_of_cluster(Store *store, int64_t system_identifier, char **name, Error *error);
