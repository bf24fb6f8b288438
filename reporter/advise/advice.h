/* What `avreport advise` prints. */
#pragma once

#include "output/document.h"
#include "store/store.h"

/*
 * Writes the findings with their remedies, most urgent first. For people, the document's limit is
 * the most findings of one kind on one server.
 */
bool advice_write(Store *store, Document *document, Error *error);
