/* Finding the fastest kernels for a device: docs/tuning.md. Tuning changes no result. */
#ifndef BECK_TUNING_H
#define BECK_TUNING_H

#include "beck/types.h"

#define BK_TUNING_TEXT_SIZE 256

/* One candidate's trial. The strings last until the callback returns. */
typedef struct bk_tuning_trial {
    const char *shape;
    const char *variant;
    const char *fault;   /* why it is rejected, or NULL */
    double seconds;      /* of one run, unless it is rejected */
    double best_seconds; /* of this shape so far, or 0 */
    bool is_final;       /* a finalist is being timed again */
} bk_tuning_trial;

/* Zeros give the defaults. */
typedef struct bk_tuning_options {
    double budget_seconds; /* for all shapes together; 60 */
    int most_candidates;   /* to try for each shape, beside the default; no limit */
    bool restart;          /* forget what the journal says of these shapes' classes */
    /* Called after each trial. False ends the tuning, which a later call can resume. */
    bool (*on_trial)(const bk_tuning_trial *trial, void *user);
    void *user;
} bk_tuning_options;

/* What a search has found. */
typedef struct bk_tuning_result {
    char shape[BK_TUNING_TEXT_SIZE];       /* in full */
    char shape_class[BK_TUNING_TEXT_SIZE]; /* empty if the shape's kernel has nothing to tune */
    char device[32];
    char before[BK_TUNING_TEXT_SIZE]; /* the default variant */
    char after[BK_TUNING_TEXT_SIZE];  /* the chosen one; empty if no choice was made */
    /* Of one run, or 0 if there is no such time. */
    double before_seconds, after_seconds;
    int tried, rejected; /* by this call */
    int resumed;         /* candidates that the journal had settled already */
    int untried;
} bk_tuning_result;

/*
 * Tunes the context's device for each shape, such as "f32:1024x1024x512" or "spmv:1000000x7", and
 * fills in as many results. Under "auto" the device is the first GPU, or else cpu. The choices
 * serve this context and all that are opened afterwards, in any process. `options` may be NULL.
 */
BK_API bk_status bk_tune(bk_context cx, int count, const char *const *shapes,
                         const bk_tuning_options *options, bk_tuning_result *results);
/* A few common shapes, of sizes that suit that device. The list ends with NULL. */
BK_API const char *const *bk_usual_tuning_shapes(bk_context cx);

#endif
