/* What Beck makes of a program, and where its time goes. The `trace` setting adds a timeline. */
#ifndef BECK_PROFILE_H
#define BECK_PROFILE_H

#include "beck/types.h"

/* Lines for a terminal, or a graph for Graphviz's `dot`. */
typedef enum bk_explanation_format { BK_AS_TEXT, BK_AS_GRAPHVIZ } bk_explanation_format;

/*
 * Describes the kernels that reading the listed arrays now would run, and why they are not fewer.
 * Nothing is computed or compiled. The text lasts until the context's next bk_explain or its close,
 * and is empty after an error.
 */
#define bk_explain(format, ...) bk_explain_at(BK_HERE, format, BK_LIST(bk_array, __VA_ARGS__))
BK_API const char *bk_explain_at(const char *site, bk_explanation_format format, int count,
                                 const bk_array *arrays);

/* All the runs of one kernel on one device, or all its copies or compiles of one kind. */
typedef struct bk_profile_entry {
    char device[32];
    char kind[16];    /* "kernel", "copy" or "compile" */
    char name[64];    /* a kernel's is its schedule and the start of its hash */
    char results[64]; /* the last operation of each array that a kernel writes */
    uint64_t count;
    uint64_t bytes; /* copied, or in the arrays that the kernel was given, over all runs */
    double seconds; /* over all runs, by the device's own clock if it has one */
} bk_profile_entry;

/*
 * Waits for the work in flight, and gives the entry at `index`, or false past the last. Entries
 * cover all contexts of the process, and gather while the `profile` setting is on.
 */
BK_API bool bk_profile_at(int index, bk_profile_entry *entry);
/* Drops all entries, so that a profile can leave out a warm-up. */
BK_API void bk_profile_clear(void);

#endif
