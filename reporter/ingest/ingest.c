/* Opens each path, walks folders, and hands every file to unpack(). */
#include "ingest/ingest_job.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "ingest/cluster_name.h"
#include "ingest/listing.h"
#include "parse/encoding.h"

#define STANDARD_INPUT "standard input"

void ingest_job_fail(IngestJob *job, const Error *error)
{
    job->summary->failures++;
    if (job->options->on_failure)
        job->options->on_failure(job->options->context, error);
}

char *ingest_job_server_of(const IngestJob *job, const char *name)
{
    const IngestOptions *options = job->options;
    char *cluster = options->cluster_prefix ? cluster_name_of_log(name) : NULL;
    char *server =
        cluster ? xasprintf("%s%s", options->cluster_prefix, cluster) : xstrdup(options->server);
    free(cluster);
    return server;
}

void ingest_summary_free(IngestSummary *summary)
{
    string_list_free(&summary->formats);
    string_list_free(&summary->clusters);
}

void ingest_job_fail_on_path(IngestJob *job, const char *action, const char *path)
{
    Error error;
    file_error(&error, action, path);
    ingest_job_fail(job, &error);
}

static void take_fault(void *context, const StreamInfo *info, const Error *cause)
{
    const IngestJob *job = context;
    /* A rotated log that is being compressed. If the fault stays, a later pass tells of it. */
    if (job->file && job->file->unfinished)
        return;
    Error error = *cause;
    error_context(&error, "\"%s\"", info->name);
    ingest_job_fail(context, &error);
}

static void read_source(IngestJob *job, Source *source, const char *name, int64_t modified_us)
{
    job->path = name;
    unpack(source, (StreamInfo){.name = name, .packing = "", .modified_us = modified_us},
           &(UnpackVisitor){ingest_job_read_stream, take_fault, ingest_job_idle, job});
}

static void read_stream(IngestJob *job, int fd, const char *name, const struct stat *status)
{
    bool regular = S_ISREG(status->st_mode);
    Fault *fault = xcalloc(1, sizeof *fault);
    job->size = regular ? (uint64_t)status->st_size : 0;
    atomic_store(&job->consumed, 0);
    read_source(job, source_of_descriptor(fd, &job->consumed, fault), name,
                regular ? status->st_mtime * US_PER_SECOND : timestamp_now_us());
    job->summary->bytes += atomic_load(&job->consumed);
    free(fault);
}

static uint64_t parsing_hash_of(const IngestJob *job, const char *name)
{
    char *server = ingest_job_server_of(job, name);
    uint64_t hash = XXH3_64bits_withSeed(server, strlen(server), job->parsing_hash);
    free(server);
    return hash;
}

void ingest_job_read_file(IngestJob *job, const LogFile *file, Source *source)
{
    const Fault *fault = source->fault;
    const StoredBookmarks *stored = &job->stored_bookmarks;
    uint64_t parsing_hash = parsing_hash_of(job, file->name);
    size_t logs_before = job->summary->logs;
    Bookmark bookmark;
    bool as_listed = job->follows && bookmark_find_unchanged(&bookmark, stored, parsing_hash, file);
    bool bookmarked =
        as_listed || (job->resumes && bookmark_open(&bookmark, stored, parsing_hash, file));
    bool unchanged = bookmarked && bookmark.outcome.valid;
    job->path = file->name;
    job->file = file;
    job->size = file->state.size;
    job->bookmark = bookmarked ? &bookmark : NULL;
    atomic_store(&job->consumed, unchanged ? job->size : 0);
    if (unchanged) {
        source->close(source);
        ingest_job_repeat_outcome(job, file->name);
    } else {
        job->files_read++;
        read_source(job, source, file->name, file->state.modified_ns / 1000000000 * US_PER_SECOND);
    }
    uint64_t consumed = atomic_load(&job->consumed);
    uint64_t checkpoint = bookmarked ? bookmark.checkpoint.consumed : 0;
    job->summary->bytes += consumed;
    job->bytes_to_reread = consumed > checkpoint ? consumed - checkpoint : 0;
    if (bookmarked && !as_listed && (bookmark.checkpoint.valid || bookmark.outcome.valid) &&
        job->summary->logs > logs_before && !atomic_load(&fault->raised) &&
        bookmark_seal(&bookmark, file, consumed))
        fact_queue_save_bookmark(job->queue, bookmark.key,
                                 (Slice){(const char *)&bookmark, sizeof bookmark});
    job->bookmark = NULL;
    job->file = NULL;
}

