/* Where finished spans go: the trace file and the totals. Any thread may call these. */
#pragma once

#include "runtime/devices/device.h"

#include "beck/profile.h"

/* What a span was. */
typedef struct {
    const char *kind; /* a literal */
    char name[sizeof((bk_profile_entry *)0)->name];
    char results[sizeof((bk_profile_entry *)0)->results];
    uint64_t bytes;
} Activity;

/* On the host's clock. */
typedef struct {
    double start, end;
    bool is_queued; /* otherwise it was the calling thread's own work */
} Interval;

/* An empty path ends the trace. The path that is in force already changes nothing. */
bool trace_follow(const char *path, bk_error *error);
void trace_add(const Device *device, const Activity *activity, Interval interval);
void trace_flush(void);

void totals_add(const Device *device, const Activity *activity, double seconds);
bool totals_at(int index, bk_profile_entry *entry);
void totals_clear(void);
