#include "base/channel.h"

#include "base/timestamp.h"

void channel_init(Channel *channel, size_t slot_count)
{
    *channel = (Channel){.slot_count = slot_count};
    pthread_mutex_init(&channel->lock, NULL);
    pthread_cond_init(&channel->changed, NULL);
}

void channel_destroy(Channel *channel)
{
    pthread_cond_destroy(&channel->changed);
    pthread_mutex_destroy(&channel->lock);
}

static void unlock_changed(Channel *channel)
{
    pthread_mutex_unlock(&channel->lock);
    pthread_cond_broadcast(&channel->changed);
}

void channel_close(Channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    channel->closed = true;
    unlock_changed(channel);
}

bool channel_await_empty(Channel *channel, size_t *slot)
{
    pthread_mutex_lock(&channel->lock);
    while (!channel->closed && channel->filled - channel->emptied == channel->slot_count)
        pthread_cond_wait(&channel->changed, &channel->lock);
    bool open = !channel->closed;
    *slot = channel->filled % channel->slot_count;
    pthread_mutex_unlock(&channel->lock);
    return open;
}

void channel_mark_filled(Channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    channel->filled++;
    unlock_changed(channel);
}

static bool is_idle(const Channel *channel)
{
    return !channel->closed && channel->filled == channel->emptied;
}

bool channel_await_filled(Channel *channel, size_t *slot)
{
    pthread_mutex_lock(&channel->lock);
    while (is_idle(channel))
        pthread_cond_wait(&channel->changed, &channel->lock);
    bool any = channel->filled != channel->emptied;
    *slot = channel->emptied % channel->slot_count;
    pthread_mutex_unlock(&channel->lock);
    return any;
}

void channel_mark_emptied(Channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    channel->emptied++;
    unlock_changed(channel);
}

bool channel_stays_idle(Channel *channel, int wait_ms)
{
    int64_t until_us = timestamp_now_us() + (int64_t)wait_ms * 1000;
    struct timespec until = {until_us / US_PER_SECOND, until_us % US_PER_SECOND * 1000};
    pthread_mutex_lock(&channel->lock);
    int status = 0;
    while (status == 0 && is_idle(channel))
        status = pthread_cond_timedwait(&channel->changed, &channel->lock, &until);
    bool idle = is_idle(channel);
    pthread_mutex_unlock(&channel->lock);
    return idle;
}
