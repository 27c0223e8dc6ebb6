/* What the planner asks of the generator: several nodes, computed by one pass over a domain. */
#pragma once

#include "codegen/step.h"

typedef enum {
    ROLE_BODY,      /* it has an element for each point of the domain */
    ROLE_REDUCTION, /* it folds a term from each point into its row */
    ROLE_EPILOGUE   /* it has an element for each row, made from that row's totals */
} Role;

typedef struct {
    const Node *node;
    Role role;
    bool is_output;  /* otherwise only other members need it */
    bool is_passing; /* in a grid: only later phases need it, so it is no output of the step */
} Member;

typedef struct {
    bk_shape shape;  /* with no extent of 1 */
    AxisSet reduced; /* a row is a place on the other axes, and a term a place on these */
} Domain;

enum { ANY_LANES = 0 };

typedef LIST(const Node *) NodeList;

typedef struct {
    Domain domain;
    int lanes; /* of its reductions' order, or ANY_LANES */
    LIST(Member) members;
    /* By Node.number. Stored nodes other than the members are loaded, and the rest computed. */
    const bool *is_stored;
    /* If not NULL, each point runs this loop, and the members are its finals. */
    const Node *loop;
    /* If any: the trailing axes of a row, of which each group is to take whole ones. */
    AxisSet row_axes;
    bool has_later_phase; /* which will look for its results in cache */
    /* Nodes with an element for each point or row, which it leaves in its group's memory for that
     * phase.
     */
    NodeList kept;
    const bool *is_in_group; /* by Node.number, or NULL: which other stored nodes lie there */
} Fusion;

/* The points over which a node is computed. Those of a NODE_UPDATE are its new values. */
Domain node_domain(const Node *node);
/* A product of matrices shares its kernel only with an epilogue, and its operands are in memory. */
bool node_is_product(const Node *node);
/* The lanes of a reduction's order, or ANY_LANES if every order gives the same result. */
int reduction_lanes(const Node *node);