static size_t read_descriptor_at(void *fd, char *to, size_t length, uint64_t offset)
{
    ssize_t count = pread(*(int *)fd, to, length, (off_t)offset);
    return count < 0 ? 0 : (size_t)count;
}

void ingest_job_read_local_file(IngestJob *job, const LogFile *file, int fd)
{
    char *real_path = realpath(file->name, NULL);
    LogFile opened = *file;
    opened.path = real_path ? real_path : file->name;
    opened.read_at = read_descriptor_at;
    opened.context = &fd;
    Fault *fault = xcalloc(1, sizeof *fault);
    ingest_job_read_file(job, &opened, source_of_descriptor(fd, &job->consumed, fault));
    free(fault);
    free(real_path);
}

static void read_path(IngestJob *job, const char *path);

bool ingest_job_is_results_file(const IngestJob *job, const char *path)
{
    const IngestOptions *options = job->options;
    return store_owns_file(options->store ? store_path(options->store) : options->results_path,
                           path);
}

static void read_folder(IngestJob *job, const char *path)
{
    Listing listing = {0};
    if (!listing_add_folder(&listing, path, NULL))
        ingest_job_fail_on_path(job, "list", path);
    listing_sort_by_age(&listing);
    bool was_skipping = job->skip_other_files;
    job->skip_other_files = true;
    for (size_t i = 0; i < listing.count && ingest_job_may_proceed(job); i++) {
        const ListedFile *item = &listing.items[i];
        /* A FIFO would block. */
        if (!item->is_regular && !item->is_folder) {
            job->summary->skipped_files++;
            notify(job->options->notifier, NOTICE_INFO, "Skipped \"%s\": not a file.", item->path);
        } else if (access(item->path, F_OK) == 0 && !ingest_job_is_results_file(job, item->path)) {
            read_path(job, item->path);
        }
    }
    job->skip_other_files = was_skipping;
    listing_free(&listing);
}

static void read_path(IngestJob *job, const char *path)
{
    bool piped = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer, perhaps past a signal. */
    int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        ingest_job_fail_on_path(job, "open", path);
    else if (S_ISDIR(status.st_mode) && !piped)
        read_folder(job, path);
    else if (S_ISREG(status.st_mode) && !piped && status.st_nlink > 0)
        ingest_job_read_local_file(job, &(LogFile){.name = path, .state = file_state_of(&status)},
                                   fd);
    else
        read_stream(job, fd, piped ? STANDARD_INPUT : path, &status);
    if (fd >= 0 && !piped)
        close(fd);
}

/* How many inputs have been accounted for. A path that adds none held no log. */
static size_t outcomes(const IngestSummary *summary)
{
    return summary->logs + summary->empty_files + summary->failures;
}

static void read_operand(IngestJob *job, const char *path)
{
    size_t before = outcomes(job->summary);
    /* Closing a descriptor of ours on it would drop SQLite's locks. */
    if (!ingest_job_is_results_file(job, path))
        read_path(job, path);
    if (outcomes(job->summary) > before || job->skip_other_files || !ingest_job_may_proceed(job))
        return;
    Error error;
    error_set(&error, "\"%s\" holds no PostgreSQL log", path);
    error_hint(&error, "The server's log_directory setting names the folder; on Debian it is "
                       "/var/log/postgresql.");
    ingest_job_fail(job, &error);
}

/* A zone that is no name is left aside: in the server's POSIX style, +08 lies to the west. */
void ingest_options_take_defaults(IngestOptions *options, const SettingList *settings)
{
    const char *zone = settings->log_timezone, *for_iconv;
    Error unusable;
    if (!options->timezone && zone && ascii_is_letter(*zone) &&
        timezone_check_zone(zone, &unusable))
        options->timezone = zone;
    if (!options->encoding && settings->encoding &&
        encoding_named(settings->encoding, &for_iconv, &unusable)) {
        options->encoding = settings->encoding;
        options->mixed_encodings = true;
    }
}

