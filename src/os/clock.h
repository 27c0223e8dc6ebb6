/* Elapsed time. */
#pragma once

/* Seconds since some fixed moment. Never runs backwards. */
double clock_seconds(void);
