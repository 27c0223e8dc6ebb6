/*
 * Timing the work of the runtime, for the `trace` and `profile` settings. With both off, a span is
 * a load and two branches. Each begin has one end on the same thread, and spans do not nest.
 */
#pragma once

#include "backend/timing.h"
#include "codegen/step.h"
#include "plan/subgraph.h"
#include "runtime/devices/device.h"

typedef enum { SPAN_ON_HOST, SPAN_IN_QUEUE } SpanPlace;

typedef struct {
    Device *device; /* NULL if nothing is being timed */
    bool is_queued;
    Lap *lap;
    double start;
} Span;

extern atomic_bool spans_are_wanted;

/* Puts the settings in force for the process. Fails if the trace cannot be written. */
bool spans_follow_settings(const Settings *settings, bk_error *error);
/* Waits for the queued spans, and brings the trace and the totals up to date. */
void spans_flush(void);

static inline bool spans_are_on(void) {
    return __builtin_expect(atomic_load_explicit(&spans_are_wanted, memory_order_relaxed), 0);
}

/* For a caller that has found them on. */
Span span_start(Device *device, SpanPlace place);

static inline Span span_begin(Device *device, SpanPlace place) {
    return spans_are_on() ? span_start(device, place) : (Span){0};
}

/* Each of these ends a span. */
void span_copied(const Span *span, const char *name, size_t bytes);
void span_compiled(const Span *span, const char *entry);
/* These two take only a span that has a device. */
void span_interpreted(const Span *span, const Node *node);
void span_launched(const Span *span, const Subgraph *subgraph, const Step *step,
                   const Launch *launch, Hash kernel);
