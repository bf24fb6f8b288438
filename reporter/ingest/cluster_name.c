#include "ingest/cluster_name.h"

#include "autovacuum/version.h"
#include "base/ascii.h"
#include "base/text.h"

/* As in postgresql-15-Dec.log, from a log_filename with %d-%b. */
static bool is_month_or_day(Slice name)
{
    static const char words[] = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec "
                                "Mon Tue Wed Thu Fri Sat Sun ";
    for (const char *word = words; *word; word += 4)
        if (slice_starts_with(name, (Slice){word, 3}) &&
            !ascii_is_letter(ascii_first(slice_skip(name, 3))))
            return true;
    return false;
}

char *cluster_name_of_log(const char *path)
{
    const char *base = path + strlen(path);
    while (base > path &&
           !ascii_is_one_of(base[-1], "/:")) /* an archive's member follows a colon */
        base--;
    Slice rest = slice_of(base);
    int64_t major, minor;
    if (!slice_consume(&rest, SLICE("postgresql-")))
        return NULL;
    const char *version = rest.data;
    if (ascii_take_digits(&rest, &major) > 2 || major < OLDEST_MAJOR)
        return NULL;
    if (slice_consume(&rest, SLICE(".")))
        ascii_take_digits(&rest, &minor);
    const char *end = ascii_find(rest, SLICE(".log"));
    if (!end || !slice_consume(&rest, SLICE("-")))
        return NULL;
    Slice name = slice_between(rest.data, end);
    if (!ascii_is_letter(ascii_first(name)) || is_month_or_day(name) || !text_is_utf8(name))
        return NULL;
    return xasprintf("%.*s/%.*s", (int)(rest.data - 1 - version), version, SLICE_ARGS(name));
}
