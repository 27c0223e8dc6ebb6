/* A map's points in tiles, each `height` places on `axis` by `width` on the last axis. */
#pragma once

#include "codegen/print/printer.h"

typedef struct {
    int axis;
    int width, height;
} Tiles;

int64_t count_tiles(const Kernel *kernel, Tiles tiles);
/* Adds fused_tiles.inc and what it needs. */
void print_tiles(Printer *printer, Tiles tiles);
