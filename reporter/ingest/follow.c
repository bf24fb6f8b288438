#include "ingest/follow.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/bisect.h"
#include "base/file.h"
#include "base/once_only.h"
#include "base/timestamp.h"
#include "ingest/ingest_job.h"
#include "ingest/listing.h"
#include "ingest/server_file.h"
#include "pg/log_folder.h"

/* A file that has not changed for this long is taken as complete. */
#define FINISHED_AFTER_NS (60 * INT64_C(1000000000))
/* A file that cannot be taken up near its end is read less often, to keep to these rates. */
#define REREAD_BYTES_PER_S 10e6
#define REFETCH_BYTES_PER_S 1e6
#define RETRY_AFTER_S 10
#define RETRY_ON_SERVER_AFTER_S 300 /* each try puts an error in its log */
#define REMIND_AFTER_S 86400

/* A file as the last pass over it left it. */
typedef struct KnownFile {
    char *path;
    FileState state;
    bool unfinished; /* it must be read again once it has stopped changing */
    bool unread;     /* in part or whole */
    double not_before_s;
    ServerFile *on_server; /* while it is unfinished or unread */
    bool listed;
} KnownFile;

struct Follower {
    IngestOptions options; /* the job's: notices and failures go through `once` */
    IngestOptions given;
    OnceOnly once;
    IngestJob job;
    KnownFile *known; /* sorted by path */
    size_t known_count, known_capacity;
};

static void pass_on_failure(void *context, const Error *error)
{
    Follower *self = context;
    if (self->given.on_failure && once_only_is_news(&self->once, error->message))
        self->given.on_failure(self->given.context, error);
}

Follower *follower_new(const IngestOptions *options, IngestSummary *summary, Error *error)
{
    Follower *self = xmalloc(sizeof *self);
    *self = (Follower){.options = *options,
                       .given = *options,
                       .job = {.options = &self->options,
                               .summary = summary,
                               .skip_other_files = true,
                               .resumes = true,
                               .follows = true}};
    once_only_init(&self->once, options->notifier);
    /* Counts, times and the names of rotated files differ in their digits only. */
    self->once.ignores_digits = true;
    self->once.remind_after_s = REMIND_AFTER_S;
    self->options.notifier = &self->once.notifier;
    self->options.on_failure = pass_on_failure;
    self->options.context = self;
    if (ingest_job_open(&self->job, error))
        return self;
    once_only_free(&self->once);
    free(self);
    return NULL;
}

static void forget_unlisted(Follower *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->known_count; i++) {
        KnownFile file = self->known[i];
        if (file.listed) {
            file.listed = false;
            self->known[kept++] = file;
        } else {
            free(file.path);
            server_file_free(file.on_server);
        }
    }
    self->known_count = kept;
}

void follower_free(Follower *self)
{
    if (!self)
        return;
    forget_unlisted(self);
    free(self->known);
    once_only_free(&self->once);
    ingest_job_close(&self->job);
    free(self);
}

/* Adds it as unread if it is new. Valid until the next call. */
static KnownFile *known_file(Follower *self, const char *path)
{
    size_t at;
    BISECT(at, self->known_count, strcmp(self->known[at].path, path) < 0);
    if (at < self->known_count && strcmp(self->known[at].path, path) == 0)
        return &self->known[at];
    self->known =
        xgrow(self->known, &self->known_capacity, self->known_count + 1, sizeof *self->known);
    memmove(self->known + at + 1, self->known + at, (self->known_count++ - at) * sizeof(KnownFile));
    self->known[at] = (KnownFile){.path = xstrdup(path), .unread = true};
    return &self->known[at];
}

static bool is_recent(FileState state, int64_t now_ns)
{
    return state.modified_ns > now_ns - FINISHED_AFTER_NS;
}

static bool is_due(const KnownFile *known, FileState state, int64_t now_ns)
{
    if (state.inode != known->state.inode || state.size < known->state.size)
        return true;
    return (known->unread || !file_state_equals(known->state, state) ||
            (known->unfinished && !is_recent(state, now_ns))) &&
           timestamp_monotonic_s() >= known->not_before_s;
}

