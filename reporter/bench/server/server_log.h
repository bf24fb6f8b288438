/* The part of a server's log that is written between two moments. */
#pragma once

#include "pg/connection.h"

typedef struct ServerLog ServerLog;

/* A file, or a folder of them. */
NEVER_NULL ServerLog *server_log_at_path(const char *path);

/* Reads it through a borrowed connection. NULL, with the reason, where that cannot be done. */
ServerLog *server_log_over(Connection *connection, Error *error);

bool server_log_mark(ServerLog *log, Error *error);

/* Copies what each file has gained since the mark into `folder`, and adds the copies' paths. */
bool server_log_collect(ServerLog *log, const char *folder, StringList *copies, Error *error);

void server_log_free(ServerLog *log);
