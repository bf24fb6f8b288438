/* The messages of VACUUM VERBOSE and ANALYZE VERBOSE, gathered into reports. */
#include "parse/parser_internal.h"

#include "model/limits.h"

static Job *if_tree(Job *job)
{
    return job && (job->mark & MARK_TREE) ? job : NULL;
}

static void begin_job(Parser *parser, const Entry *entry, const Match *match, bool analyze)
{
    /* A tree of empty tables has no sample to end it, but its children come next. */
    Job *tree =
        analyze ? if_tree(jobs_find_open(parser->jobs, entry->pid, true, (Slice){0})) : NULL;
    if (tree) {
        parser_sign(&tree->draft, entry);
        jobs_close(parser->jobs, tree);
    }
    Job *job = jobs_open(parser->jobs, entry->pid, analyze, parser_name(parser, match));
    job->mark = match->pattern->line->mark;
    job->draft.report.operation = analyze ? OPERATION_ANALYZE : OPERATION_VACUUM;
    draft_apply(&job->draft, match);
    draft_name(&job->draft, match->name);
}

static void swap_drafts(Draft *a, Draft *b)
{
    Draft kept = *a;
    *a = *b;
    *b = kept;
}

/* From 15 the last message is a whole report, to which the earlier ones add little. */
static void finish_vacuum(Parser *parser, const Entry *entry, const Match *match)
{
    Job *job = jobs_find_open(parser->jobs, entry->pid, false, parser_name(parser, match));
    if (!parser_read_report(parser, entry, match)) {
        if (job)
            jobs_abandon(parser->jobs, job);
        return;
    }
    int64_t *figures = parser->draft.report.figures;
    figures[FIELD_WRAPAROUND] = 0;
    if (!job) {
        jobs_queue(parser->jobs, &parser->draft);
        return;
    }
    const int64_t *told = job->draft.report.figures;
    figures[FIELD_AGGRESSIVE] = (job->mark & MARK_AGGRESSIVE) != 0;
    if (figures[FIELD_WORKERS_LAUNCHED] == UNKNOWN ||
        (entry->pid != UNKNOWN && told[FIELD_WORKERS_LAUNCHED] != UNKNOWN)) {
        figures[FIELD_WORKERS_LAUNCHED] = told[FIELD_WORKERS_LAUNCHED];
        figures[FIELD_WORKERS_PLANNED] = told[FIELD_WORKERS_PLANNED];
    }
    swap_drafts(&job->draft, &parser->draft);
    jobs_close(parser->jobs, job);
}

static const Field sample_fields[] = {FIELD_PAGES_SCANNED, FIELD_PAGES_TOTAL, FIELD_LIVE_ROWS,
                                      FIELD_DEAD_ROWS,     FIELD_SAMPLE_ROWS, FIELD_ESTIMATED_ROWS};

static void add_sample(Draft *to, const Draft *from)
{
    for (size_t i = 0; i < COUNT_OF(sample_fields); i++)
        figure_add(&to->report.figures[sample_fields[i]], from->report.figures[sample_fields[i]]);
}

/* From 18 a report follows the sample, which had ended the job as far as anyone could tell. */
static void finish_analyze(Parser *parser, const Entry *entry, const Match *match)
{
    Slice name = parser_name(parser, match);
    Job *unsampled = jobs_find_open(parser->jobs, entry->pid, true, name);
    Job *sampled = unsampled ? NULL : jobs_find_closed(parser->jobs, entry->pid, true, name);
    if (unsampled)
        jobs_abandon(parser->jobs, unsampled);
    if (sampled && sampled->discarded)
        sampled = NULL;
    if (sampled)
        sampled->discarded = true;
    if (!parser_read_report(parser, entry, match))
        return;
    if (sampled)
        add_sample(&parser->draft, &sampled->draft);
    jobs_queue(parser->jobs, &parser->draft);
}

