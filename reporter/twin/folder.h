/* Writes a twin as a workload's folder. */
#pragma once

#include "twin/twin.h"

/* Fails unless the folder is absent or empty. */
bool twin_folder_check(const char *path, Error *error);

/*
 * `duration_s` is bench's default window. It overwrites no file, and leaves none behind on a
 * failure.
 */
bool twin_folder_write(const Twin *twin, const char *path, double duration_s, Error *error);
