/* Finds the message of a JSON record in its raw bytes, for skip_routine. */
#pragma once

#include "input/wrappers/json_layout.h"
#include "input/wrappers/skip.h"

/* Whether skip_routine may follow a record of this product. */
bool json_raw_fits(const JsonProduct *product);

/* A RawReader whose context is the JsonProduct of the record before. It reads only flat objects. */
size_t json_raw_read(const void *context, Slice ahead, Piece *piece);

/*
 * Sets the piece's writer from the value of the product's stream or pid, and takes syslog's
 * numbers.
 */
void json_read_writer(const JsonProduct *product, Slice value, Piece *piece);
