/*
 * A function that can fail returns false and fills an Error; only cli/ prints one. The message
 * names the file and the cause, in lower case without a full stop. The detail and the hint, which
 * gives the remedy, are sentences. An Error owns no memory.
 */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

typedef struct Error {
    bool usage; /* the command line is at fault */
    char message[1024];
    char detail[4096]; /* may have several lines */
    char hint[1024];
} Error;

/* Both set the message, and clear the detail and the hint. */
PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);
PRINTF_LIKE(2) void error_set_usage(Error *error, const char *format, ...);

PRINTF_LIKE(2) void error_detail(Error *error, const char *format, ...);
PRINTF_LIKE(2) void error_hint(Error *error, const char *format, ...);

/* Puts "CONTEXT: " before the message. */
PRINTF_LIKE(2) void error_context(Error *error, const char *format, ...);

/* For `return FAIL(error, ...)` where no hint follows. */
#define FAIL(error, ...) (error_set((error), __VA_ARGS__), false)
#define FAIL_USAGE(error, ...) (error_set_usage((error), __VA_ARGS__), false)
