/* Sorts entries into autovacuum reports, VERBOSE messages and events, and reads the first kind. */
#include "parse/parser_internal.h"

#include "base/ascii.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "parse/encoding.h"

static void hand_over(Parser *parser, ReportBuilder *builder)
{
    const Report *report = report_builder_report(builder);
    ParseStats *stats = &parser->stats;
    if (report->unknown_lines.length > 0 && stats->unknown_lines == 0) {
        Slice rest = report->unknown_lines, first;
        slice_split(&rest, '\n', &first);
        first = text_cut(first, sizeof stats->first_unknown - 1);
        memcpy(stats->first_unknown, first.data, first.length);
    }
    stats->unknown_lines += (size_t)figure_or_zero(report->figures[FIELD_UNKNOWN_LINES]);
    stats->translated += builder->translated;
    stats->escaped_names += builder->has_escaped_name;
    parser->sink.report(parser->sink.context, report);
}

static void receive_session(void *context, VerboseSession *session)
{
    Parser *parser = context;
    if (session->verbose)
        verbose_conclude(session);
    if (session->is_rewind)
        parser->sink.rewind(parser->sink.context, LOG_FACT_REPORT);
    else
        hand_over(parser, &session->builder);
}

Parser *parser_new(Lexicon *lexicon, FactSink sink)
{
    Parser *parser = xcalloc(1, sizeof *parser);
    parser->lexicon = lexicon;
    parser->sink = sink;
    parser->sessions = verbose_sessions_new(receive_session, parser);
    return parser;
}

void parser_set_encoding(Parser *parser, const char *encoding, bool mixed)
{
    parser->encoding = encoding;
    parser->mixed_encodings = mixed;
}

Parser *parser_copy(const Parser *parser, FactSink sink)
{
    Parser *copy = xmemdup(parser, sizeof *parser);
    copy->sink = sink;
    copy->sessions = verbose_sessions_copy(parser->sessions, copy);
    copy->builder = (ReportBuilder){0};
    copy->name = copy->value = copy->message = (Buffer){0};
    thinning_copy(&copy->thinning, &parser->thinning);
    for (size_t i = 0; i < MOST_FAILSAFES; i++)
        copy->failsafes[i].relation = buffer_copy(&parser->failsafes[i].relation);
    return copy;
}

void parser_flush(Parser *parser)
{
    thinning_flush(&parser->thinning, &parser->sink);
}

bool parser_wants_all_errors(const Parser *parser)
{
    return verbose_sessions_any_open(parser->sessions);
}

bool parser_tell(const Parser *parser, ParserState *state)
{
    *state = (ParserState){parser->stats, parser->newest_us, parser->expects_wal_last,
                           parser->expects_detail};
    state->stats.unfinished += verbose_sessions_unfinished(parser->sessions);
    for (size_t i = 0; i < MOST_FAILSAFES; i++)
        if (parser->failsafes[i].relation.length > 0)
            return false;
    return verbose_sessions_empty(parser->sessions);
}

void parser_resume(Parser *parser, const ParserState *state)
{
    parser->stats = state->stats;
    parser->newest_us = state->newest_us;
    parser->expects_wal_last = state->expects_wal_last;
    parser->expects_detail = state->expects_detail;
}

ParseStats parser_finish(Parser *parser)
{
    parser_flush(parser);
    verbose_sessions_release(parser->sessions);
    ParseStats stats = parser->stats;
    stats.unfinished += verbose_sessions_unfinished(parser->sessions);
    verbose_sessions_free(parser->sessions);
    report_builder_free(&parser->builder);
    buffer_free(&parser->name);
    buffer_free(&parser->value);
    buffer_free(&parser->message);
    thinning_free(&parser->thinning);
    for (size_t i = 0; i < MOST_FAILSAFES; i++)
        buffer_free(&parser->failsafes[i].relation);
    free(parser);
    return stats;
}

