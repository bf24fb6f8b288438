/* What parser.c, verbose.c, events.c and alarms.c share. */
#pragma once

#include "parse/parser.h"
#include "parse/thinning.h"
#include "parse/verbose_sessions.h"

#define MOST_FAILSAFES 32

/* A failsafe WARNING, kept until the report of the same vacuum comes. */
typedef struct FailsafeWarning {
    int64_t pid;
    Buffer relation; /* empty once used */
} FailsafeWarning;

struct Parser {
    Lexicon *lexicon;
    FactSink sink;
    ParseStats stats;
    VerboseSessions *sessions;
    ReportBuilder builder;
    Buffer name, value, message; /* of the current message, in UTF-8 */
    FailsafeWarning failsafes[MOST_FAILSAFES];
    size_t failsafe_count; /* ever seen */
    const char *encoding;  /* or NULL */
    bool mixed_encodings;
    Thinning thinning;
    int64_t newest_us;
    /*
     * The previous vacuum ended with a WAL line (13), or the previous summary had a DETAIL. If the
     * input ends before that part of the next one, that report is cut.
     */
    bool expects_wal_last, expects_detail;
};

/* The match's name in UTF-8, valid until the next call. */
Slice parser_name(Parser *parser, const Match *match);

/*
 * Counts a report that gives no row because it is cut short or too large. `readable`: nothing is
 * amiss up to the last line of the entry.
 */
void parser_note_cut(Parser *parser, const Entry *entry, bool readable);

/* Reads a report of several lines into `parser->builder`. False, and counted, if it is cut. */
bool parser_read_report(Parser *parser, const Entry *entry, const Match *match);

/* Sets who logged the report and when, and its identity from the figures that it has now. */
void parser_set_origin(const Parser *parser, ReportBuilder *builder, const Entry *entry);

/* Sets FIELD_FAILSAFE from the report's own lines, or from a WARNING before it. */
void parser_settle_failsafe(Parser *parser, ReportBuilder *builder);

/* Drops the failsafe WARNINGs of a vacuum that will give no report. */
void parser_forget_failsafes(Parser *parser, int64_t pid);

/* Whether its CONTEXT says that PL/pgSQL's RAISE gave it. */
bool parser_is_raised(const Entry *entry);

/* Finds the line of this kind in an entry's CONTEXT. */
bool parser_match_context(Parser *parser, const Entry *entry, LineKind kind, Match *match);

/* "vacuum" or "analyze", by the line's mark. Without data if its translation does not tell. */
Slice parser_operation_name(const Match *match);

/* Gives an event to the sink, as logged by this entry. */
void parser_give_event(Parser *parser, const Entry *entry, Event *event);

/* Takes a message for which line_is_verbose holds. */
void verbose_take(Parser *parser, const Entry *entry, const Match *match);

/* Before a session is handed over: clears the figures that may belong to an overlapping one. */
void verbose_conclude(VerboseSession *session);

/* Takes a message that is an event, and gives it to the sink. */
void events_take(Parser *parser, const Entry *entry, const Match *match);

/* Takes any error, and tells whether it ended a vacuum. `match` is NULL if its text is unknown. */
bool alarms_take_error(Parser *parser, const Entry *entry, const Match *match);

/* Takes a message for which line_is_alarm holds, or a LINE_SKIPPED that is a WARNING. */
void alarms_take(Parser *parser, const Entry *entry, const Match *match);
