/* Diagnoses: each is a SQL file of schemas/diagnoses. See docs/diagnoses.md. */
#pragma once

#include "output/document.h"
#include "store/store.h"

/* Fills scope_findings for the store's present scope, unless that has been done. */
bool advice_diagnose(Store *store, Error *error);

/*
 * Writes the findings with their remedies, most urgent first. For people, the document's limit is
 * the most findings of one kind on one server.
 */
bool advice_write(Store *store, Document *document, Error *error);