/* A tree is sampled child by child, under the children's names. */
static void take_sample(Parser *parser, const Entry *entry, const Match *match)
{
    Job *job = jobs_find_open(parser->jobs, entry->pid, true, parser_name(parser, match));
    if (!job)
        job = if_tree(jobs_find_open(parser->jobs, entry->pid, true, (Slice){0}));
    if (job) {
        draft_apply(&job->draft, match);
        parser_sign(&job->draft, entry);
        jobs_close(parser->jobs, job);
    } else if ((job = if_tree(jobs_find_closed(parser->jobs, entry->pid, true, (Slice){0})))) {
        draft_reset(&parser->draft);
        draft_apply(&parser->draft, match);
        add_sample(&job->draft, &parser->draft);
        job->draft.report.origin.logged = entry->logged;
    }
}

/* psql labels a DETAIL in the client's own words, which no catalog of the server has. */
static Slice detail_of(const Parser *parser, const Entry *entry, const Match *match)
{
    enum {
        LONGEST_LABEL = 40
    };
    Slice rest = match->rest;
    for (size_t i = 0; entry->detail.length == 0 && i < LONGEST_LABEL && rest.length > 0; i++) {
        Match first;
        if (!slice_consume(&rest, SLICE(":")) && !slice_consume(&rest, SLICE("\uff1a")))
            rest = slice_skip(rest, 1);
        else if (lexicon_match_body(parser->lexicon, slice_trim(rest), &first))
            return rest;
    }
    return entry->detail;
}

static void take_index_size(Parser *parser, const Entry *entry, const Match *match, Job *job)
{
    /* Read apart, since its CPU line times only this index. */
    Draft *index = &parser->draft;
    draft_reset(index);
    draft_apply(index, match);
    draft_read_body(index, parser->lexicon, entry, detail_of(parser, entry, match));
    memcpy(job->draft.index, index->index, sizeof index->index);
    draft_add_index(&job->draft, match->name);
}

static void take_nameless(Parser *parser, const Entry *entry, const Match *match)
{
    Job *job = jobs_claim_nameless(parser->jobs, entry->pid);
    if (!job)
        return; /* a parallel worker's own copy */
    LineKind kind = match->pattern->line->kind;
    if (kind == LINE_SCANNED_INDEX) {
        job->scanning = true;
    } else if (kind == LINE_INDEX_SIZE) {
        if (job->draft.indexes.length < REPORT_LIMIT)
            take_index_size(parser, entry, match, job);
    } else if (match->numbers[0] >= 0 && match->numbers[1] >= 0) {
        figure_raise(&job->draft.report.figures[FIELD_WORKERS_LAUNCHED], match->numbers[0]);
        figure_raise(&job->draft.report.figures[FIELD_WORKERS_PLANNED], match->numbers[1]);
        draft_narrow(&job->draft, match->pattern->majors);
    }
}

static void take_heap_pass(Parser *parser, const Entry *entry, const Match *match)
{
    Job *job = jobs_find_open(parser->jobs, entry->pid, false, parser_name(parser, match));
    if (!job)
        return;
    int64_t *figures = job->draft.report.figures;
    draft_apply(&job->draft, match);
    if (match->pattern->line->kind == LINE_BYPASSED) {
        figures[FIELD_INDEX_OUTCOME] = INDEX_BYPASSED;
        return;
    }
    /* A table without indexes gets this message too. */
    job->index_passes += job->scanning;
    job->scanning = false;
    figure_add(&figures[FIELD_DEAD_ITEMS], match->numbers[1]);
    figure_add(&figures[FIELD_DEAD_PAGES], match->numbers[2]);
}

static void complete_summary(Parser *parser, Job *job)
{
    int64_t *figures = job->draft.report.figures;
    job->summarized = true;
    parser_settle_failsafe(parser, &job->draft);
    figures[FIELD_INDEX_SCANS] = job->index_passes;
    figures[FIELD_PAGES_REMOVED] = 0;
    figures[FIELD_PAGES_REMAIN] = figures[FIELD_PAGES_TOTAL];
    figures[FIELD_WRAPAROUND] = 0;
    if (job->draft.report.majors.max > 10)
        figures[FIELD_AGGRESSIVE] = (job->mark & MARK_AGGRESSIVE) != 0;
    /* The summary counts the rows of scanned pages only. */
    if (figures[FIELD_PAGES_SCANNED] == figures[FIELD_PAGES_TOTAL])
        figures[FIELD_TUPLES_REMAIN] = figures[FIELD_TUPLES_KEPT];
}

