#include "output/prose.h"

#include <stdbool.h>
#include <string.h>

static bool starts_with_one(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

size_t prose_command_length(const char *at)
{
    static const char *const commands[] = {"avreport ", "advise", "bench", "check", "compare",
                                           "ingest",    "report", "tune",  "watch", NULL};
    const char *end = *at == '`' && starts_with_one(at + 1, commands) ? strchr(at + 1, '`') : NULL;
    return end ? (size_t)(end - at) + 1 : 0;
}

size_t prose_aside_length(const char *at)
{
    static const char *const options[] = {"all ",   "limit ",  "table ",  "server ", "split ",
                                          "exact ", "metric ", "max-io ", NULL};
    bool in_brackets = strncmp(at, " (--", 4) == 0;
    if ((!in_brackets && strncmp(at, "; --", 4) != 0) || !starts_with_one(at + 4, options))
        return 0;
    size_t length = 4 + strspn(at + 4, " -0abcdefghijklmnopqrstuvwxyz");
    return at[length] == (in_brackets ? ')' : '.') ? length + in_brackets : 0;
}

char *prose_quote_commands(const char *text)
{
    char *quoted = xstrdup(text);
    for (char *at = quoted; (at = strchr(at, '`')); at++) {
        size_t length = prose_command_length(at);
        if (length > 0)
            at[0] = at[length - 1] = '"';
    }
    return quoted;
}
