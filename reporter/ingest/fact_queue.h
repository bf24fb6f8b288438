/* Carries facts to a thread that stores them, so that reading goes on meanwhile. */
#pragma once

#include "ingest/ingest.h"

typedef struct FactQueue FactQueue;

/* The options are borrowed. Their store is the thread's alone until the queue is finished. */
NEVER_NULL FactQueue *fact_queue_start(const IngestOptions *options);

/* All of these copy what they are given, and drop it once storing has failed. */
void fact_queue_begin_source(FactQueue *queue, const char *path, bool is_file);
void fact_queue_end_source(FactQueue *queue, const char *format);
void fact_queue_rewind(FactQueue *queue, Rewound rewound);
void fact_queue_add_report(FactQueue *queue, const Report *report);
void fact_queue_add_event(FactQueue *queue, const Event *event);

/* Hands over what has gathered, without waiting for more. */
void fact_queue_submit(FactQueue *queue);

bool fact_queue_failed(const FactQueue *queue);

/* Stores the rest, refreshes the store and frees the queue. */
bool fact_queue_finish(FactQueue *queue, FactCounts *counts, Error *error);
