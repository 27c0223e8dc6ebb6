/* How a back end with a queue times its commands, on the device and without waiting for them. */
#pragma once

#include "backend/backend.h"

/* The commands that one thread issues between a `begin` and its `end`. */
typedef struct Lap Lap;

/* Seconds on the device's clock, from any origin. */
typedef struct {
    double queued; /* the earliest that is known of it, but not before `begin` was called */
    double start, end;
} LapTimes;

/* The caller makes these calls for one driver at a time, and takes laps in the order they began. */
struct Timing {
    /* NULL if the device cannot time its commands. */
    Lap *(*begin)(Driver *driver);
    void (*end)(Driver *driver, Lap *lap);
    /* Waits for the lap and frees it. False if its times are not to be had. */
    bool (*take)(Driver *driver, Lap *lap, LapTimes *times);
};

extern const Timing opencl_timing, cuda_timing;
