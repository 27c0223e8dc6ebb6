/*
 * The checks. Each first writes its kernels, so that all can be compiled together, and then runs
 * them. A wrong value goes into the finding; false means that the check could not go on.
 */
#pragma once

#include "doctor/exam.h"

/* operations.c. These are all run by trials_run. */
void write_arithmetic(Exam *exam);
void write_square_root(Exam *exam);
void write_contraction(Exam *exam);
void write_subnormals(Exam *exam);
void write_conversions(Exam *exam);
void write_math_library(Exam *exam);

/* execution.c */
void write_loops(Exam *exam);
bool run_loops(Exam *exam);
void write_barriers(Exam *exam);
bool run_barriers(Exam *exam);
void write_atomics(Exam *exam);
bool run_atomics(Exam *exam);
void write_ordering(Exam *exam);
bool run_ordering(Exam *exam);
bool run_copies(Exam *exam);

/* programs.c */
bool run_programs(Exam *exam);
