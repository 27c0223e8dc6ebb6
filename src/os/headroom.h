/* Linux grants more memory than it has, and kills the process that comes to use it. */
#pragma once

#include <stdint.h>

/* Roughly how many more bytes the process can use before that. It reads a few files. */
uint64_t host_headroom(void);