static void complete_full(Job *job, Slice name)
{
    Draft *draft = &job->draft;
    draft->report.figures[FIELD_TUPLES_REMAIN] = draft->report.figures[FIELD_TUPLES_KEPT];
    bool qualified = name.length == draft->relation.length;
    draft_narrow(draft,
                 qualified ? (MajorRange){15, NEWEST_MAJOR} : (MajorRange){OLDEST_MAJOR, 14});
}

/* A terse log has no DETAIL at all, which is no loss of text. */
static bool read_detail(Parser *parser, const Entry *entry, const Match *match, Draft *draft)
{
    Slice detail = detail_of(parser, entry, match);
    if (detail.length == 0)
        return !(entry->last && parser->expects_detail);
    parser->expects_detail = true;
    return draft_read_body(draft, parser->lexicon, entry, detail);
}

static void take_summary(Parser *parser, const Entry *entry, const Match *match)
{
    Slice name = parser_name(parser, match);
    Job *job = jobs_find_open(parser->jobs, entry->pid, false, name);
    if (!job) {
        parser_note_cut(parser, entry);
        return;
    }
    bool full = match->pattern->line->mark & MARK_FULL;
    job->draft.report.operation = full ? OPERATION_VACUUM_FULL : OPERATION_VACUUM;
    job->discarded = job->mark & MARK_CLUSTER;
    draft_apply(&job->draft, match);
    parser_sign(&job->draft, entry); /* before the DETAIL, which csvlog has and stderr may lack */
    if (!read_detail(parser, entry, match, &job->draft)) {
        parser_note_cut(parser, entry);
        job->discarded = true;
    }
    if (full)
        complete_full(job, name);
    else
        complete_summary(parser, job);
    jobs_close(parser->jobs, job);
}

/* Before 15 it follows the summary. From 15 it precedes a report that tells the same. */
static void take_truncation(Parser *parser, const Entry *entry, const Match *match)
{
    Slice name = parser_name(parser, match);
    Job *job = jobs_find_closed(parser->jobs, entry->pid, false, name);
    int64_t before = match->numbers[1], after = match->numbers[2];
    if (!job || !job->summarized || after < 0 || before < after)
        return;
    Report *report = &job->draft.report;
    figure_add(&report->figures[FIELD_PAGES_REMOVED], before - after);
    report->figures[FIELD_PAGES_REMAIN] = after;
    report->origin.logged = entry->logged;
}

void verbose_take(Parser *parser, const Entry *entry, const Match *match)
{
    LineKind kind = match->pattern->line->kind;
    switch (kind) {
    case LINE_VACUUMING:
    case LINE_ANALYZING:
        begin_job(parser, entry, match, kind == LINE_ANALYZING);
        parser->stats.ends_inside = entry->last;
        break;
    case LINE_REMOVED:
    case LINE_BYPASSED:
        take_heap_pass(parser, entry, match);
        parser->stats.ends_inside = entry->last;
        break;
    case LINE_FINISHED_VACUUM:
        finish_vacuum(parser, entry, match);
        break;
    case LINE_FINISHED_ANALYZE:
        finish_analyze(parser, entry, match);
        break;
    case LINE_SAMPLED:
        take_sample(parser, entry, match);
        break;
    case LINE_SUMMARY:
        take_summary(parser, entry, match);
        break;
    case LINE_TRUNCATED:
        take_truncation(parser, entry, match);
        break;
    default:
        take_nameless(parser, entry, match);
        parser->stats.ends_inside = entry->last;
    }
}

void verbose_conclude(Job *job)
{
    int64_t *figures = job->draft.report.figures;
    if (!job->overlapped)
        return;
    if (figures[FIELD_VACUUM_LAUNCHED] == UNKNOWN && figures[FIELD_CLEANUP_LAUNCHED] == UNKNOWN)
        figures[FIELD_WORKERS_LAUNCHED] = figures[FIELD_WORKERS_PLANNED] = UNKNOWN;
    if (job->summarized) {
        figures[FIELD_INDEX_SCANS] = UNKNOWN;
        draft_drop_indexes(&job->draft);
    }
}
