/* What `avreport check` prints. The store's scope must be `present`. */
#pragma once

#include "output/table.h"
#include "store/store.h"

typedef enum CheckStatus {
    CHECK_OK,
    CHECK_WARNING,
    CHECK_CRITICAL,
    CHECK_UNKNOWN,
} CheckStatus;

/* The worst of the servers'. A known trouble outranks an unknown. */
bool check_status(Store *store, CheckStatus *status, Error *error);

/* The verdict in one line, then the findings; in CSV and JSON, a row for each server. */
bool check_append_verdict(Store *store, TableStyle style, Buffer *out, Error *error);

/* The same in Prometheus's text format. */
bool check_append_metrics(Store *store, Buffer *out, Error *error);

/* What stands for each of those when there is nothing to judge. `server` may be NULL. */
void check_append_failure(const Error *cause, TableStyle style, Buffer *out);
void check_append_failed_metrics(const char *server, Buffer *out);

/* What `watch` shows of a server in that file, as text of that width. */
bool check_append_screen(const char *results_path, const char *server, size_t width, Buffer *out,
                         Error *error);
