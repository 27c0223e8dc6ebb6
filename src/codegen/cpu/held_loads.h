/*
 * With vectors across the rows of a reduction, a row's own fields, such as the coordinates of a
 * point, would be gathered anew for each term. They are gathered once for a tile instead.
 */
#pragma once

#include "codegen/print/printer.h"

/*
 * Turns such loads into IR_HELD, for tiles of up to `rows`. If there are any, this defines
 * HOLDS_LOADS and void hold_loads(PARAMETERS, State *s, int count, int lane).
 */
void hold_row_loads(Printer *printer, int axis, int rows);
