/* What a major version can do, by name, so that no query has to hold a version number. */
#pragma once

/* The first major version that has it, or 0 for a name that is not in the table. */
int feature_first_major(const char *name);
