#include "parse/verbose_sessions.h"

#include "model/relation_name.h"

enum {
    MOST_OPEN = 1024,   /* with more open, the oldest must have failed, and is abandoned */
    MOST_CLOSED = 2048, /* how many reports may come between a session and its amendment */
    MOST_SEARCHED = 64, /* the same, without pids */
};

struct VerboseSessions {
    VerboseReceiver *receive;
    void *context;
    VerboseSession *open[MOST_OPEN]; /* oldest first */
    size_t open_count;
    VerboseSession *closed[MOST_CLOSED]; /* a ring */
    size_t closed_first, closed_count;
    size_t abandoned;
    uint64_t step;
};

VerboseSessions *verbose_sessions_new(VerboseReceiver *receive, void *context)
{
    VerboseSessions *sessions = xcalloc(1, sizeof *sessions);
    sessions->receive = receive;
    sessions->context = context;
    return sessions;
}

static void session_free(VerboseSession *session)
{
    report_builder_free(&session->builder);
    free(session);
}

/* The newest is 0. */
static VerboseSession *closed_session(const VerboseSessions *sessions, size_t age)
{
    return sessions
        ->closed[(sessions->closed_first + sessions->closed_count - 1 - age) % MOST_CLOSED];
}

void verbose_sessions_free(VerboseSessions *sessions)
{
    if (!sessions)
        return;
    for (size_t i = 0; i < sessions->open_count; i++)
        session_free(sessions->open[i]);
    for (size_t age = 0; age < sessions->closed_count; age++)
        session_free(closed_session(sessions, age));
    free(sessions);
}

static VerboseSession *session_copy(const VerboseSession *session)
{
    VerboseSession *copy = xmemdup(session, sizeof *session);
    copy->builder = report_builder_copy(&session->builder);
    return copy;
}

VerboseSessions *verbose_sessions_copy(const VerboseSessions *sessions, void *context)
{
    VerboseSessions *copy = xmemdup(sessions, sizeof *sessions);
    copy->context = context;
    for (size_t i = 0; i < copy->open_count; i++)
        copy->open[i] = session_copy(copy->open[i]);
    for (size_t i = 0; i < copy->closed_count; i++) {
        VerboseSession **slot = &copy->closed[(copy->closed_first + i) % MOST_CLOSED];
        *slot = session_copy(*slot);
    }
    return copy;
}

bool names_agree(Slice a, Slice b)
{
    return relation_name_ends_with(a, b) || relation_name_ends_with(b, a);
}

static bool session_matches(const VerboseSession *session, int64_t pid, bool analyze, Slice name)
{
    return session->verbose && session->pid == pid && session->analyze == analyze &&
           (!name.data || names_agree(buffer_slice(&session->builder.relation), name));
}

static void take_out(VerboseSessions *sessions, const VerboseSession *session)
{
    size_t at = 0;
    while (sessions->open[at] != session)
        at++;
    memmove(&sessions->open[at], &sessions->open[at + 1],
            (--sessions->open_count - at) * sizeof(VerboseSession *));
}

void verbose_sessions_abandon(VerboseSessions *sessions, VerboseSession *session)
{
    take_out(sessions, session);
    session_free(session);
}

/* True if a new session replaces this one: same pid or, without pids, same table. */
static bool is_superseded(const VerboseSession *session, int64_t pid, Slice name)
{
    return session->pid == pid &&
           (pid != UNKNOWN || slice_equals(buffer_slice(&session->builder.relation), name));
}

VerboseSession *verbose_sessions_open(VerboseSessions *sessions, int64_t pid, bool analyze,
                                      Slice name)
{
    for (size_t i = sessions->open_count; i-- > 0;)
        if (is_superseded(sessions->open[i], pid, name) ||
            (i == 0 && sessions->open_count == MOST_OPEN)) {
            verbose_sessions_abandon(sessions, sessions->open[i]);
            sessions->abandoned++;
        }
    VerboseSession *session = xmalloc(sizeof *session);
    *session = (VerboseSession){
        .pid = pid, .verbose = true, .analyze = analyze, .opened_at = ++sessions->step};
    report_builder_reset(&session->builder);
    buffer_append(&session->builder.relation, name);
    sessions->open[sessions->open_count++] = session;
    return session;
}

VerboseSession *verbose_sessions_find_open(VerboseSessions *sessions, int64_t pid, bool analyze,
                                           Slice name)
{
    for (size_t i = sessions->open_count; i-- > 0;)
        if (session_matches(sessions->open[i], pid, analyze, name))
            return sessions->open[i];
    return NULL;
}

