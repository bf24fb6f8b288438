/* The built-in values of PostgreSQL's settings. */
#pragma once

#include "autovacuum/version.h"

/* In the setting's own unit (ms, s or kB). NaN if that major version has no such setting. */
double setting_default(const char *name, int major);
