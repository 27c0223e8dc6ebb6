/* beck cache */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "json.h"
#include "report.h"
#include "suggest.h"

static void json_cache(const bk_cache_info *info) {
    json_begin_object(NULL);
    json_string("folder", info->folder);
    json_integer("entries", (int64_t)info->entries);
    json_integer("bytes", (int64_t)info->bytes);
    json_integer("limit_bytes", (int64_t)info->limit_bytes);
    json_string("problem", info->problem);
    json_end_object();
}

static void print_cache(const bk_cache_info *info) {
    printf("folder   %s\n", *info->folder ? info->folder : "none");
    printf("entries  %" PRIu64 "\n", info->entries);
    printf("size     %.1f of %.0f MiB\n", (double)info->bytes / 0x1p20,
           (double)info->limit_bytes / 0x1p20);
    if (*info->problem)
        printf("problem  %s\n", info->problem);
}

static ExitStatus run_cache(const Invocation *invocation) {
    const char *action = invocation->operand_count ? invocation->operands[0] : "show";
    bool clears = strcmp(action, "clear") == 0;
    if (!clears && strcmp(action, "show") != 0) {
        Suggestion suggestion = suggest_for(action);
        suggest_consider(&suggestion, "show");
        suggest_consider(&suggestion, "clear");
        complain("cache: '%s' is neither show nor clear%s", action, suggest_text(&suggestion));
        return EXIT_USAGE;
    }
    bk_cache_info info;
    bk_error error;
    if ((clears && bk_cache_clear(&error) != BK_OK) || bk_cache_describe(&info, &error) != BK_OK) {
        complain("%s", error.message);
        return error.status == BK_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
    }
    (invocation->json ? json_cache : print_cache)(&info);
    return EXIT_DONE;
}

const Command cache_command = {
    .name = "cache",
    .operands = "[show|clear]",
    .summary = "Show or clear the disk cache of compiled kernels",
    .details = "BECK_CACHE_DIR names its folder and BECK_CACHE_MIB bounds its size.",
    .max_operands = 1,
    .run = run_cache,
};
