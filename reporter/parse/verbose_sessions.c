#include "parse/verbose_sessions.h"

enum {
    MOST_OPEN = 1024,   /* beyond these, the oldest has long since failed */
    MOST_CLOSED = 2048, /* how far an amendment may lag behind its job */
    MOST_SEARCHED = 64, /* the same, without pids */
};

struct Jobs {
    JobReceiver *receive;
    void *context;
    Job *open[MOST_OPEN]; /* oldest first */
    size_t open_count;
    Job *closed[MOST_CLOSED]; /* a ring */
    size_t closed_first, closed_count;
    size_t abandoned;
    uint64_t clock;
};

Jobs *jobs_new(JobReceiver *receive, void *context)
{
    Jobs *jobs = xcalloc(1, sizeof *jobs);
    jobs->receive = receive;
    jobs->context = context;
    return jobs;
}

static void job_free(Job *job)
{
    draft_free(&job->draft);
    free(job);
}

/* The newest is 0. */
static Job *closed_job(const Jobs *jobs, size_t age)
{
    return jobs->closed[(jobs->closed_first + jobs->closed_count - 1 - age) % MOST_CLOSED];
}

void jobs_free(Jobs *jobs)
{
    if (!jobs)
        return;
    for (size_t i = 0; i < jobs->open_count; i++)
        job_free(jobs->open[i]);
    for (size_t age = 0; age < jobs->closed_count; age++)
        job_free(closed_job(jobs, age));
    free(jobs);
}

bool names_agree(Slice a, Slice b)
{
    Slice longer = a.length > b.length ? a : b, shorter = a.length > b.length ? b : a;
    return slice_ends_with(longer, shorter) &&
           (a.length == b.length || longer.data[longer.length - shorter.length - 1] == '.');
}

static bool job_is(const Job *job, int64_t pid, bool analyze, Slice name)
{
    return job->verbose && job->pid == pid && job->analyze == analyze &&
           (!name.data || names_agree(buffer_slice(&job->draft.relation), name));
}

static void take_out(Jobs *jobs, const Job *job)
{
    size_t at = 0;
    while (jobs->open[at] != job)
        at++;
    memmove(&jobs->open[at], &jobs->open[at + 1], (--jobs->open_count - at) * sizeof(Job *));
}

void jobs_abandon(Jobs *jobs, Job *job)
{
    take_out(jobs, job);
    job_free(job);
}

/* Without pids: two vacuums of one table cannot run at once. */
static bool is_superseded(const Job *job, int64_t pid, Slice name)
{
    return job->pid == pid &&
           (pid != UNKNOWN || slice_equals(buffer_slice(&job->draft.relation), name));
}

Job *jobs_open(Jobs *jobs, int64_t pid, bool analyze, Slice name)
{
    for (size_t i = jobs->open_count; i-- > 0;)
        if (is_superseded(jobs->open[i], pid, name) || (i == 0 && jobs->open_count == MOST_OPEN)) {
            jobs_abandon(jobs, jobs->open[i]);
            jobs->abandoned++;
        }
    Job *job = xmalloc(sizeof *job);
    *job = (Job){.pid = pid, .verbose = true, .analyze = analyze, .opened_at = ++jobs->clock};
    draft_reset(&job->draft);
    buffer_append(&job->draft.relation, name);
    jobs->open[jobs->open_count++] = job;
    return job;
}

Job *jobs_find_open(Jobs *jobs, int64_t pid, bool analyze, Slice name)
{
    for (size_t i = jobs->open_count; i-- > 0;)
        if (job_is(jobs->open[i], pid, analyze, name))
            return jobs->open[i];
    return NULL;
}

Job *jobs_find_closed(Jobs *jobs, int64_t pid, bool analyze, Slice name)
{
    for (size_t age = 0; age < jobs->closed_count; age++) {
        Job *job = closed_job(jobs, age);
        if (job_is(job, pid, analyze, name))
            return job;
        if (job->verbose && job->pid == pid && (pid != UNKNOWN || age >= MOST_SEARCHED))
            break;
    }
    return NULL;
}

Job *jobs_claim_nameless(Jobs *jobs, int64_t pid)
{
    Job *newest = NULL;
    jobs->clock++;
    for (size_t i = 0; i < jobs->open_count; i++)
        if (job_is(jobs->open[i], pid, false, (Slice){0})) {
            newest = jobs->open[i];
            newest->nameless_at = jobs->clock;
        }
    return newest;
}

/* A job that failed stays open, so only a job's end proves that it ran beside the later ones. */
static void mark_overlaps(Jobs *jobs, Job *job)
{
    for (size_t i = 0; i < jobs->open_count; i++) {
        Job *other = jobs->open[i];
        if (job_is(other, UNKNOWN, false, (Slice){0}) && other->opened_at > job->opened_at &&
            other->nameless_at > 0)
            job->overlapped = other->overlapped = true;
    }
    for (size_t age = 0; age < jobs->closed_count; age++) {
        Job *other = closed_job(jobs, age);
        if (other->closed_at < job->opened_at)
            break;
        if (job_is(other, UNKNOWN, false, (Slice){0}) && other->opened_at > job->opened_at &&
            other->nameless_at > 0)
            job->overlapped = other->overlapped = true;
    }
}

static void release_oldest(Jobs *jobs)
{
    Job *job = jobs->closed[jobs->closed_first];
    jobs->closed_first = (jobs->closed_first + 1) % MOST_CLOSED;
    jobs->closed_count--;
    if (!job->discarded)
        jobs->receive(jobs->context, job);
    job_free(job);
}

static void enqueue(Jobs *jobs, Job *job)
{
    job->closed_at = ++jobs->clock;
    if (jobs->closed_count == MOST_CLOSED)
        release_oldest(jobs);
    jobs->closed[(jobs->closed_first + jobs->closed_count++) % MOST_CLOSED] = job;
    while (jobs->closed_count > 0 && !jobs->closed[jobs->closed_first]->verbose)
        release_oldest(jobs);
}

void jobs_close(Jobs *jobs, Job *job)
{
    take_out(jobs, job);
    if (job->pid == UNKNOWN && !job->analyze)
        mark_overlaps(jobs, job);
    enqueue(jobs, job);
}

bool jobs_waiting(const Jobs *jobs)
{
    return jobs->closed_count > 0;
}

void jobs_queue(Jobs *jobs, Draft *draft)
{
    Job *job = xmalloc(sizeof *job);
    *job = (Job){.draft = *draft};
    *draft = (Draft){0};
    enqueue(jobs, job);
}

void jobs_queue_rewind(Jobs *jobs)
{
    Job *job = xcalloc(1, sizeof *job);
    job->rewinds = true;
    enqueue(jobs, job);
}

void jobs_release(Jobs *jobs)
{
    while (jobs->closed_count > 0)
        release_oldest(jobs);
}

size_t jobs_unfinished(const Jobs *jobs)
{
    return jobs->abandoned + jobs->open_count;
}
