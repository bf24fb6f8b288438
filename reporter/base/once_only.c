#include "base/once_only.h"

#include "base/ascii.h"
#include "base/buffer.h"
#include "base/timestamp.h"

enum {
    MOST_REMEMBERED = 200
};

static void forget_told(OnceOnly *once)
{
    string_list_free(&once->told);
    once->told_since_s = timestamp_monotonic_s();
}

bool once_only_is_news(OnceOnly *once, const char *text)
{
    Buffer key = {0};
    for (; *text; text++)
        if (!once->ignores_digits || !ascii_is_digit(*text))
            buffer_append_char(&key, *text);
    pthread_mutex_lock(&once->lock);
    bool reminds = once->remind_after_s > 0;
    if (reminds && timestamp_monotonic_s() - once->told_since_s > once->remind_after_s)
        forget_told(once);
    bool is_news = !string_list_contains(&once->told, buffer_string(&key));
    if (is_news && !reminds && once->told.count == MOST_REMEMBERED)
        forget_told(once);
    if (is_news)
        string_list_add(&once->told, buffer_string(&key));
    pthread_mutex_unlock(&once->lock);
    buffer_free(&key);
    return is_news;
}

static void receive_once(void *context, NoticeLevel level, const char *text)
{
    OnceOnly *once = context;
    if (level == NOTICE_PROGRESS || once_only_is_news(once, text))
        notify(once->receiver, level, "%s", text);
}

void once_only_init(OnceOnly *once, const Notifier *receiver)
{
    *once = (OnceOnly){.notifier = {receive_once, once},
                       .receiver = receiver,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .told_since_s = timestamp_monotonic_s()};
}

void once_only_free(OnceOnly *once)
{
    string_list_free(&once->told);
}
