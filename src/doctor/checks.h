/* The checks. A wrong value goes into the finding; false means that the check could not go on. */
#pragma once

#include "doctor/exam.h"

/* operations.c */
bool check_arithmetic(Exam *exam);
bool check_square_root(Exam *exam);
bool check_contraction(Exam *exam);
bool check_subnormals(Exam *exam);
bool check_conversions(Exam *exam);
bool check_math_library(Exam *exam);

/* execution.c */
bool check_loops(Exam *exam);
bool check_barriers(Exam *exam);
bool check_atomics(Exam *exam);
bool check_ordering(Exam *exam);
bool check_copies(Exam *exam);

/* programs.c */
bool check_programs(Exam *exam);