/* Leaves in the listing the files that must be read, in the order to read them in. */
static void keep_due(Follower *self, Listing *listing, int64_t now_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        ListedFile item = listing->items[i];
        KnownFile *known = item.is_regular ? known_file(self, item.path) : NULL;
        if (known)
            known->listed = true;
        if (known && is_due(known, item.state, now_ns) &&
            !ingest_job_is_results_file(&self->job, item.path))
            listing->items[kept++] = item;
        else
            free(item.path);
    }
    listing->count = kept;
    forget_unlisted(self);
    listing_sort_by_age(listing);
}

static void note_read(const Follower *self, KnownFile *known, const LogFile *file)
{
    known->state = file->state;
    known->unfinished = file->unfinished;
    known->unread = false;
    known->not_before_s =
        timestamp_monotonic_s() + (double)self->job.bytes_to_reread /
                                      (known->on_server ? REFETCH_BYTES_PER_S : REREAD_BYTES_PER_S);
}

static bool end_pass(Follower *self, size_t logs_before, Error *error)
{
    IngestJob *job = &self->job;
    ingest_job_review_clusters(job);
    bool stored = ingest_job_end_pass(job, error);
#ifdef __GLIBC__
    /* Each pass's large buffers land elsewhere in the heap, which would all stay resident. */
    malloc_trim(0);
#endif
    if (!stored) {
        /* Forget our list; the bookmarks say what was committed. */
        forget_unlisted(self);
        return false;
    }
    /* Store the settings only once, or they would override later reloads in the log. */
    if (job->summary->logs > logs_before && !self->options.cluster_prefix)
        self->options.settings = NULL;
    return true;
}

bool follower_check_paths(const char *const *paths, size_t path_count, Error *error)
{
    for (size_t i = 0; i < path_count; i++) {
        struct stat status = {0};
        if (strcmp(paths[i], "-") != 0 &&
            (stat(paths[i], &status) != 0 || access(paths[i], R_OK) != 0)) {
            file_error(error, "open", paths[i]);
            return false;
        }
        if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
            error_set_usage(error, "--follow takes files and folders, and \"%s\" is neither",
                            paths[i]);
            error_hint(error, "Leave --follow out: a pipe is read for as long as it stays open.");
            return false;
        }
    }
    return true;
}

/* A file may be missing for a moment while logs are rotated. */
static void fail_unless_missing(Follower *self, const char *action, const char *path)
{
    if (errno != ENOENT)
        ingest_job_fail_on_path(&self->job, action, path);
}

static void list_folder(Follower *self, Listing *listing, const char *path)
{
    size_t first = listing->count;
    if (!listing_add_folder(listing, path, NULL))
        fail_unless_missing(self, "list", path);
    for (size_t i = first, end = listing->count; i < end; i++)
        if (listing->items[i].is_folder)
            list_folder(self, listing, listing->items[i].path);
}

/* The last lines before a rotation are only in the rotated file. */
static void list_rotations(Follower *self, Listing *listing, const char *path)
{
    struct stat status;
    char *target =
        lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    const char *log = target ? target : path, *slash = strrchr(log, '/');
    char *folder = slash ? xstrndup(log, (size_t)(slash + 1 - log)) : xstrdup(".");
    if (!listing_add_folder(listing, folder, slash ? slash + 1 : log)) {
        fail_unless_missing(self, "seek rotated logs in", folder);
        if (stat(log, &status) == 0 && S_ISREG(status.st_mode))
            listing_add(listing, xstrdup(log), file_state_of(&status));
    }
    free(folder);
    free(target);
}

static void read_local_file(Follower *self, const ListedFile *item)
{
    KnownFile *known = known_file(self, item->path);
    int fd = open(item->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail_unless_missing(self, "open", item->path);
        known->state = item->state;
        known->unread = true;
        known->not_before_s = timestamp_monotonic_s() + RETRY_AFTER_S;
    } else if (S_ISREG(status.st_mode)) {
        LogFile file = {.name = item->path, .state = file_state_of(&status)};
        file.unfinished = is_recent(file.state, timestamp_now_us() * 1000);
        ingest_job_read_local_file(&self->job, &file, fd);
        note_read(self, known, &file);
    }
    if (fd >= 0)
        close(fd);
}

