/* A kernel's work on some points, with the loop over its trips if it has any. */
#pragma once

#include "codegen/print/printer.h"

typedef enum { ONE_POINT, POINT_PACK, POINT_STRIP } PointsKind;

/* The points that one call takes. print_body.h has each kind's signature. */
typedef struct {
    PointsKind kind;
    int axis, width;
} Points;

/* The type of a map's last parameter, Lanes or Terms. It holds what trips carry, or is void. */
void print_carried_type(Printer *printer, PointsKind kind);
/* Returns the bytes of stack that each point of a strip takes. */
int print_points(Printer *printer, Body *body, const char *name, Points points);
