#include "runtime/profiling/spans.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/names.h"
#include "os/clock.h"
#include "os/threads.h"
#include "runtime/profiling/record.h"

/* More than a queue lets be in flight, so that making room does not stall the host. */
enum { LANE_SPANS = 1024 };

typedef struct {
    Lap *lap;
    double issued;
    Activity activity;
} QueuedSpan;

/* A device's spans whose times have yet to be fetched. */
typedef struct {
    pthread_mutex_t lock; /* held through a span, so that no other thread's falls inside it */
    QueuedSpan *ring;
    int first, count;
    double offset;   /* from the device's clock to the host's */
    double last_end; /* 0 until `offset` is known */
} Lane;

atomic_bool spans_are_wanted;

static atomic_bool has_started, keeps_totals;
static Lane lanes[MAX_DEVICES];

/* The child of a fork cannot call the drivers that hold its parent's laps. */
static void empty_lanes(void) {
    for (Lane *lane = lanes; lane < lanes + MAX_DEVICES; lane++) {
        pthread_mutex_init(&lane->lock, NULL);
        lane->count = 0;
    }
}

static void start(void) {
    empty_lanes();
    pthread_atfork(NULL, NULL, empty_lanes);
    has_started = true;
}

bool spans_follow_settings(const Settings *settings, bk_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    bool is_wanted = settings_ask_for_times(settings);
    if (!is_wanted && !spans_are_wanted)
        return true;
    pthread_once(&once, start);
    spans_flush();
    keeps_totals = settings->profile;
    spans_are_wanted = is_wanted;
    if (trace_follow(settings->trace, error))
        return true;
    error_prefix(error, "the trace: ");
    return false;
}

static void record(const Device *device, const Activity *activity, Interval interval) {
    trace_add(device, activity, interval);
    if (keeps_totals)
        totals_add(device, activity, interval.end - interval.start);
}

/* No command is queued before it is issued, so the greatest difference is the truest offset. */
static void collect_oldest(const Device *device, Lane *lane) {
    const QueuedSpan *span = &lane->ring[lane->first];
    lane->first = (lane->first + 1) % LANE_SPANS;
    lane->count--;
    LapTimes times;
    if (!device->backend->timing->take(device->driver, span->lap, &times))
        return;
    double offset = span->issued - times.queued;
    lane->offset = lane->last_end == 0 ? offset : fmax(lane->offset, offset);
    double start = fmax(times.start + lane->offset, lane->last_end);
    lane->last_end = start + fmax(times.end - times.start, 0);
    record(device, &span->activity, (Interval){start, lane->last_end, true});
}

void spans_flush(void) {
    if (!has_started)
        return;
    for (int number = 0; number < MAX_DEVICES; number++) {
        Lane *lane = &lanes[number];
        pthread_mutex_lock(&lane->lock);
        while (lane->count > 0)
            collect_oldest(device_numbered(number), lane);
        pthread_mutex_unlock(&lane->lock);
    }
    trace_flush();
}

/* A device that cannot time its commands is timed by the host, which waits before and after. */
Span span_start(Device *device, SpanPlace place) {
    if (place == SPAN_ON_HOST || device_is_host(device))
        return (Span){.device = device, .start = clock_seconds()};
    Lane *lane = &lanes[device->number];
    pthread_mutex_lock(&lane->lock);
    if (!lane->ring)
        lane->ring = calloc(LANE_SPANS, sizeof *lane->ring);
    if (lane->count == LANE_SPANS)
        collect_oldest(device, lane);
    Span span = {.device = device, .is_queued = true, .start = clock_seconds()};
    span.lap = lane->ring ? device->backend->timing->begin(device->driver) : NULL;
    if (!span.lap) {
        device_finish(device, &(bk_error){0});
        span.start = clock_seconds();
    }
    return span;
}

static void span_end(const Span *span, const Activity *activity) {
    Device *device = span->device;
    Lane *lane = &lanes[device->number];
    if (span->lap) {
        device->backend->timing->end(device->driver, span->lap);
        lane->ring[(lane->first + lane->count++) % LANE_SPANS] =
            (QueuedSpan){span->lap, span->start, *activity};
    } else {
        if (span->is_queued)
            device_finish(device, &(bk_error){0});
        record(device, activity, (Interval){span->start, clock_seconds(), false});
    }
    if (span->is_queued)
        pthread_mutex_unlock(&lane->lock);
}

static void end_as(const Span *span, const char *kind, const char *name, size_t bytes) {
    Activity activity = {.kind = kind, .bytes = bytes};
    snprintf(activity.name, sizeof activity.name, "%s", name);
    span_end(span, &activity);
}

void span_copied(const Span *span, const char *name, size_t bytes) {
    if (span->device)
        end_as(span, "copy", name, bytes);
}

void span_compiled(const Span *span, const char *entry) {
    if (span->device)
        end_as(span, "compile", entry, 0);
}

void span_interpreted(const Span *span, const Node *node) {
    size_t bytes = node_bytes(node);
    for (int i = 0; i < node->input_count; i++)
        bytes += node->inputs[i]->kind == NODE_DATA ? node_bytes(node->inputs[i]) : 0;
    end_as(span, "kernel", node_name(node), bytes);
}

static size_t bytes_behind(const Argument *argument, const Subgraph *subgraph, const Step *step) {
    switch (argument->kind) {
    case ARGUMENT_INPUT:
        return node_bytes(subgraph->entries.items[step->inputs.items[argument->index].node].node);
    case ARGUMENT_OUTPUT:
        return node_bytes(subgraph->entries.items[step->outputs.items[argument->index].node].node);
    case ARGUMENT_SCRATCH:
        return step->schedule.scratch_bytes.items[argument->index];
    default:
        return 0;
    }
}

void span_launched(const Span *span, const Subgraph *subgraph, const Step *step,
                   const Launch *launch, Hash kernel) {
    Activity activity = {.kind = "kernel"};
    snprintf(activity.name, sizeof activity.name, "%.56s %06x", launch->name,
             (unsigned)(kernel.high >> 40));
    for (int i = 0; i < launch->arguments.count; i++)
        activity.bytes += bytes_behind(&launch->arguments.items[i], subgraph, step);
    for (int i = 0; i < step->outputs.count; i++) {
        size_t used = strlen(activity.results);
        snprintf(activity.results + used, sizeof activity.results - used, "%s%s", i ? ", " : "",
                 node_name(subgraph->entries.items[step->outputs.items[i].node].node));
    }
    span_end(span, &activity);
}
