/* Starts a thread, on another processor than the caller's where that can be asked for. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* As pthread_create. False if the system refuses another thread. */
bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context);
