/* What the verifier must know of each primitive, whose elements cannot be had one by one. */
#pragma once

#include "verify/invent.h"
#include "verify/trial.h"

/* As in samples.h, for a large launch of this node. */
typedef bool Expecter(Trial *trial, const Region *arrays, const Node *node, bk_error *error);

/* All but the first may be NULL. */
typedef struct {
    Expecter *expect_before, *expect_after;
    /* Whether a resized node's shapes still agree. */
    bool (*is_sound)(const Node *node);
    /* Gives synthetic elements to an input that cannot have just any. */
    void (*invent)(const Inventor *inventor, const Node *node, void *elements);
    int invented_input;
    bool places_are_data; /* those that are sampled, which a report must then leave out */
} PrimitiveChecks;

#define PRIMITIVE(name, ...) extern const PrimitiveChecks name##_checks;
#include "graph/primitive_table.h"
#undef PRIMITIVE

static inline const PrimitiveChecks *checks_of(const Node *node) {
    static const PrimitiveChecks *const checks[] = {
#define PRIMITIVE(name, ...) &name##_checks,
#include "graph/primitive_table.h"
#undef PRIMITIVE
    };
    return checks[node->attributes.primitive];
}
