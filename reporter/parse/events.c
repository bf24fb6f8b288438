/* The messages that bear on vacuum without being reports. */
#include "parse/parser_internal.h"

#include "base/ascii.h"
#include "model/setting.h"
#include "parse/encoding.h"

Slice parser_operation_name(const Match *match)
{
    if (match->pattern->doubtful_marks != 0)
        return (Slice){0};
    return match->pattern->line->mark == OPERATION_VACUUM ? SLICE("vacuum") : SLICE("analyze");
}

/* A name may hold newlines, so the match is tried from each line to the end. */
bool parser_match_context(Parser *parser, const Entry *entry, LineKind kind, Match *match)
{
    Slice context = entry->context;
    vocabulary_check_encoding(lexicon_vocabulary(parser->lexicon), context);
    for (Slice line; context.length > 0; slice_split(&context, '\n', &line))
        if (lexicon_match_message(parser->lexicon, GROUP_CONTEXT, context, match) &&
            match->pattern->line->kind == kind)
            return true;
    return false;
}

static void describe_cancellation(Parser *parser, const Entry *entry, Event *event)
{
    Match task;
    if (parser_match_context(parser, entry, LINE_TASK, &task)) {
        event->relation = parser_name(parser, &task);
        event->name = parser_operation_name(&task);
    }
}

static void await_report(Parser *parser, int64_t pid, Slice relation)
{
    FailsafeWarning *warning = &parser->failsafes[parser->failsafe_count++ % MOST_FAILSAFES];
    warning->pid = pid;
    warning->relation.length = 0;
    buffer_append(&warning->relation, relation);
}

void parser_forget_failsafes(Parser *parser, int64_t pid)
{
    for (size_t i = 0; i < MOST_FAILSAFES; i++)
        if (parser->failsafes[i].pid == pid)
            parser->failsafes[i].relation.length = 0;
}

/*
 * The settings that we follow, and their relatives, which a DBA may look for among the events.
 * Others are not kept, since some (primary_conninfo, archive_command) hold passwords.
 */
static bool bears_on_vacuum(Slice setting)
{
    char *name = xstrndup(setting.data, setting.length);
    bool followed = setting_kind(name) != NULL;
    free(name);
    if (followed)
        return true;
    static const char *const parts[] = {"vacuum",       "autoanalyze", "maintenance",
                                        "max_parallel", "track_",      "log_timezone"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (ascii_find(setting, slice_of(parts[i])))
            return true;
    return false;
}

static Slice value_of(Parser *parser, const Match *match)
{
    if (!match->value.data)
        return match->value;
    parser->value.length = 0;
    encoding_append_name(&parser->value, match->value, match->pattern->encoding);
    return buffer_slice(&parser->value);
}

/* From "16.2 (Debian 16.2-1) on x86_64...". Without a space after it, the number may be cut. */
static bool take_version(Slice text, Slice *version)
{
    const char *space = ascii_find(text, SLICE(" "));
    if (!space || !ascii_is_digit(text.data[0]))
        return false;
    *version = slice_between(text.data, space[-1] == ',' ? space - 1 : space);
    return true;
}

static bool describe(Parser *parser, const Entry *entry, const Match *match, Event *event)
{
    const Line *line = match->pattern->line;
    switch (line->kind) {
    case LINE_FAILSAFE:
        event->relation = parser_name(parser, match);
        await_report(parser, entry->pid, event->relation);
        return true;
    case LINE_CANCELLED:
        describe_cancellation(parser, entry, event);
        parser_forget_failsafes(parser, entry->pid);
        return true;
    case LINE_SKIPPED:
        event->relation = parser_name(parser, match);
        event->name = parser_operation_name(match);
        return true;
    case LINE_SETTING:
        event->name = parser_name(parser, match);
        event->value = value_of(parser, match);
        return bears_on_vacuum(event->name);
    case LINE_VERSION:
        return take_version(value_of(parser, match), &event->value);
    default:
        return true;
    }
}

void events_take(Parser *parser, const Entry *entry, const Match *match)
{
    static const char *const kinds[] = {
        [LINE_FAILSAFE] = "failsafe", [LINE_CANCELLED] = "cancelled", [LINE_SKIPPED] = "skipped",
        [LINE_RELOAD] = "reload",     [LINE_SETTING] = "setting",     [LINE_VERSION] = "version",
        [LINE_START] = "start",       [LINE_STOP] = "stop",
    };
    Event event = {.kind = kinds[match->pattern->line->kind], .amount = UNKNOWN};
    if (describe(parser, entry, match, &event))
        parser_give_event(parser, entry, &event);
}
