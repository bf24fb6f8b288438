/* A view's own rows, narrowed to a scope by whichever of our key columns it has. */
#pragma once

#include "base/string_list.h"
#include "store/scope.h"

/* Adds the views that users may rely on. */
void export_view_names(StringList *names);

/* `scope` has been applied. A filter that the view has no column for is an error of usage. */
bool export_query(Store *store, const char *view, const Scope *scope, Rows **rows, Error *error);
