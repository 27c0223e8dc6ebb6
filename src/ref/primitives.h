/* The primitives, for the interpreter. Arguments are as for ref_compute. */
#pragma once

#include "base/error.h"
#include "graph/node.h"

typedef bool RefPrimitive(const Node *node, const void *const *inputs, void *result,
                          bk_error *error);

#define PRIMITIVE(name, ...) RefPrimitive ref_##name;
#include "graph/primitive_table.h"
#undef PRIMITIVE
