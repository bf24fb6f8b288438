/* The server's warnings and errors about vacuum and wraparound, as events. */
#include "parse/parser_internal.h"

#include <strings.h>

#include "base/ascii.h"
#include "base/text.h"
#include "model/limits.h"
#include "parse/encoding.h"
#include "parse/error_text.h"

/* The text in UTF-8, up to the limit. */
static Slice message_of(Parser *parser, Slice text, const char *encoding)
{
    parser->message.length = 0;
    encoding_append_name(&parser->message, text, encoding);
    return text_cut(buffer_slice(&parser->message), EVENT_MESSAGE_LIMIT);
}

/* Likewise, without whatever may be a row's value. RAISE can word one as any known error. */
static Slice safe_message_of(Parser *parser, const Entry *entry, const char *encoding)
{
    Buffer text = {0};
    encoding_append_name(&text, entry->message, encoding);
    parser->message.length = 0;
    if (parser_is_raised(entry) ||
        !error_text_append(parser->lexicon, buffer_slice(&text), &parser->message))
        buffer_append_string(&parser->message, ERROR_TEXT_WITHHELD);
    buffer_free(&text);
    return text_cut(buffer_slice(&parser->message), EVENT_MESSAGE_LIMIT);
}

static bool mentions_vacuum(Slice statement)
{
    static const char *const words[] = {"vacuum", "analyz", "analys", "repack"};
    enum {
        WORD_LENGTH = 6
    };
    for (size_t at = 0; at + WORD_LENGTH <= statement.length; at++)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (strncasecmp(statement.data + at, words[i], WORD_LENGTH) == 0)
                return true;
    return false;
}

/*
 * The VERBOSE session that an error ended, or NULL. A session can be left open without one (an
 * inheritance tree of empty tables), and in a server's log without pids any client may have erred.
 */
static VerboseSession *session_ended_by(Parser *parser, const Entry *entry, Slice relation)
{
    if (relation.data)
        return verbose_sessions_find_open(parser->sessions, entry->pid, false, relation);
    VerboseSession *session;
    if (verbose_sessions_open_by(parser->sessions, entry->pid, &session) != 1 ||
        (session->mark & MARK_CLUSTER))
        return NULL;
    if (entry->statement.length > 0)
        return mentions_vacuum(entry->statement) ? session : NULL;
    bool same_backend = entry->pid != UNKNOWN || entry->logged.basis == LOG_TIME_UNKNOWN;
    return same_backend && !(session->mark & MARK_TREE) ? session : NULL;
}

/*
 * ANALYZE VERBOSE prints its sample before it works out the statistics, where a function in an
 * index can fail. Without that function's CONTEXT, the error may be a later statement's.
 */
static bool ends_sampled_analyze(Parser *parser, const Entry *entry, Event *event)
{
    if (entry->pid == UNKNOWN || entry->context.length == 0 || !mentions_vacuum(entry->statement))
        return false;
    const VerboseSession *session =
        verbose_sessions_find_closed(parser->sessions, entry->pid, true, (Slice){0});
    if (!session || session->discarded)
        return false;
    event->relation = buffer_slice(&session->builder.relation);
    event->name = SLICE("analyze");
    event->value = SLICE("manual");
    return true;
}

/* Fills in what the error ended, and who had started that. False if it was no vacuum or analyze. */
static bool describe_ended_run(Parser *parser, const Entry *entry, bool by_worker, Event *event,
                               Match *place)
{
    event->value = SLICE("auto");
    if (!entry->from_client && parser_match_context(parser, entry, LINE_TASK, place)) {
        event->relation = parser_name(parser, place);
        event->name = parser_operation_name(place);
        return true;
    }
    bool in_vacuum = parser_match_context(parser, entry, LINE_PHASE, place);
    if (in_vacuum) {
        event->relation = parser_name(parser, place);
        event->name = SLICE("vacuum");
    } else {
        place->pattern = NULL;
    }
    if (by_worker)
        return !entry->from_client;
    VerboseSession *session = session_ended_by(parser, entry, event->relation);
    if (!session && !in_vacuum && ends_sampled_analyze(parser, entry, event))
        return true;
    if (!session && !entry->from_client)
        return in_vacuum && entry->severity != TAG_ERROR;
    event->value = SLICE("manual");
    /* A parallel worker logs its error, and then its leader logs it again. */
    if (!session)
        return in_vacuum && place->pattern->line->mark != MARK_INDEX;
    parser->name.length = 0;
    buffer_append(&parser->name, buffer_slice(&session->builder.relation));
    event->relation = buffer_slice(&parser->name);
    event->name = session->analyze ? SLICE("analyze") : SLICE("vacuum");
    verbose_sessions_abandon(parser->sessions, session);
    parser->stats.unfinished++;
    parser->stats.ends_inside = false;
    return true;
}

