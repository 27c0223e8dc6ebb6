#include "profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

void profile_start(void) {
    bk_configure("profile", "1", NULL);
}

/* Compiles come last, since a second run has none. */
static int compare_entries(const void *left, const void *right) {
    const bk_profile_entry *a = left, *b = right;
    int by_kind = (strcmp(a->kind, "compile") == 0) - (strcmp(b->kind, "compile") == 0);
    return by_kind ? by_kind : (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static void print_entry(const bk_profile_entry *entry) {
    double runs = (double)entry->count, bytes = (double)entry->bytes;
    fprintf(stderr, "%-9s %-8s %-20s %7" PRIu64 " %10.3f %10.1f", entry->device, entry->kind,
            entry->name, entry->count, 1e3 * entry->seconds, 1e6 * entry->seconds / runs);
    if (entry->bytes > 0 && entry->seconds > 0)
        fprintf(stderr, " %12.0f %7.1f", bytes / runs, 1e-9 * bytes / entry->seconds);
    fprintf(stderr, "%s%s\n", *entry->results ? "  " : "", entry->results);
}

void profile_print(void) {
    int count = 0;
    for (bk_profile_entry entry; bk_profile_at(count, &entry);)
        count++;
    if (count == 0)
        return;
    bk_profile_entry *entries = calloc((size_t)count, sizeof *entries);
    if (!entries) {
        complain("out of host memory for the profile");
        return;
    }
    for (int i = 0; i < count; i++)
        bk_profile_at(i, &entries[i]);
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    fflush(stdout);
    fprintf(stderr, "\n%-9s %-8s %-20s %7s %10s %10s %12s %7s  %s\n", "device", "kind", "name",
            "count", "total ms", "each us", "bytes each", "GB/s", "results");
    for (int i = 0; i < count; i++)
        print_entry(&entries[i]);
    free(entries);
}
