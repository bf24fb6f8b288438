/* A ring of slots that one thread fills and another empties. The slots are the caller's array. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Channel {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t slot_count;
    size_t filled, emptied; /* since the start */
    bool closed;
} Channel;

void channel_init(Channel *channel, size_t slot_count);
void channel_destroy(Channel *channel);

/* Either side may close it. What was filled before can still be emptied. */
void channel_close(Channel *channel);

/* Waits for a slot to fill. False once the channel is closed. */
bool channel_await_empty(Channel *channel, size_t *slot);
void channel_mark_filled(Channel *channel);

/* Waits for a slot to empty. False once the channel is closed and there is none. */
bool channel_await_filled(Channel *channel, size_t *slot);
void channel_mark_emptied(Channel *channel);

/* True if channel_await_filled would still wait after `wait_ms`. */
bool channel_stays_idle(Channel *channel, int wait_ms);
