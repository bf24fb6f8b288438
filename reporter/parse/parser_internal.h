/* What parser.c, verbose.c and events.c share. */
#pragma once

#include "parse/parser.h"
#include "parse/verbose_sessions.h"

#define MOST_FAILSAFES 32

/* A WARNING that awaits its vacuum's report. */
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
    Buffer name, value; /* of the current message, in UTF-8 */
    FailsafeWarning failsafes[MOST_FAILSAFES];
    size_t failsafe_count; /* ever seen */
    int64_t newest_us;
    /* What the last such report had at its end, so that one without it is known to be cut. */
    bool expects_wal_last, expects_detail;
};

/* The match's name in UTF-8, valid until the next call. */
Slice parser_name(Parser *parser, const Match *match);

void parser_note_cut(Parser *parser, const Entry *entry);

/* Reads a message with a body into the parser's draft. Notes it if it is cut. */
bool parser_read_report(Parser *parser, const Entry *entry, const Match *match);

/* Sets who logged the report and when, and its identity from the figures that it has now. */
void parser_set_origin(ReportBuilder *builder, const Entry *entry);

/* Sets the flag from the draft's own lines, or from a WARNING before it. */
void parser_settle_failsafe(Parser *parser, ReportBuilder *builder);

void verbose_take(Parser *parser, const Entry *entry, const Match *match);

/* Keeps only what is certain of a job that is about to be handed over. */
void verbose_conclude(VerboseSession *session);

void events_take(Parser *parser, const Entry *entry, const Match *match);
