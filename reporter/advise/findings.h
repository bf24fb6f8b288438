/* Runs the diagnoses of schemas/diagnoses. docs/architecture.md describes their files. */
#pragma once

#include "script/script.h"
#include "store/store.h"

/* Makes all that the script needs of the store's present scope, scope_findings included. */
bool findings_prepare(Store *store, const Script *script, Error *error);