bool alarms_take_error(Parser *parser, const Entry *entry, const Match *match)
{
    bool terminated = match && match->pattern->line->kind == LINE_TERMINATED;
    bool by_worker = terminated && pattern_mark_bit(match->pattern, MARK_WORKER) == 1;
    Event event = {.kind = terminated ? "terminated" : "failed",
                   .severity = tag_name(entry->severity),
                   .amount = UNKNOWN};
    Match place;
    if (!describe_ended_run(parser, entry, by_worker, &event, &place))
        return false;
    const Pattern *words = match ? match->pattern : place.pattern;
    event.message = safe_message_of(parser, entry, words ? words->encoding : NULL);
    parser_forget_failsafes(parser, entry->pid);
    parser_give_event(parser, entry, &event);
    return true;
}

static bool has_its_severity(const Line *line, Tag severity)
{
    Tag usual = line->kind == LINE_SKIPPED ? TAG_WARNING : line_severity(line);
    /* Autovacuum tells of its truncation at DEBUG. */
    return severity == usual || (tag_is_error(usual) && tag_is_error(severity)) ||
           (line->kind == LINE_TRUNCATE_BLOCKED && severity == TAG_OTHER_SEVERITY);
}

/*
 * These messages leave out the schema or the table, which a VERBOSE session or the CONTEXT may
 * give.
 */
static Slice relation_of(Parser *parser, const Entry *entry, const Match *match)
{
    Slice name = parser_name(parser, match);
    VerboseSession *session =
        name.data ? verbose_sessions_find_open(parser->sessions, entry->pid, false, name) : NULL;
    if (!session && match->pattern->line->kind == LINE_TRUNCATE_BLOCKED)
        session = verbose_sessions_find_closed(parser->sessions, entry->pid, false, name);
    if (session)
        return buffer_slice(&session->builder.relation);
    Match phase;
    return parser_match_context(parser, entry, LINE_PHASE, &phase) ? parser_name(parser, &phase)
                                                                   : name;
}

static Slice counter_name(const Pattern *pattern)
{
    static const char *const names[] = {
        [COUNTER_XID] = "xid", [COUNTER_MULTIXACT] = "multixact", [COUNTER_MEMBERS] = "members"};
    return pattern->doubtful_marks != 0 ? (Slice){0} : slice_of(names[pattern->line->mark]);
}

static int64_t amount_of(const Match *match)
{
    for (size_t i = 0; i < MAX_CONVERSIONS; i++)
        if (match->pattern->line->roles[i] == ROLE_AMOUNT && match->numbers[i] >= 0)
            return match->numbers[i];
    return UNKNOWN;
}

/* False unless the DETAIL is an autovacuum's task. Any other is a user's query, and is not kept. */
static bool describe_crash(Parser *parser, const Entry *entry, Event *event)
{
    const Slice wraparound = SLICE(" (to prevent wraparound)");
    Slice rest = entry->detail, task;
    if (entry->from_client || !slice_split(&rest, '\n', &task) ||
        !slice_consume(&task, SLICE("Failed process was running: autovacuum: ")))
        return false;
    bool vacuum = slice_consume(&task, SLICE("VACUUM "));
    if (!slice_consume(&task, SLICE("ANALYZE ")) && !vacuum)
        return false;
    task = slice_trim(task);
    if (slice_ends_with(task, wraparound))
        task.length -= wraparound.length;
    if (task.length >= NAME_LIMIT || !ascii_find(task, SLICE(".")))
        return false;
    parser->name.length = 0;
    parser->stats.escaped_names += !encoding_append_name(&parser->name, task, NULL);
    event->kind = "failed";
    event->thinned = false;
    event->relation = buffer_slice(&parser->name);
    event->name = vacuum ? SLICE("vacuum") : SLICE("analyze");
    event->value = SLICE("auto");
    return true;
}

/* The next run of digits, which is taken off the text. Without data if there is none. */
static Slice take_number(Slice *text)
{
    const char *first = text->data, *end = first ? first + text->length : NULL;
    while (first != end && !ascii_is_digit(*first))
        first++;
    const char *after = first;
    while (after != end && ascii_is_digit(*after))
        after++;
    if (first == after)
        return (Slice){0};
    *text = slice_between(after, end);
    return slice_between(first, after);
}

/*
 * In any language, a table is named by two numbers. So are a virtual transaction, with a slash, and
 * the right to extend a table, which is always an ExclusiveLock (DescribeLockTag in lmgr.c).
 */
