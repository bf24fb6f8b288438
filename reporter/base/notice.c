#include "base/notice.h"

#include "base/buffer.h"

void notify(const Notifier *notifier, NoticeLevel level, const char *format, ...)
{
    if (!notifier)
        return;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    notifier->receive(notifier->context, level, buffer_string(&text));
    buffer_free(&text);
}

static void receive_once(void *context, NoticeLevel level, const char *text)
{
    enum {
        MOST_REMEMBERED = 200
    };
    OnceOnly *once = context;
    if (level != NOTICE_PROGRESS) {
        if (string_list_contains(&once->told, text))
            return;
        if (once->told.count == MOST_REMEMBERED)
            string_list_free(&once->told);
        string_list_add(&once->told, text);
    }
    notify(once->receiver, level, "%s", text);
}

Notifier notifier_once_only(OnceOnly *once)
{
    return (Notifier){receive_once, once};
}
