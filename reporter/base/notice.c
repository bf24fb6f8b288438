#include "base/notice.h"

#include "base/buffer.h"

void notify(const Notifier *notifier, NoticeLevel level, const char *format, ...)
{
    if (!notifier)
        return;
    Buffer text = {0};
    BUFFER_APPEND_ARGUMENTS(&text, format);
    notifier->receive(notifier->context, level, buffer_string(&text));
    buffer_free(&text);
}