static bool is_table_lock(Slice mode, Slice object)
{
    int numbers = 0;
    for (Slice rest = object; take_number(&rest).data;)
        numbers++;
    return numbers == 2 && !ascii_find(object, SLICE("/")) &&
           (!slice_equals(mode, SLICE("ExclusiveLock")) ||
            slice_starts_with(object, SLICE("relation ")));
}

/* The DETAIL lists the holders, and after a full stop the queue. */
static bool describe_lock_wait(Parser *parser, const Entry *entry, const Match *match, Event *event)
{
    if (match->pattern->doubtful_marks != 0 || !is_table_lock(match->name, match->value))
        return false;
    event->kind = "lock-wait";
    event->thinned = false;
    event->name = parser_name(parser, match);
    event->amount = amount_of(match);
    if (match->pattern->line->mark == MARK_ACQUIRED)
        return true;
    Slice rest = entry->detail, holders;
    parser->value.length = 0;
    if (slice_split(&rest, '.', &holders))
        for (Slice pid;
             (pid = take_number(&holders)).data && parser->value.length < EVENT_MESSAGE_LIMIT;)
            buffer_printf(&parser->value, "%s%.*s", parser->value.length > 0 ? ", " : "",
                          SLICE_ARGS(pid));
    event->value = buffer_slice(&parser->value);
    return event->value.length > 0;
}

static bool describe(Parser *parser, const Entry *entry, const Match *match, Event *event)
{
    const Pattern *pattern = match->pattern;
    switch (pattern->line->kind) {
    case LINE_COUNTDOWN:
    case LINE_REFUSAL:
        event->kind = "wraparound";
        event->name = counter_name(pattern);
        event->value = pattern->line->kind == LINE_REFUSAL ? SLICE("stopped") : SLICE("warning");
        event->database = parser_name(parser, match);
        event->amount = amount_of(match);
        return true;
    case LINE_OLD_CUTOFF:
        event->kind = "old-cutoff";
        event->name = counter_name(pattern);
        return true;
    case LINE_WORKER_FAILED:
        event->kind = "worker-failed";
        event->thinned = false;
        return !entry->from_client &&
               (!match->name.data || ascii_find(match->name, SLICE("utovacuum")));
    case LINE_CRASHED:
        return describe_crash(parser, entry, event);
    case LINE_LOCK_WAIT:
        return describe_lock_wait(parser, entry, match, event);
    case LINE_TRUNCATE_BLOCKED:
        event->kind = "truncate-blocked";
        event->thinned = false;
        event->relation = relation_of(parser, entry, match);
        if (pattern->doubtful_marks == 0)
            event->name = pattern->line->mark ? SLICE("suspending") : SLICE("stopping");
        return true;
    case LINE_TERMINATED:
        return false;
    default:
        event->kind = "warning";
        if (tag_is_error(entry->severity) && mentions_vacuum(entry->statement))
            event->value = SLICE("manual");
        event->relation = relation_of(parser, entry, match);
        return true;
    }
}

/* The identity that the event has without --encoding, when its names are escaped, or else 0. */
static uint64_t escaped_identity(const Parser *parser, Event event, const char *wording)
{
    Slice *names[] = {&event.relation, &event.database};
    Buffer logged = {0}, texts[COUNT_OF(names)] = {0};
    bool differs = false;
    for (size_t i = 0; parser->encoding && i < COUNT_OF(names); i++) {
        logged.length = 0;
        if (text_is_ascii(*names[i]) ||
            !encoding_convert(parser->encoding, "UTF-8", *names[i], &logged))
            continue;
        encoding_append_name(&texts[i], buffer_slice(&logged), NULL);
        *names[i] = buffer_slice(&texts[i]);
        differs = true;
    }
    uint64_t identity = differs ? thinned_event_identity(&event, wording) : 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        buffer_free(&texts[i]);
    buffer_free(&logged);
    return identity;
}

void alarms_take(Parser *parser, const Entry *entry, const Match *match)
{
    const Line *line = match->pattern->line;
    Event event = {.severity = tag_name(entry->severity), .amount = UNKNOWN, .thinned = true};
    if (!has_its_severity(line, entry->severity) || !describe(parser, entry, match, &event))
        return;
    event.message = message_of(parser, slice_between(entry->message.data, match->rest.data),
                               match->pattern->encoding);
    if (!event.thinned) {
        parser_give_event(parser, entry, &event);
        return;
    }
    const char *wording = event.name.data ? "" : line->format;
    event.origin =
        (Origin){entry->logged, entry->pid, .identity = thinned_event_identity(&event, wording),
                 .unconverted_identity = escaped_identity(parser, event, wording)};
    event.may_be_cut = entry->may_go_on;
    thinning_take(&parser->thinning, &event, &parser->sink);
}
