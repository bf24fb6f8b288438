/* A view's own rows, narrowed to a scope by whichever of our key columns it has. */
#pragma once

#include "store/scope.h"

/* The views that users may rely on, ended by NULL. */
extern const char *const export_views[];

/* `scope` has been applied. A filter that the view has no column for is an error of usage. */
bool export_query(Store *store, const char *view, const Scope *scope, Rows **rows, Error *error);
