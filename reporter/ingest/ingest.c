/* Opens each path, walks folders, and hands every file to unpack(). */
#include "ingest/ingest_run.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "ingest/cluster_name.h"
#include "parse/encoding.h"

#define STANDARD_INPUT "standard input"

void ingest_run_fail(IngestRun *run, const Error *error)
{
    run->summary->failures++;
    if (run->options->on_failure)
        run->options->on_failure(run->options->context, error);
}

char *ingest_run_server_of(const IngestRun *run, const char *name)
{
    const IngestOptions *options = run->options;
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

static void fail_on_path(IngestRun *run, const char *action, const char *path)
{
    Error error;
    file_error(&error, action, path);
    ingest_run_fail(run, &error);
}

static void take_fault(void *context, const StreamInfo *info, const Error *cause)
{
    Error error = *cause;
    error_context(&error, "\"%s\"", info->name);
    ingest_run_fail(context, &error);
}

static void read_source(IngestRun *run, Source *source, const char *name, int64_t modified_us)
{
    run->path = name;
    unpack(source, (StreamInfo){.name = name, .packing = "", .modified_us = modified_us},
           &(UnpackVisitor){ingest_run_read_stream, take_fault, ingest_run_idle, run});
}

static void read_descriptor(IngestRun *run, int fd, const char *name, const struct stat *status)
{
    bool regular = S_ISREG(status->st_mode);
    run->path = name;
    run->real_path = regular && fd != STDIN_FILENO ? realpath(name, NULL) : NULL;
    run->size = regular ? (uint64_t)status->st_size : 0;
    Bookmark bookmark;
    char *server = ingest_run_server_of(run, name);
    uint64_t reading_hash = XXH3_64bits_withSeed(server, strlen(server), run->reading_hash);
    free(server);
    bool bookmarked =
        run->resumes && run->real_path &&
        bookmark_open(&bookmark, &run->stored_bookmarks, reading_hash, fd, run->real_path, status);
    run->bookmark = bookmarked ? &bookmark : NULL;

    Fault *fault = xcalloc(1, sizeof *fault);
    bool unchanged = bookmarked && bookmark.outcome.valid;
    atomic_store(&run->consumed, unchanged ? run->size : 0);
    if (unchanged)
        ingest_run_repeat_outcome(run, name);
    else
        read_source(run, source_of_descriptor(fd, &run->consumed, fault), name,
                    regular ? status->st_mtime * US_PER_SECOND : timestamp_now_us());
    uint64_t consumed = atomic_load(&run->consumed);
    run->summary->bytes += consumed;
    if (bookmarked && (bookmark.checkpoint.valid || bookmark.outcome.valid) &&
        !atomic_load(&fault->raised) && bookmark_seal(&bookmark, fd, consumed))
        fact_queue_save_bookmark(run->queue, bookmark.key,
                                 (Slice){(const char *)&bookmark, sizeof bookmark});
    run->bookmark = NULL;
    free(fault);
    free(run->real_path);
}

static void read_path(IngestRun *run, const char *path);

typedef struct FolderItem {
    char *path;
    time_t modified;
} FolderItem;

/* By modification time, oldest first: the names of rotated logs do not sort reliably. */
static int compare_items(const void *left, const void *right)
{
    const FolderItem *a = left, *b = right;
    return a->modified != b->modified ? (a->modified > b->modified) - (a->modified < b->modified)
                                      : strcmp(a->path, b->path);
}

/* Only real folders and regular files: a FIFO would block, and a link to a folder could loop. */
static bool is_readable_kind(const char *path, struct stat *status)
{
    if (lstat(path, status) == 0 && S_ISDIR(status->st_mode))
        return true;
    return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

/* The results file must not be read: closing any descriptor of it drops SQLite's POSIX locks. */
static bool is_results_file(const IngestRun *run, const char *path)
{
    const IngestOptions *options = run->options;
    struct stat file, results;
    return stat(options->store ? store_path(options->store) : options->results_path, &results) ==
               0 &&
           stat(path, &file) == 0 && file.st_dev == results.st_dev && file.st_ino == results.st_ino;
}

static size_t list_folder(IngestRun *run, DIR *folder, const char *path, FolderItem **items)
{
    size_t count = 0, capacity = 0;
    const char *slash = slice_ends_with(slice_of(path), SLICE("/")) ? "" : "/";
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        char *inner = xasprintf("%s%s%s", path, slash, entry->d_name);
        struct stat status;
        if (is_readable_kind(inner, &status)) {
            *items = xgrow(*items, &capacity, count + 1, sizeof **items);
            (*items)[count++] = (FolderItem){inner, status.st_mtime};
        } else {
            run->summary->skipped_files++;
            notify(run->options->notifier, NOTICE_INFO, "Skipped \"%s\": not a file.", inner);
            free(inner);
        }
    }
    return count;
}

static void read_folder(IngestRun *run, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder) {
        fail_on_path(run, "list", path);
        return;
    }
    FolderItem *items = NULL;
    size_t count = list_folder(run, folder, path, &items);
    closedir(folder);
    if (count > 0)
        qsort(items, count, sizeof *items, compare_items);
    bool was_skipping = run->skip_other_files;
    run->skip_other_files = true;
    for (size_t i = 0; i < count; i++) {
        /* Rotation may have removed it since. */
        if (ingest_run_may_proceed(run) && access(items[i].path, F_OK) == 0 &&
            !is_results_file(run, items[i].path))
            read_path(run, items[i].path);
        free(items[i].path);
    }
    run->skip_other_files = was_skipping;
    free(items);
}

