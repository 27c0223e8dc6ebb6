#include "api/kernels/catalogue.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_NAME_BYTES = 200 };

typedef struct {
    Catalogue *catalogue;
    const bk_kernel *kernel;
    size_t source_bytes;
    Hash key;
} Request;

/* Caches, drivers' too, know a source by its text. One whose files may have changed must miss. */
static const char *text_to_compile(Arena *arena, const char *source, size_t bytes) {
    if (!source_includes_files(source))
        return arena_copy(arena, source, bytes + 1);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return arena_format(arena, "%s\n\n// %d %lld.%09ld\n", source, (int)getpid(),
                        (long long)now.tv_sec, now.tv_nsec);
}

static bool add(void *state, bk_error *error) {
    const Request *request = state;
    const bk_kernel *given = request->kernel;
    if (!is_identifier(given->name) || strlen(given->name) > MAX_NAME_BYTES)
        return FAIL(error, BK_ERROR_ARGUMENT,
                    "a kernel's name is an identifier of at most %d characters", MAX_NAME_BYTES);
    Catalogue *catalogue = request->catalogue;
    Arena *arena = &catalogue->arena;
    KnownKernel *known = ARENA_NEW(arena, KnownKernel, 1);
    const char *source = text_to_compile(arena, given->source, request->source_bytes);
    *known = (KnownKernel){
        .kernel = {.dialect = given->language == BK_CUDA_C ? DIALECT_CUDA : DIALECT_OPENCL,
                   .name = arena_format(arena, "%s", given->name),
                   .source = source},
        .key = hash_extend_string(request->key, source + request->source_bytes),
        .signature = signature_read(given->source, given->name)};
    LIST_PUSH(arena, catalogue->kernels, known);
    map_put(arena, &catalogue->places, request->key, catalogue->kernels.count - 1);
    return true;
}

static bool check(const bk_kernel *kernel, size_t *source_bytes, bk_error *error) {
    if (!kernel || !kernel->name || !kernel->source)
        return FAIL(error, BK_ERROR_ARGUMENT, "the kernel, its name or its source is NULL");
    if (kernel->language != BK_OPENCL_C && kernel->language != BK_CUDA_C)
        return FAIL(error, BK_ERROR_ARGUMENT, "%d is no kernel language", (int)kernel->language);
    *source_bytes = strnlen(kernel->source, (size_t)BK_KERNEL_MAX_BYTES + 1);
    return *source_bytes <= BK_KERNEL_MAX_BYTES ||
           FAIL(error, BK_ERROR_ARGUMENT, "the source is longer than %d bytes",
                BK_KERNEL_MAX_BYTES);
}

const KnownKernel *catalogue_find(Catalogue *catalogue, const bk_kernel *kernel, bk_error *error) {
    Request request = {.catalogue = catalogue, .kernel = kernel};
    if (!check(kernel, &request.source_bytes, error))
        return NULL;
    Hash key = hash_extend_string(hash_bytes(kernel->source, request.source_bytes), kernel->name);
    request.key = hash_extend(key, &kernel->language, sizeof kernel->language);
    if (map_get(&catalogue->places, request.key) == MAP_ABSENT &&
        !arena_run(&catalogue->arena, add, &request, error))
        return NULL;
    return catalogue->kernels.items[map_get(&catalogue->places, request.key)];
}
