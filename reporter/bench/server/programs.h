/* Where PostgreSQL's programs are. The caller frees each path; NULL is a failure. */
#pragma once

#include "base/error.h"

/* The absolute path of a user's bin folder, once it is seen to hold all that a cluster needs. */
char *programs_check_build(const char *folder, Error *error);

/* The bin folder of the server on PATH, or else of the newest one in the usual places. */
char *programs_find_build(Error *error);

char *programs_find_pgbench(Error *error);
