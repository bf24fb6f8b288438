#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Goes through a copy, since an argument may be the field itself. */
#define FORMAT_INTO(field, format)                                                                 \
    do {                                                                                           \
        char formatted[sizeof(field)];                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(formatted, sizeof formatted, (format), arguments);                               \
        va_end(arguments);                                                                         \
        memcpy((field), formatted, strlen(formatted) + 1);                                         \
    } while (0)

static void start_afresh(Error *error, bool usage)
{
    error->usage = usage;
    error->detail[0] = '\0';
    error->hint[0] = '\0';
}

void error_set(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->message, format);
    start_afresh(error, false);
}

void error_set_usage(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->message, format);
    start_afresh(error, true);
}

void error_detail(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->detail, format);
}

void error_hint(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->hint, format);
}

void error_context(Error *error, const char *format, ...)
{
    char context[sizeof error->message];
    FORMAT_INTO(context, format);
    char *message = xasprintf("%s: %s", context, error->message);
    snprintf(error->message, sizeof error->message, "%s", message);
    free(message);
}
