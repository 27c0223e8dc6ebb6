/* How the stand-ins for drivers' compilers end or hang their process, by FAULT_BUILD. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline void strike_if_fatal(const char *fault) {
    if (strcmp(fault, "abort") == 0) {
        fputs("the compiler was told to abort\n", stderr);
        abort();
    }
    if (strcmp(fault, "crash") == 0) {
        signal(SIGSEGV, SIG_DFL); /* past a sanitizer's handler */
        raise(SIGSEGV);
    }
    if (strcmp(fault, "exit") == 0)
        exit(0);
    while (strcmp(fault, "hang") == 0)
        pause();
}
