/* Running a command on every rank of an MPI job. The tool itself is not linked with MPI. */
#pragma once

#include "beck/beck.h"

#include "command.h"

/* Gives `run` a sharded context to use and close. Rank 0 alone prints, and has the exit status. */
ExitStatus run_on_ranks(const Invocation *invocation,
                        ExitStatus (*run)(bk_context cx, const Invocation *invocation));