VerboseSession *verbose_sessions_find_closed(VerboseSessions *sessions, int64_t pid, bool analyze,
                                             Slice name)
{
    for (size_t age = 0; age < sessions->closed_count; age++) {
        VerboseSession *session = closed_session(sessions, age);
        if (session_matches(session, pid, analyze, name))
            return session;
        if (session->verbose && session->pid == pid && (pid != UNKNOWN || age >= MOST_SEARCHED))
            break;
    }
    return NULL;
}

size_t verbose_sessions_open_by(VerboseSessions *sessions, int64_t pid, VerboseSession **newest)
{
    size_t count = 0;
    for (size_t i = 0; i < sessions->open_count; i++)
        if (sessions->open[i]->pid == pid) {
            *newest = sessions->open[i];
            count++;
        }
    return count;
}

bool verbose_sessions_any_open(const VerboseSessions *sessions)
{
    return sessions->open_count > 0;
}

VerboseSession *verbose_sessions_claim_nameless(VerboseSessions *sessions, int64_t pid)
{
    VerboseSession *newest = NULL;
    sessions->step++;
    for (size_t i = 0; i < sessions->open_count; i++)
        if (session_matches(sessions->open[i], pid, false, (Slice){0})) {
            newest = sessions->open[i];
            newest->nameless_at = sessions->step;
        }
    return newest;
}

/*
 * Without pids, marks this session and those that opened during it, if a message that names no
 * table could belong to either. Done on closing: a session that never closes had failed, and
 * overlaps nothing.
 */
static void mark_overlaps(VerboseSessions *sessions, VerboseSession *session)
{
    for (size_t i = 0; i < sessions->open_count; i++) {
        VerboseSession *other = sessions->open[i];
        if (session_matches(other, UNKNOWN, false, (Slice){0}) &&
            other->opened_at > session->opened_at && other->nameless_at > 0)
            session->overlapped = other->overlapped = true;
    }
    for (size_t age = 0; age < sessions->closed_count; age++) {
        VerboseSession *other = closed_session(sessions, age);
        if (other->closed_at < session->opened_at)
            break;
        if (session_matches(other, UNKNOWN, false, (Slice){0}) &&
            other->opened_at > session->opened_at && other->nameless_at > 0)
            session->overlapped = other->overlapped = true;
    }
}

static void release_oldest(VerboseSessions *sessions)
{
    VerboseSession *session = sessions->closed[sessions->closed_first];
    sessions->closed_first = (sessions->closed_first + 1) % MOST_CLOSED;
    sessions->closed_count--;
    if (!session->discarded)
        sessions->receive(sessions->context, session);
    session_free(session);
}

static void enqueue(VerboseSessions *sessions, VerboseSession *session)
{
    session->closed_at = ++sessions->step;
    if (sessions->closed_count == MOST_CLOSED)
        release_oldest(sessions);
    sessions->closed[(sessions->closed_first + sessions->closed_count++) % MOST_CLOSED] = session;
    while (sessions->closed_count > 0 && !sessions->closed[sessions->closed_first]->verbose)
        release_oldest(sessions);
}

void verbose_sessions_close(VerboseSessions *sessions, VerboseSession *session)
{
    take_out(sessions, session);
    if (session->pid == UNKNOWN && !session->analyze)
        mark_overlaps(sessions, session);
    enqueue(sessions, session);
}

bool verbose_sessions_waiting(const VerboseSessions *sessions)
{
    return sessions->closed_count > 0;
}

bool verbose_sessions_empty(const VerboseSessions *sessions)
{
    return sessions->open_count + sessions->closed_count == 0;
}

void verbose_sessions_queue(VerboseSessions *sessions, ReportBuilder *builder)
{
    VerboseSession *session = xmalloc(sizeof *session);
    *session = (VerboseSession){.builder = *builder};
    *builder = (ReportBuilder){0};
    enqueue(sessions, session);
}

void verbose_sessions_queue_rewind(VerboseSessions *sessions)
{
    VerboseSession *session = xcalloc(1, sizeof *session);
    session->is_rewind = true;
    enqueue(sessions, session);
}

void verbose_sessions_release(VerboseSessions *sessions)
{
    while (sessions->closed_count > 0)
        release_oldest(sessions);
}

size_t verbose_sessions_unfinished(const VerboseSessions *sessions)
{
    return sessions->abandoned + sessions->open_count;
}
