/* For work that repeats: passes each notice on only the first time. Threads may share it. */
#pragma once

#include <pthread.h>

#include "base/notice.h"

typedef struct OnceOnly {
    Notifier notifier; /* the one to give notices to */
    const Notifier *receiver;
    bool ignores_digits;   /* texts that differ only in their digits count as one */
    double remind_after_s; /* when all texts are news again; with 0, after 200 different ones */
    pthread_mutex_t lock;
    StringList told;
    double told_since_s;
} OnceOnly;

/* `once` must not be moved afterwards. */
void once_only_init(OnceOnly *once, const Notifier *receiver);
void once_only_free(OnceOnly *once);

/* For a text that is told in another way: whether it is new. It is remembered if so. */
bool once_only_is_news(OnceOnly *once, const char *text);