Slice parser_name(Parser *parser, const Match *match)
{
    if (!match->name.data)
        return match->name;
    parser->name.length = 0;
    parser->stats.escaped_names +=
        !encoding_append_name(&parser->name, match->name, match->pattern->encoding);
    return buffer_slice(&parser->name);
}

void parser_note_cut(Parser *parser, const Entry *entry, bool readable)
{
    parser->stats.cut_by_end += readable && (entry->ends_input || entry->may_go_on);
    if (entry->oversized)
        parser->stats.oversized++;
    else if (parser->stats.cut++ == 0)
        parser->stats.first_cut = entry->logged;
}

static bool to_hashed_form(const Parser *parser, Slice *name, Buffer *out)
{
    bool differs = encoding_append_hashed_form(out, *name, parser->encoding);
    if (differs)
        *name = buffer_slice(out);
    return differs;
}

static void set_unconverted_identity(const Parser *parser, Origin *origin, uint64_t identity)
{
    if (parser->encoding)
        origin->unconverted_identity = identity;
    else
        origin->identity = identity;
}

void parser_set_origin(const Parser *parser, ReportBuilder *builder, const Entry *entry)
{
    Report *report = &builder->report;
    report->origin = (Origin){entry->logged, entry->pid,
                              .identity = report_identity(report_builder_report(builder))};
    Slice relation = report->relation;
    Buffer hashed = {0};
    if (to_hashed_form(parser, &report->relation, &hashed) ||
        (parser->encoding && !text_is_ascii(report->indexes)))
        set_unconverted_identity(parser, &report->origin, report_identity(report));
    report->relation = relation;
    buffer_free(&hashed);
}

void parser_settle_failsafe(Parser *parser, ReportBuilder *builder)
{
    int64_t *figures = builder->report.figures;
    figures[FIELD_FAILSAFE] = figures[FIELD_INDEX_OUTCOME] == INDEX_BYPASSED_BY_FAILSAFE;
    for (size_t i = 0; i < parser->failsafe_count && i < MOST_FAILSAFES; i++) {
        FailsafeWarning *warning = &parser->failsafes[i];
        if (warning->relation.length > 0 && warning->pid == builder->report.origin.pid &&
            names_agree(buffer_slice(&warning->relation), buffer_slice(&builder->relation))) {
            warning->relation.length = 0;
            figures[FIELD_FAILSAFE] = 1;
        }
    }
}

/* Narrows the version by missing lines: 13 and later always print WAL, 16 and later "frozen:". */
static void narrow_by_absence(ReportBuilder *builder)
{
    const int64_t *figures = builder->report.figures;
    if (figures[FIELD_WAL_RECORDS] != UNKNOWN)
        report_builder_narrow(builder, builder->wal_last ? (MajorRange){13, 13}
                                                         : (MajorRange){14, NEWEST_MAJOR});
    if (figures[FIELD_UNKNOWN_LINES] != UNKNOWN)
        return;
    if (figures[FIELD_WAL_RECORDS] == UNKNOWN)
        report_builder_narrow(builder, (MajorRange){OLDEST_MAJOR, 12});
    if (figures[FIELD_PAGES_FROZEN] == UNKNOWN)
        report_builder_narrow(builder, (MajorRange){OLDEST_MAJOR, 15});
}

/* PostgreSQL 19 prints the workers summed over all index passes; we store those of one pass. */
static int64_t per_pass(int64_t total, int64_t passes)
{
    return total == UNKNOWN || passes < 1 ? total : (total + passes - 1) / passes;
}

static void complete_vacuum(Parser *parser, ReportBuilder *builder, const Pattern *heading)
{
    int64_t *figures = builder->report.figures;
    narrow_by_absence(builder);
    parser_settle_failsafe(parser, builder);
    if (builder->report.majors.max > 10 && builder->report.automatic) {
        figures[FIELD_AGGRESSIVE] = pattern_mark_bit(heading, MARK_AGGRESSIVE);
        figures[FIELD_WRAPAROUND] = pattern_mark_bit(heading, MARK_WRAPAROUND);
    }
    int64_t passes = figures[FIELD_INDEX_SCANS];
    figures[FIELD_WORKERS_PLANNED] = per_pass(figures[FIELD_VACUUM_PLANNED], passes);
    figures[FIELD_WORKERS_LAUNCHED] = per_pass(figures[FIELD_VACUUM_LAUNCHED], passes);
    figure_raise(&figures[FIELD_WORKERS_PLANNED], figures[FIELD_CLEANUP_PLANNED]);
    figure_raise(&figures[FIELD_WORKERS_LAUNCHED], figures[FIELD_CLEANUP_LAUNCHED]);
}

