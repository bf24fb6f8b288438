/*
 * Hands work from one thread to another through a ring of slots. The channel only counts them: the
 * slots themselves are an array of the caller's, indexed by `*slot`.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Channel {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t slot_count;
    size_t filled, emptied; /* how many slots ever were */
    bool closed;
} Channel;

void channel_init(Channel *channel, size_t slot_count);
void channel_destroy(Channel *channel);

/* Either side may close it. What was filled before can still be emptied. */
void channel_close(Channel *channel);

/* Producer: waits for a free slot, fills it, then marks it. False once the channel is closed. */
bool channel_await_empty(Channel *channel, size_t *slot);
void channel_mark_filled(Channel *channel);

/* Consumer: waits for a filled slot, uses it, then marks it. False if closed and none is left. */
bool channel_await_filled(Channel *channel, size_t *slot);
void channel_mark_emptied(Channel *channel);

/* Consumer: waits up to `wait_ms`. True if no slot was filled and the channel is still open. */
bool channel_stays_idle(Channel *channel, int wait_ms);
