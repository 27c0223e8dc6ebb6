/*
 * The primitives, one row each: operations that have kernels of their own. The includer defines
 * PRIMITIVE. A row's name also names its schedule (primitives/primitives.h), its interpreter
 * (ref/primitives.h) and its checks (verify/primitives/checks.h).
 *
 * A comment lists the inputs in order. The result of one that updates starts as the first of them.
 */
/* clang-format off */
/*        name     cost  updates */

/* Source, of the node's type or of an integer type that widens to it. */
PRIMITIVE(scan,    4,    false)
/* Source, which is sorted along its last axis. */
PRIMITIVE(sort,    64,   false)
/* A bool mask, true `count` times; as many values, or else positions are kept. */
PRIMITIVE(compact, 4,    false)
/* Base; i32 or i64 row-major targets, -1 to drop; as many values, or one. */
PRIMITIVE(scatter, 4,    true)
/* clang-format on */
