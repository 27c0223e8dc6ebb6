/*
 * Chrome's trace-event format. Each device is a process. Its tracks are its queue and each host
 * thread that has worked for it, so that no two events of a track overlap.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/json_list.h"
#include "os/threads.h"
#include "runtime/profiling/record.h"

/* Viewers want a track's number to differ from those of other processes too. */
enum { TRACKS_PER_THREAD = 100 };

_Static_assert((int)MAX_DEVICES < (int)TRACKS_PER_THREAD, "a track for each device");

static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static JsonList events;
static char followed[SETTING_PATH_SIZE];
static double origin;
static int files_opened, threads_seen;
static DeviceSet named_devices, named_queues;

static _Thread_local struct {
    int file, number;
    DeviceSet named;
} this_thread;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

static void leave_file_to_parent(void) {
    json_list_close(&events);
    followed[0] = '\0';
    unlock();
}

static void start(void) {
    pthread_atfork(lock, unlock, leave_file_to_parent);
    (void)atexit(trace_flush);
}

bool trace_follow(const char *path, bk_error *error) {
    pthread_once(&started, start);
    lock();
    bool is_good = strcmp(path, followed) == 0;
    if (!is_good) {
        json_list_flush(&events);
        json_list_close(&events);
        is_good = !*path || json_list_open(&events, path, error);
        snprintf(followed, sizeof followed, "%s", is_good ? path : "");
        origin = clock_seconds();
        files_opened++;
        named_devices = named_queues = 0;
        threads_seen = 0;
    }
    unlock();
    return is_good;
}

static int process_of(const Device *device) {
    return device->number + 1;
}

static void name_once(DeviceSet *named, const Device *device, int track, const char *what,
                      const char *name) {
    if (!(*named & device_bit(device)))
        json_list_add(&events,
                      "{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"%s\",\"args\":{\"name\":%s}}",
                      process_of(device), track, what, json_quote(name).text);
    *named |= device_bit(device);
}

static int find_track(const Device *device, bool is_queued) {
    int track = process_of(device);
    char name[DEVICE_ID_SIZE + DEVICE_TEXT_SIZE + sizeof " ()"];
    snprintf(name, sizeof name, "%s (%s)", device->info.id, device->info.name);
    name_once(&named_devices, device, track, "process_name", name);
    if (is_queued) {
        name_once(&named_queues, device, track, "thread_name", "queue");
        return track;
    }
    if (this_thread.file != files_opened) {
        this_thread.file = files_opened;
        this_thread.number = ++threads_seen;
        this_thread.named = 0;
    }
    track += TRACKS_PER_THREAD * this_thread.number;
    name_once(&this_thread.named, device, track, "thread_name", "host thread");
    return track;
}

static int64_t nanoseconds_at(double seconds) {
    return (int64_t)(1e9 * fmax(seconds - origin, 0));
}

/* Times are microseconds, printed from integers so that no locale has a say. */
void trace_add(const Device *device, const Activity *activity, Interval interval) {
    lock();
    if (events.is_open) {
        int track = find_track(device, interval.is_queued);
        int64_t start = nanoseconds_at(interval.start);
        int64_t length = nanoseconds_at(interval.end) - start;
        json_list_add(&events,
                      "{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64 ".%03d,\"dur\":%" PRId64
                      ".%03d,\"cat\":\"%s\",\"name\":%s,\"args\":{\"bytes\":%" PRIu64
                      ",\"results\":%s}}",
                      process_of(device), track, start / 1000, (int)(start % 1000), length / 1000,
                      (int)(length % 1000), activity->kind, json_quote(activity->name).text,
                      activity->bytes, json_quote(activity->results).text);
    }
    unlock();
}

void trace_flush(void) {
    lock();
    json_list_flush(&events);
    unlock();
}
