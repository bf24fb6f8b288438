/* Debian keeps the logs of all its clusters in one folder, as postgresql-15-main.log and so on. */
#pragma once

#include "base/memory.h"

/* "15/main" for such a file, rotated and compressed or not, else NULL. The caller frees it. */
char *cluster_name_of_log(const char *path);
