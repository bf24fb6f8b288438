/* Threads that are meant to work beside their caller. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* False if there is no thread to be had; the caller can then do the work itself. */
bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context);
