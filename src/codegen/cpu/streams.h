/*
 * A CPU's kernel streams if it passes once through more memory than the caches hold. It then asks
 * for its inputs ahead of time, and writes its outputs past the caches.
 */
#pragma once

#include "codegen/print/printer.h"

/* For a schedule that takes the points in row-major order. */
bool kernel_streams(const Kernel *kernel, const Target *target);
/* Whether it does little but read one array, as a sum or a matrix times a vector does. */
bool kernel_only_reads(const Kernel *kernel);
/* Whether its strips must be short, for print_looks_ahead. */
bool looks_ahead(const Printer *printer);
/* The start of a strip: calls of look_ahead, once the invariants have their names. */
void print_looks_ahead(Printer *printer, const Body *body);
/* Once the bodies are printed: EACH_OUTPUT and run_past_caches, if the outputs suit them. */
void print_cache_bypass(Printer *printer);