bool parser_read_report(Parser *parser, const Entry *entry, const Match *match)
{
    const Line *line = match->pattern->line;
    bool vacuum = line->kind == LINE_AUTO_VACUUM || line->kind == LINE_FINISHED_VACUUM;
    ReportBuilder *builder = &parser->builder;
    report_builder_reset(builder);
    builder->report.operation = vacuum ? OPERATION_VACUUM : OPERATION_ANALYZE;
    builder->report.automatic = !line_is_verbose(line->kind);
    report_builder_apply(builder, match);

    bool whole = report_builder_read_body(builder, parser->lexicon, entry, match->rest);
    if (vacuum && entry->ends_input && parser->expects_wal_last)
        whole &= builder->report.figures[FIELD_WAL_RECORDS] != UNKNOWN;
    /*
     * The server puts a tab after a newline in a name, so this one is a terminal's or a mailer's.
     */
    whole &= !(entry->first_break_bare && builder->report.automatic &&
               memchr(match->name.data, '\n', match->name.length));
    if (!whole) {
        parser->stats.headings_only += slice_trim(match->rest).length == 0;
        parser_note_cut(parser, entry, report_builder_reads_to_last_line(builder));
        return false;
    }
    report_builder_name(builder, match->name);
    parser_set_origin(parser, builder, entry);
    if (vacuum) {
        parser->expects_wal_last = builder->wal_last;
        complete_vacuum(parser, builder, match->pattern);
    }
    return true;
}

static void take_automatic(Parser *parser, const Entry *entry, const Match *match)
{
    if (!parser_read_report(parser, entry, match))
        return;
    if (verbose_sessions_waiting(parser->sessions))
        verbose_sessions_queue(parser->sessions, &parser->builder);
    else
        hand_over(parser, &parser->builder);
}

bool parser_is_raised(const Entry *entry)
{
    Slice rest = entry->context, first;
    return slice_split(&rest, '\n', &first) && ascii_find(first, SLICE("RAISE")) &&
           ascii_find(first, SLICE("PL/pgSQL"));
}

/* True for a message that a client made up with RAISE: it has a user, or a CONTEXT naming RAISE. */
static bool is_forged(const Entry *entry, LineKind kind)
{
    return parser_is_raised(entry) ||
           (entry->from_client && !line_is_verbose(kind) && kind != LINE_FAILSAFE);
}

/*
 * Tells the sink when time jumps back, as where two copies of a log are joined. Backends write
 * concurrently, so small steps back are normal, and a second of them is allowed. With the server's
 * own milliseconds no allowance is needed: a false rewind cannot merge two messages.
 */
static void detect_rewind(Parser *parser, LogTime logged)
{
    if (logged.basis == LOG_TIME_UNKNOWN)
        return;
    int64_t slack_us = logged.digits == SERVER_DIGITS ? 0 : US_PER_SECOND;
    bool rewound = logged.us < parser->newest_us - slack_us;
    if (rewound) {
        verbose_sessions_queue_rewind(parser->sessions);
        parser->sink.rewind(parser->sink.context, LOG_FACT_EVENT);
    }
    if (rewound || logged.us > parser->newest_us)
        parser->newest_us = logged.us;
}

