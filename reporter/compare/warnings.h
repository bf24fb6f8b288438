/* What a reviewer would hold against a comparison. */
#pragma once

#include "compare/comparison.h"

/* Adds a doubt for each outlying run, and for unequal work. */
void warnings_find(Contrast *contrast);
