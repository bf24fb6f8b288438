/* What a user gives to name a server: a database name, a conninfo string or a URI. */
#pragma once

#include "base/error.h"
#include "base/pairs.h"

/*
 * Adds libpq's keywords and their values. Fails, as wrong usage, on a malformed string or a SQLite
 * file; the error never quotes the string, which may hold a password.
 */
bool conninfo_parse(const char *conninfo, Pairs *keywords, Error *error);

/* `libpq_mark` is the keyword's `dispchar` in libpq's table of options. */
bool conninfo_is_secret(const char *keyword, const char *libpq_mark);

/* The same server without any secret, fit to print, store and use again. The caller frees it. */
NEVER_NULL char *conninfo_describe(const char *conninfo);

/* libpq's `options`: the former ones, if any, and then these settings. The caller frees it. */
NEVER_NULL char *conninfo_options(const char *former, const Pairs *settings);

/* Removes the variables that steer libpq and PostgreSQL's programs from our environment. */
void conninfo_forget_environment(void);

/*
 * Copies to `passed` the keywords that have an environment variable. Of the others, names in
 * `lost_logins` those that serve to log in, such as sslpassword.
 */
void conninfo_split_by_environment(const Pairs *keywords, Pairs *passed, StringList *lost_logins);

/* Adds our environment, with PG* variables that say exactly what `keywords` says. */
void conninfo_environment(const Pairs *keywords, StringList *environment);
