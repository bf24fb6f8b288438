#include "bench/plan/named_option.h"

#include "base/text.h"

static bool check_name(const char *option, Slice name, const Pairs *taken, Error *error)
{
    Buffer printable = {0};
    text_append_printable(&printable, name);
    bool ok = true;
    if (name.length == 0 || !slice_equals(name, buffer_slice(&printable)))
        ok = FAIL_USAGE(error, "--%s needs a name of printable characters", option);
    else if (pairs_get(taken, printable.data))
        ok = FAIL_USAGE(error, "--%s names \"%s\" twice", option, printable.data);
    buffer_free(&printable);
    return ok;
}

bool named_option_add(Pairs *pairs, const char *option, const char *text, char separator,
                      Error *error)
{
    const char *end = strchr(text, separator);
    Slice name = end ? slice_between(text, end) : slice_of(text);
    if (!check_name(option, name, pairs, error))
        return false;
    char *copy = xstrndup(name.data, name.length);
    pairs_add(pairs, copy, end ? end + 1 : "");
    free(copy);
    return true;
}

bool named_option_assign(Pairs *pairs, const char *option, const char *form, const char *text,
                         Error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || !equals[1])
        return FAIL_USAGE(error, "--%s takes %s, not \"%s\"", option, form, text);
    return named_option_add(pairs, option, text, '=', error);
}
