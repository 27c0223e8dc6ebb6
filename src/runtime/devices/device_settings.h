/* What the device file says of one device, or the defaults without a file. */
#pragma once

#include "backend/backend.h"

typedef struct {
    bool is_selected;  /* it may be used at all */
    bool evergreen;    /* it may run the autotuned matrix kernels */
    bool fp64;         /* it may run f64 work */
    bool images;       /* its kernels may gather through images */
    bool shutdown_nop; /* its driver is left alone at exit */
    bool is_paranoid;  /* tuned kernels are checked against the reference */
    double paranoid;   /* the absolute error which that check allows under fast math */
    int search_trials, timing_trials;
    int watchdog_seconds;
    int group_size; /* 0 leaves the device's own */
    int priority;
    uint64_t memory_limit;                                    /* 0 for none */
    char f64_extension[sizeof(((Target *)0)->f64_extension)]; /* empty leaves the device's own */
} DeviceSettings;

extern const DeviceSettings default_device_settings;

/* Bit n stands for the n-th word that the file knows. */
typedef unsigned WordSet;

/* Takes one capability or `Key=value`, and adds it to `given`. */
bool device_settings_assign(DeviceSettings *settings, WordSet *given, const char *token,
                            bk_error *error);
void device_settings_copy(DeviceSettings *to, const DeviceSettings *from, WordSet words);
