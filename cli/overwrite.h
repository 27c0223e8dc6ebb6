/* Keeps a command from writing over a file that it reads, or writing one file twice. */
#pragma once

#include "beck/beck.h"

#include "command.h"

/* Whether writing `output` would replace `input`, or the archive that `input` is a member of. */
bool would_overwrite(const char *output, const char *input);
/* Whether the path goes on past a file, to name a member of it. */
bool names_member(const char *input);

/*
 * Fails the context if an output is, by whatever path, one of the inputs, the device file or
 * another output. Any of the paths may be NULL.
 */
void check_outputs(bk_context cx, const Invocation *invocation, int output_count,
                   const char *const *outputs, int input_count, const char *const *inputs);

/*
 * Complains if the trace is a file that the command line names, the device file or standard output.
 * Opening a context empties the trace, so this comes before the command runs.
 */
bool check_trace(const Invocation *invocation);