bool follower_read_paths(Follower *self, const char *const *paths, size_t path_count, Error *error)
{
    Listing listing = {0};
    for (size_t i = 0; i < path_count; i++) {
        struct stat status;
        if (stat(paths[i], &status) == 0 && S_ISDIR(status.st_mode))
            list_folder(self, &listing, paths[i]);
        else
            list_rotations(self, &listing, paths[i]);
    }
    keep_due(self, &listing, timestamp_now_us() * 1000);
    bool ok = true;
    if (listing.count > 0) {
        size_t logs_before = self->job.summary->logs;
        ingest_job_begin_pass(&self->job);
        for (size_t i = 0; i < listing.count && ingest_job_may_proceed(&self->job); i++)
            read_local_file(self, &listing.items[i]);
        ok = end_pass(self, logs_before, error);
    }
    listing_free(&listing);
    return ok;
}

typedef struct ServerPass {
    Connection *connection;
    LogFolder folder;
    double deadline_s;
} ServerPass;

static ServerLogOutcome read_server_file(Follower *self, const ServerPass *pass,
                                         const ListedFile *item, Error *error)
{
    KnownFile *known = known_file(self, item->path);
    if (!known->on_server)
        known->on_server = server_file_new(pass->folder.files[item->position].literal);
    LogFile file = {.name = item->path,
                    .path = item->path,
                    .state = item->state,
                    .unfinished = is_recent(item->state, pass->folder.now_us * 1000)};
    ServerLogOutcome outcome = server_file_ingest(known->on_server, &self->job, &file,
                                                  pass->connection, pass->deadline_s, error);
    note_read(self, known, &file);
    known->unread = outcome != SERVER_LOG_READ;
    /* One file that the server cannot open must not keep the later ones from being read. */
    if (outcome == SERVER_LOG_FAILED && connection_is_usable(pass->connection) &&
        ingest_job_may_proceed(&self->job)) {
        ingest_job_fail(&self->job, error);
        *error = (Error){0};
        known->not_before_s = timestamp_monotonic_s() + RETRY_ON_SERVER_AFTER_S;
        outcome = SERVER_LOG_READ;
    }
    if (!file.unfinished) {
        server_file_free(known->on_server);
        known->on_server = NULL;
    }
    return outcome;
}

static ServerLogOutcome read_server_files(Follower *self, const ServerPass *pass,
                                          const Listing *due, Error *error)
{
    size_t logs_before = self->job.summary->logs;
    ServerLogOutcome outcome = SERVER_LOG_READ;
    ingest_job_begin_pass(&self->job);
    for (size_t i = 0;
         i < due->count && outcome == SERVER_LOG_READ && ingest_job_may_proceed(&self->job); i++)
        outcome = self->job.files_read > 0 && timestamp_monotonic_s() > pass->deadline_s
                      ? SERVER_LOG_BEHIND
                      : read_server_file(self, pass, &due->items[i], error);
    return end_pass(self, logs_before, error) ? outcome : SERVER_LOG_NOT_STORED;
}

ServerLogOutcome follower_read_server(Follower *self, Connection *connection, const char *location,
                                      double limit_s, Error *error)
{
    ServerPass pass = {connection, .deadline_s = timestamp_monotonic_s() + limit_s};
    LogAccess access = log_folder_list(connection, &pass.folder, error);
    if (access != LOG_ACCESS_GRANTED)
        return access == LOG_ACCESS_DENIED ? SERVER_LOG_UNAVAILABLE : SERVER_LOG_FAILED;
    Listing listing = {0};
    for (size_t i = 0; i < pass.folder.count; i++) {
        const LogFolderFile *file = &pass.folder.files[i];
        listing_add(&listing, xasprintf("%s:%s", location, file->path),
                    (FileState){0, file->size, file->modified_us * 1000});
    }
    keep_due(self, &listing, pass.folder.now_us * 1000);
    ServerLogOutcome outcome =
        listing.count > 0 ? read_server_files(self, &pass, &listing, error) : SERVER_LOG_READ;
    listing_free(&listing);
    log_folder_free(&pass.folder);
    return outcome;
}
