#include "base/errand.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "base/threads.h"

/* Freed by the caller if the work ends in time, and otherwise by the thread. */
typedef struct {
    Errand errand;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool has_ended, is_abandoned;
} Meeting;

static atomic_int abandoned_count;

static Meeting *meeting_new(const Errand *errand) {
    Meeting *meeting = malloc(sizeof *meeting);
    if (!meeting)
        return NULL;
    *meeting = (Meeting){.errand = *errand, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&meeting->ended, &attributes);
    pthread_condattr_destroy(&attributes);
    return meeting;
}

static void meeting_free(Meeting *meeting) {
    if (!meeting)
        return;
    pthread_cond_destroy(&meeting->ended);
    pthread_mutex_destroy(&meeting->lock);
    free(meeting);
}

static void *serve(void *argument) {
    Meeting *meeting = argument;
    meeting->errand.work(meeting->errand.state);
    pthread_mutex_lock(&meeting->lock);
    meeting->has_ended = true;
    bool is_abandoned = meeting->is_abandoned;
    pthread_cond_signal(&meeting->ended);
    pthread_mutex_unlock(&meeting->lock);
    if (is_abandoned) {
        meeting->errand.discard(meeting->errand.state);
        meeting_free(meeting);
        abandoned_count--;
    }
    return NULL;
}

static bool await_or_abandon(Meeting *meeting, int seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += seconds;
    pthread_mutex_lock(&meeting->lock);
    for (int code = 0; !meeting->has_ended && code != ETIMEDOUT;)
        code = pthread_cond_timedwait(&meeting->ended, &meeting->lock, &deadline);
    bool has_ended = meeting->has_ended;
    meeting->is_abandoned = !has_ended;
    abandoned_count += !has_ended;
    pthread_mutex_unlock(&meeting->lock);
    return has_ended;
}

bool errand_run(const Errand *errand, int seconds) {
    Meeting *meeting = seconds > 0 ? meeting_new(errand) : NULL;
    pthread_t thread;
    if (!meeting || !thread_start(&thread, serve, meeting)) {
        errand->work(errand->state);
    } else if (await_or_abandon(meeting, seconds)) {
        pthread_join(thread, NULL);
    } else {
        pthread_detach(thread);
        return false;
    }
    meeting_free(meeting);
    return true;
}

bool errands_remain(void) {
    return abandoned_count > 0;
}
