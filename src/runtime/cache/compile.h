/* From source to a loaded program, by way of the disk cache or a compiler. */
#pragma once

#include "runtime/devices/device.h"

/* What the verifier has made of a binary. WRONG goes to disk only for a cautious one. */
typedef enum { VERDICT_NONE, VERDICT_RIGHT, VERDICT_WRONG } Verdict;

/* Names a binary in the disk cache. */
typedef struct {
    Hash key, contents;
} CacheEntryId;

/* The cache may answer with a cautious binary, and then sets `job.is_cautious`. */
typedef struct {
    CompileJob job;
    Binary made;         /* by compile_into_cache, or without data; compile_all frees it */
    bool is_only_sought; /* no compiler is to run for it */
    CacheEntryId entry_id;
    Verdict verdict;
    Program *program; /* NULL if it was not found, failed, or was given up because another did */
    bool was_compiled;
} Compilation;

/* Compilers run side by side. The error is that of the first to fail. */
bool compile_all(Device *device, int count, Compilation *compilations, bk_error *error);
/* Runs the compiler on this thread, and loads nothing. */
bool compile_into_cache(Device *device, const CompileJob *job, Binary *binary, bk_error *error);
/* Keeps a verdict with its binary, if the cache still has that. */
void record_verdict(CacheEntryId entry_id, Verdict verdict);