void parser_give_event(Parser *parser, const Entry *entry, Event *event)
{
    detect_rewind(parser, entry->logged);
    event->origin = (Origin){entry->logged, entry->pid, .identity = event_identity(event)};
    event->may_be_cut = entry->may_go_on;
    Event hashed = *event;
    Slice *names[] = {&hashed.relation, &hashed.name, &hashed.value};
    Buffer texts[COUNT_OF(names)] = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (to_hashed_form(parser, names[i], &texts[i]))
            set_unconverted_identity(parser, &event->origin, event_identity(&hashed));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        buffer_free(&texts[i]);
    parser->sink.event(parser->sink.context, event);
}

static void take_alarm(Parser *parser, const Entry *entry, const Match *match)
{
    bool raised = parser_is_raised(entry);
    bool ended_vacuum =
        tag_is_error(entry->severity) && alarms_take_error(parser, entry, raised ? NULL : match);
    if (!raised && !(ended_vacuum && match->pattern->line->kind == LINE_WARNING))
        alarms_take(parser, entry, match);
}

/* Distributed forks end each message with its node: vacuuming "s.t"  (seg0 10.0.0.1:6000 pid=41) */
static bool names_its_node(const Parser *parser, Slice message)
{
    Slice line;
    Match match;
    if (!slice_split(&message, '\n', &line) || !slice_ends_with(line, SLICE(")")))
        return false;
    const char *pid = ascii_find(line, SLICE(" pid="));
    while (pid && pid > line.data && *pid != '(')
        pid--;
    return pid && lexicon_match_message(parser->lexicon, GROUP_MESSAGE,
                                        slice_between(line.data, pid), &match);
}

static void take_entry(Parser *parser, const Entry *entry)
{
    vocabulary_check_encoding(lexicon_vocabulary(parser->lexicon), entry->message);
    Match match;
    if (entry->damaged ||
        !lexicon_match_message(parser->lexicon, GROUP_MESSAGE, entry->message, &match)) {
        bool may_report = entry->severity == TAG_LOG || entry->severity == TAG_INFO;
        if (may_report && !entry->damaged && names_its_node(parser, entry->message))
            parser->stats.from_nodes++;
        else if (may_report && lexicon_starts_report(parser->lexicon, entry->message))
            parser_note_cut(parser, entry,
                            entry->damaged ? entry->may_go_on
                                           : !ascii_find(entry->message, SLICE("\n")));
        else if (tag_is_error(entry->severity) && !entry->damaged)
            alarms_take_error(parser, entry, NULL);
        return;
    }
    LineKind kind = match.pattern->line->kind;
    if (line_is_alarm(kind) || (kind == LINE_SKIPPED && entry->severity == TAG_WARNING)) {
        take_alarm(parser, entry, &match);
        return;
    }
    if (entry->severity == TAG_NONE && line_has_body(kind))
        parser_note_cut(parser, entry, false);
    if (entry->severity != line_severity(match.pattern->line))
        return;
    if (is_forged(entry, kind)) {
        parser->stats.forged += line_has_body(kind);
        return;
    }
    detect_rewind(parser, entry->logged);
    parser->stats.ends_inside = false;
    if (line_is_verbose(kind))
        verbose_take(parser, entry, &match);
    else if (line_has_body(kind))
        take_automatic(parser, entry, &match);
    else
        events_take(parser, entry, &match);
}

/* Text that is not valid in the given encoding is left as it is, and so gets its warning. */
static void convert(const Parser *parser, Slice *text, Buffer *out)
{
    if (!text_is_ascii(*text) && !(parser->mixed_encodings && text_is_utf8(*text)) &&
        encoding_convert("UTF-8", parser->encoding, *text, out))
        *text = buffer_slice(out);
}

void parser_take(Parser *parser, const Entry *entry)
{
    if (!parser->encoding) {
        take_entry(parser, entry);
        return;
    }
    Entry converted = *entry;
    Buffer message = {0}, detail = {0}, context = {0};
    convert(parser, &converted.message, &message);
    convert(parser, &converted.detail, &detail);
    convert(parser, &converted.context, &context);
    take_entry(parser, &converted);
    buffer_free(&message);
    buffer_free(&detail);
    buffer_free(&context);
}
