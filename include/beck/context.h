/* Contexts, settings, errors, scopes and counters. */
#ifndef BECK_CONTEXT_H
#define BECK_CONTEXT_H

#include "beck/types.h"

/*
 * Opens a context on "auto", "ref", "cpu", "opencl:N" or "cuda:N"; NULL means the `device` setting.
 * If the device cannot be used, the context starts with that error. A context is used by one thread
 * at a time; any number run side by side.
 */
BK_API bk_context bk_open(const char *device);
/* Releases everything in the context and returns the status of the error it held, if any. */
BK_API bk_status bk_close(bk_context cx);

/*
 * Settings are named like their environment variables, in lower case and without the prefix:
 * "threads" is BECK_THREADS. bk_configure sets one for the process, ahead of the environment and
 * for contexts opened afterwards; a NULL value takes that back. `error` may be NULL.
 */
BK_API bk_status bk_configure(const char *name, const char *value, bk_error *error);
/* Changes a setting for one context. */
BK_API bk_status bk_set(bk_context cx, const char *name, const char *value);

/*
 * The first error goes to the handler and sticks to the context: later operations yield poison and
 * reads fail until it is taken. The default handler prints to standard error; NULL is silent.
 */
typedef void (*bk_error_handler)(const bk_error *error, void *user);
BK_API void bk_on_error(bk_context cx, bk_error_handler handler, void *user);
/* The status of the error that the context holds. */
BK_API bk_status bk_check(bk_context cx);
/* Clears the error, copying it to `error` unless that is NULL. Arrays made before it are intact. */
BK_API bk_status bk_take_error(bk_context cx, bk_error *error);
/* Reports an error of the caller's own, for libraries built on Beck. Returns poison. */
BK_API bk_array bk_fail(bk_context cx, bk_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Opens a scope. Every new array belongs to the innermost one. */
BK_API bk_scope bk_enter(bk_context cx);

/*
 * Sends work to a device, or to "auto", until the scope, which is the innermost, closes. Kept
 * arrays from before are started first, and those that leave the scope are started as it closes.
 * Other arrays that are still pending are computed wherever they come to be needed.
 */
#define bk_pin(scope, device) bk_pin_at(BK_HERE, scope, device)
BK_API bk_status bk_pin_at(const char *site, bk_scope scope, const char *device);

/*
 * Releases everything made in the scope but the listed arrays, and marks the end of an iteration.
 * Arrays of outer scopes may be listed too.
 */
#define bk_keep(scope, ...) bk_keep_at(BK_HERE, scope, BK_LIST(bk_array, __VA_ARGS__))
BK_API void bk_keep_at(const char *site, bk_scope scope, int count, const bk_array *arrays);

/* Closes the scope and any left open in it. The listed arrays pass to the enclosing scope under the
 * same handles, and the first is returned. */
#define bk_leave(scope, ...) bk_leave_at(BK_HERE, scope, BK_LIST(bk_array, __VA_ARGS__))
/* Closes the scope and keeps nothing. */
#define bk_discard(scope) ((void)bk_leave_at(BK_HERE, scope, 0, NULL))
BK_API bk_array bk_leave_at(const char *site, bk_scope scope, int count, const bk_array *arrays);

/* A second handle to the same value that no scope owns. It lasts until bk_release or bk_close. */
#define bk_hold(x) bk_hold_at(BK_HERE, x)
BK_API bk_array bk_hold_at(const char *site, bk_array x);
/* Releases a handle now, whether it is held or belongs to a scope. */
#define bk_release(x) bk_release_at(BK_HERE, x)
BK_API void bk_release_at(const char *site, bk_array x);

/*
 * Makes `*variable` a held handle to `value`, and releases the live handle that it had, if any.
 * This is assignment for languages that release their temporaries: when the same variables are
 * assigned over and over, their iterations are marked as by bk_keep.
 */
#define bk_assign(variable, value) bk_assign_at(BK_HERE, variable, value)
BK_API void bk_assign_at(const char *site, bk_array *variable, bk_array value);

/* Starts computing the listed arrays, without waiting. No program needs this to be right. */
#define bk_eval(...) bk_eval_at(BK_HERE, BK_LIST(bk_array, __VA_ARGS__))
BK_API bk_status bk_eval_at(const char *site, int count, const bk_array *arrays);
/* Computes every kept array and waits for all the work that the context has started. */
BK_API bk_status bk_sync(bk_context cx);

/* What a context has done since it was opened. */
typedef struct bk_stats {
    uint64_t launches;         /* on all devices */
    uint64_t kernels_compiled; /* by a compiler, rather than found in a cache */
    uint64_t kernels_loaded;   /* new to this process, whether compiled or found on disk */
    uint64_t plans_made;       /* graphs fused anew, rather than found in the plan cache */
    uint64_t bytes_to_device;
    uint64_t bytes_from_device;
    uint64_t live_bytes; /* of arrays and scratch, on the host and all devices */
    uint64_t peak_bytes;
    uint64_t fallbacks;
    uint64_t verify_failures;
    uint64_t evictions; /* copies dropped from a device to make room */
} bk_stats;

/* Copies the context's counters. */
BK_API bk_status bk_get_stats(bk_context cx, bk_stats *stats);
/* The context's launches on one device. */
BK_API uint64_t bk_launches_on(bk_context cx, const char *device);

/* The library's version, as "major.minor.patch". */
BK_API const char *bk_version(void);

#endif
