/* How the layers below cli/ tell the user something while they work. */
#pragma once

#include "base/string_list.h"

typedef enum NoticeLevel {
    NOTICE_PROGRESS, /* replaces the former one; shown on a terminal only; "" clears it */
    NOTICE_INFO,
    NOTICE_WARNING,
} NoticeLevel;

/* Where notices go. cli/console.c has the one that prints them. */
typedef struct Notifier {
    void (*receive)(void *context, NoticeLevel level, const char *text);
    void *context;
} Notifier;

/* The text is one line. A NULL notifier drops it. */
PRINTF_LIKE(3) void notify(const Notifier *notifier, NoticeLevel level, const char *format, ...);
