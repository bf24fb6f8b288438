/*
 * Fresh copies of a build's postgres. Two files with the same bytes can differ by 2% in CPU for as
 * long as they exist, so a binary left in place biases all its trials alike. With a new copy for
 * each trial that bias becomes noise, which the interval includes.
 */
#pragma once

#include "base/error.h"

/*
 * Rebuilds the path of `program`, which is absolute and has no links, under the empty folder
 * `root`. All that stands beside it or beside a folder on its way becomes a link, because postgres
 * finds share and lib relative to itself. Returns the path for the copy, which the caller frees, or
 * NULL on failure.
 */
char *binary_copy_prepare(const char *program, const char *root, Error *error);

/* Replaces `copy` with a new file. Fails if that could not be run. */
bool binary_copy_renew(const char *program, const char *copy, Error *error);
