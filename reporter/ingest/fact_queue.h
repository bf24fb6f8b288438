/* Carries facts to a thread that stores them, so that reading goes on meanwhile. */
#pragma once

#include "ingest/ingest.h"
#include "store/bookmarks.h"

typedef struct FactQueue FactQueue;

/* Starts the thread. The options are borrowed; nobody else may use their store until the finish. */
NEVER_NULL FactQueue *fact_queue_start(const IngestOptions *options);

/* Before anything is queued: adds the server's bookmarks, if there is a results file to be read. */
void fact_queue_load_bookmarks(FactQueue *queue, StoredBookmarks *list);

/* The sources that begin from now on belong to this server. Call it before the first. */
void fact_queue_use_server(FactQueue *queue, const char *server);

/*
 * These call the fact_writer functions of the same names in the thread. They copy their arguments,
 * and do nothing once storing has failed.
 */
void fact_queue_begin_source(FactQueue *queue, const char *path, bool is_file);
void fact_queue_end_source(FactQueue *queue, const char *format);
void fact_queue_save_bookmark(FactQueue *queue, uint64_t key, Slice bytes);
void fact_queue_begin_preview(FactQueue *queue);
void fact_queue_end_preview(FactQueue *queue); /* also has the rows committed soon */
void fact_queue_rewind(FactQueue *queue, LogFactKind fact_kind);
void fact_queue_add_report(FactQueue *queue, const Report *report);
void fact_queue_add_event(FactQueue *queue, const Event *event);

/* Passes a partly filled batch to the thread, instead of waiting for it to fill. */
void fact_queue_submit(FactQueue *queue);

bool fact_queue_failed(const FactQueue *queue);

/* Stores the rest, refreshes the store and frees the queue. */
bool fact_queue_finish(FactQueue *queue, FactCounts *counts, Error *error);
