/* Copies the part of a server's log that was written during a trial. */
#pragma once

#include "pg/connection.h"

typedef struct ServerLog ServerLog;

/* Reads a local log file, or every file of a local folder. */
NEVER_NULL ServerLog *server_log_at_path(const char *path);

/*
 * Reads the log with SQL functions, through a borrowed connection. Returns NULL, with the reason in
 * `error`, if the role may not or the server logs to no file.
 */
ServerLog *server_log_over(Connection *connection, Error *error);

/* Notes each file's present size, from which server_log_collect will copy. */
bool server_log_mark(ServerLog *log, Error *error);

/* Copies what each file has gained since the mark into `folder`, and adds the copies' paths. */
bool server_log_collect(ServerLog *log, const char *folder, StringList *copies, Error *error);

void server_log_free(ServerLog *log);
