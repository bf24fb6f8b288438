/* Runs the files of schemas/live on a server. */
#pragma once

#include "pg/connection.h"

/* The rows of schemas/live/NAME.sql, as connection_read gives them, but with all text in UTF-8. */
Rows *live_query(Connection *connection, const char *name, Error *error);

/* The same in memory, with the text as the server has it, as is needed to log in to a database. */
RowSet *live_query_raw(Connection *connection, const char *name, Error *error);

/* Takes over the rows, and gives their text in UTF-8. */
NEVER_NULL Rows *live_rows_in_utf8(Rows *rows);
