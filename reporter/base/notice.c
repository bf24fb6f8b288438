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