static void read_path(IngestRun *run, const char *path)
{
    bool piped = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer, perhaps past a signal. */
    int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        fail_on_path(run, "open", path);
    else if (S_ISDIR(status.st_mode) && !piped)
        read_folder(run, path);
    else
        read_descriptor(run, fd, piped ? STANDARD_INPUT : path, &status);
    if (fd >= 0 && !piped)
        close(fd);
}

/* How many inputs have been accounted for. A path that adds none held no log. */
static size_t outcomes(const IngestSummary *summary)
{
    return summary->logs + summary->empty_files + summary->failures;
}

static void read_operand(IngestRun *run, const char *path)
{
    size_t before = outcomes(run->summary);
    read_path(run, path);
    if (outcomes(run->summary) > before || run->skip_other_files || !ingest_run_may_proceed(run))
        return;
    Error error;
    error_set(&error, "\"%s\" holds no PostgreSQL log", path);
    error_hint(&error, "The server's log_directory setting names the folder; on Debian it is "
                       "/var/log/postgresql.");
    ingest_run_fail(run, &error);
}

void ingest_add_usual_locales(StringList *folders)
{
    const char *chosen = getenv("AVREPORT_LOCALE_PATH");
    Slice rest = slice_of(chosen ? chosen
                                 : "/usr/share/locale:/usr/local/share/locale:"
                                   "/usr/pgsql-*/share/locale:/usr/local/pgsql/share/locale");
    for (Slice folder; slice_split(&rest, ':', &folder);)
        if (folder.length > 0)
            string_list_adopt(folders, xstrndup(folder.data, folder.length));
}

static bool begin_run(IngestRun *run, Error *error)
{
    const IngestOptions *options = run->options;
    *run->summary = (IngestSummary){.first_us = UNKNOWN, .last_us = UNKNOWN};
    if (options->encoding && !encoding_named(options->encoding, &run->encoding, error)) {
        error->usage = true;
        return false;
    }
    if (!timezone_open(options->timezone, &run->zones, error))
        return false;
    run->lexicon = lexicon_new();
    for (size_t i = 0; i < options->locale_folders.count; i++)
        lexicon_load_folder(run->lexicon, options->locale_folders.items[i]);
    run->queue = fact_queue_start(options);
    if (run->resumes) {
        run->reading_hash = bookmark_reading_hash(options->timezone, run->encoding, run->lexicon);
        fact_queue_load_bookmarks(run->queue, &run->stored_bookmarks);
    }
    return true;
}

static bool finish_run(IngestRun *run, Error *error)
{
    const IngestOptions *options = run->options;
    if (run->next_progress_s > 0)
        notify(options->notifier, NOTICE_PROGRESS, "Working out costs and shares");
    bool ok = fact_queue_finish(run->queue, &run->summary->stored, error);
    notify(options->notifier, NOTICE_PROGRESS, "%s", "");
    run->summary->stored.known_reports += run->reports_not_reread;
    stored_bookmarks_free(&run->stored_bookmarks);
    string_list_free(&run->warnings_given);
    lexicon_free(run->lexicon);
    timezone_close(run->zones);
    return ok;
}

static bool run_ingest(IngestRun *run, const char *const *paths, size_t path_count, Error *error)
{
    if (!begin_run(run, error))
        return false;
    for (size_t i = 0; i < path_count && ingest_run_may_proceed(run); i++)
        read_operand(run, paths[i]);
    ingest_run_review_clusters(run);
    return finish_run(run, error);
}

bool ingest_source(const IngestOptions *options, Source *source, const char *name,
                   IngestSummary *summary, Error *error)
{
    IngestRun run = {.options = options, .summary = summary};
    if (!begin_run(&run, error)) {
        source->close(source);
        return false;
    }
    read_source(&run, source, name, timestamp_now_us());
    return finish_run(&run, error);
}

bool ingest_paths(const IngestOptions *options, const char *const *paths, size_t path_count,
                  IngestSummary *summary, Error *error)
{
    return run_ingest(&(IngestRun){.options = options, .summary = summary, .resumes = true}, paths,
                      path_count, error);
}

static void keep_failure(void *context, const Error *error)
{
    *(Error *)context = *error;
}

bool ingest_file(Store *store, const char *server, const char *path, size_t *report_count,
                 Error *error)
{
    IngestOptions options = {
        .store = store, .server = server, .on_failure = keep_failure, .context = error};
    ingest_add_usual_locales(&options.locale_folders);
    IngestSummary summary;
    IngestRun run = {.options = &options, .summary = &summary, .skip_other_files = true};
    bool ok = run_ingest(&run, &path, 1, error) && interrupt_check(error) && summary.failures == 0;
    if (report_count)
        *report_count = summary.stored.new_reports + summary.stored.known_reports;
    ingest_summary_free(&summary);
    string_list_free(&options.locale_folders);
    return ok;
}
