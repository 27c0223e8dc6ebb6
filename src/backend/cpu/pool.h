/* Threads that run the groups of a launch. */
#pragma once

#include "backend/backend.h"

typedef void (*GroupFunction)(const Word *arguments, int64_t group, int64_t groups);

typedef struct ThreadPool ThreadPool;

/* Starts no thread yet. NULL if memory is short. */
ThreadPool *thread_pool_new(void);
void thread_pool_free(ThreadPool *pool);

/* Runs each group once and returns when all have ended. The caller is one of the threads, and
 * does everything itself if no other can be had. */
void thread_pool_run(ThreadPool *pool, GroupFunction function, const Word *arguments,
                     int64_t groups, int threads);
