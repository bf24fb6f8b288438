/* Reads options of the form NAME=VALUE, whose names must be printable and differ. */
#pragma once

#include "base/error.h"
#include "base/pairs.h"

/* Splits "NAME<separator>REST", where the rest may be missing, and adds the pair. */
bool named_option_add(Pairs *pairs, const char *option, const char *text, char separator,
                      Error *error);

/* The same for "NAME=VALUE", which needs its value. `form` is shown if it has none. */
bool named_option_assign(Pairs *pairs, const char *option, const char *form, const char *text,
                         Error *error);
