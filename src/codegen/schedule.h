/* A schedule is the launches that compute one step of a plan. All kernels reach a device
 * this way. */
#pragma once

#include "base/grid.h"
#include "base/target.h"
#include "base/text.h"
#include "codegen/work.h"
#include "graph/node.h"

typedef enum {
    ARGUMENT_INPUT,    /* the memory of the step's input number `index` */
    ARGUMENT_OUTPUT,   /* the memory of its output number `index` */
    ARGUMENT_SCRATCH,  /* the schedule's scratch buffer number `index`, which starts undefined */
    ARGUMENT_TICKETS,  /* `ticket_count` u32 counters, zero before each launch and left so by it */
    ARGUMENT_BARRIER,  /* a u32 whose low 31 bits are likewise zero */
    ARGUMENT_FAULT,    /* a u32 that a kernel sets to report an index out of range */
    ARGUMENT_IMAGE,    /* the memory of input number `index`, as an image of u32 words */
    ARGUMENT_LOCAL,    /* `bits` bytes of OpenCL's local memory */
    ARGUMENT_CONSTANT, /* the value of the step's input number `index`, a constant node */
    ARGUMENT_START,    /* the start on axis `bits` of the view whose Node.number is `index` */
    ARGUMENT_NUMBER    /* `bits` */
} ArgumentKind;

typedef struct {
    ArgumentKind kind;
    bk_dtype dtype; /* of a constant or number; a bool travels as a u8 */
    int index;
    uint64_t bits;
} Argument;

static inline bool argument_is_scalar(const Argument *argument) {
    return argument->kind == ARGUMENT_CONSTANT || argument->kind == ARGUMENT_START ||
           argument->kind == ARGUMENT_NUMBER;
}

/* The bits of an ARGUMENT_START. */
static inline uint64_t start_argument(const Argument *argument, const Node *view) {
    int64_t start = view->view->coordinates[argument->bits].start;
    return argument->dtype == BK_I32 ? (uint32_t)start : (uint64_t)start;
}

enum {
    MAX_TEMPLATES = 8,
    WORK_PER_THREAD = 1 << 13 /* the least that repays another CPU thread */
};

/*
 * A kernel's source is its dialect's prelude, the functions of src/math and of the op table that
 * it names, `definitions`, `templates` in order, and `entry`. Extents belong in arguments, not in
 * the text.
 */
typedef struct {
    const char *name; /* an identifier, for logs and profilers */
    Text definitions;
    const char *templates[MAX_TEMPLATES]; /* from codegen/embedded.h */
    const char *entry;                    /* or NULL, if a template has it */
    Text undefinitions;                   /* which end the macros of launch_define */
    LIST(Argument) arguments;
    int64_t groups; /* none at all is allowed */
    int group_size; /* 1 if CPU-shaped */
    int64_t work;   /* roughly the elements touched, to judge how many CPU threads would pay */
    /* Only a user's kernel has this, in place of the groups. `definitions` is its whole source. */
    const Grid *grid;
    int local_bytes; /* of a fused kernel's Shared */
    int asked_bytes; /* of CUDA's dynamic shared memory, the same for all launches of a kernel */
    bool is_cooperative; /* its groups wait for each other, so all must run at once */
} Launch;

typedef struct Tuning Tuning;

typedef struct {
    Arena *arena;
    const Target *target;
    const Tuning *tuning; /* or NULL; it lasts only until the schedule is complete */
    LIST(Launch *) launches;
    LIST(size_t) scratch_bytes;
    int64_t ticket_count;

    /* What the tuner would call it, and how it is done: codegen/family.h. */
    Work work;
    Variant variant;
    bool is_tuned;
    bool streams; /* codegen/cpu/streams.h */
} Schedule;

/* Whether no launch has more arguments than the device allows. */
bool schedule_fits_device(const Schedule *schedule);
/* A target for which the same kernels come out at other sizes. */
Target schedule_target_for_any_size(const Schedule *schedule);

/* Appends a launch. Its definitions start with GROUP_SIZE, which all its phases have in common. */
Launch *schedule_launch(Schedule *schedule, const char *name, int64_t groups, int group_size,
                        int64_t work);
/* Adds a scratch buffer and returns its number. */
int schedule_scratch(Schedule *schedule, size_t bytes);

void launch_template(Launch *launch, const char *text);
/* Appends `#define name value`. */
void launch_define(Launch *launch, const char *name, const char *format, ...) PRINTF_LIKE(3);
/* These append one argument each. */
void launch_memory(Launch *launch, ArgumentKind kind, int index);
void launch_number(Launch *launch, bk_dtype dtype, int64_t value);