bool ingest_job_open(IngestJob *job, Error *error)
{
    const IngestOptions *options = job->options;
    if (options->encoding && !encoding_named(options->encoding, &job->encoding, error)) {
        error->usage = true;
        return false;
    }
    if (!timezone_check_zone(options->timezone, error))
        return false;
    job->lexicon = lexicon_new();
    for (size_t i = 0; i < options->locale_folders.count; i++)
        lexicon_load_folder(job->lexicon, options->locale_folders.items[i]);
    lexicon_load_usual_folders(job->lexicon);
    if (job->resumes)
        job->parsing_hash = bookmark_parsing_hash(options->timezone, job->encoding, job->lexicon);
    return true;
}

void ingest_job_close(IngestJob *job)
{
    string_list_free(&job->warnings_given);
    lexicon_free(job->lexicon);
}

void ingest_job_begin_pass(IngestJob *job)
{
    job->reports_not_reread = job->files_read = 0;
    job->next_progress_s = 0;
    /* Only for the pass: between passes, `watch` prints times in another zone. */
    job->zones = timezone_open(job->options->timezone);
    job->queue = fact_queue_start(job->options);
    if (job->resumes)
        fact_queue_load_bookmarks(job->queue, &job->stored_bookmarks);
}

bool ingest_job_end_pass(IngestJob *job, Error *error)
{
    const IngestOptions *options = job->options;
    if (job->next_progress_s > 0 && !job->follows)
        notify(options->notifier, NOTICE_PROGRESS, "Working out costs and shares");
    FactCounts counts;
    bool ok = fact_queue_finish(job->queue, &counts, error);
    timezone_close(job->zones);
    notify(options->notifier, NOTICE_PROGRESS, "%s", "");
    counts.known_reports += job->reports_not_reread;
    fact_counts_add(&job->summary->stored, counts);
    stored_bookmarks_free(&job->stored_bookmarks);
    return ok;
}

static bool begin_job(IngestJob *job, Error *error)
{
    *job->summary = INGEST_SUMMARY_EMPTY;
    if (!ingest_job_open(job, error))
        return false;
    ingest_job_begin_pass(job);
    return true;
}

static bool finish_job(IngestJob *job, Error *error)
{
    bool ok = ingest_job_end_pass(job, error);
    ingest_job_close(job);
    return ok;
}

static bool read_operands(IngestJob *job, const char *const *paths, size_t path_count, Error *error)
{
    if (!begin_job(job, error))
        return false;
    for (size_t i = 0; i < path_count && ingest_job_may_proceed(job); i++)
        read_operand(job, paths[i]);
    ingest_job_review_clusters(job);
    return finish_job(job, error);
}

bool ingest_source(const IngestOptions *options, Source *source, const char *name,
                   IngestSummary *summary, Error *error)
{
    IngestJob job = {.options = options, .summary = summary};
    if (!begin_job(&job, error)) {
        source->close(source);
        return false;
    }
    read_source(&job, source, name, timestamp_now_us());
    return finish_job(&job, error);
}

bool ingest_paths(const IngestOptions *options, const char *const *paths, size_t path_count,
                  IngestSummary *summary, Error *error)
{
    return read_operands(&(IngestJob){.options = options, .summary = summary, .resumes = true},
                         paths, path_count, error);
}

static void keep_failure(void *context, const Error *error)
{
    *(Error *)context = *error;
}

bool ingest_file(Store *store, const char *server, const char *path, Error *error)
{
    IngestOptions options = {
        .store = store, .server = server, .on_failure = keep_failure, .context = error};
    IngestSummary summary;
    IngestJob job = {.options = &options, .summary = &summary, .skip_other_files = true};
    bool ok =
        read_operands(&job, &path, 1, error) && interrupt_check(error) && summary.failures == 0;

    ingest_summary_free(&summary);
    return ok;
}
