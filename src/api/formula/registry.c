#include "api/formula/registry.h"

#include <stdlib.h>

#include "api/formula/spelling.h"

enum { CACHE_BYTES = 8 << 20 };

void registry_free(Registry *registry) {
    if (!registry)
        return;
    arena_free(&registry->cache.arena);
    arena_free(&registry->arena);
    free(registry);
}

/* The arguments and the result of work in an arena. */
typedef struct {
    Registry *registry;
    Span text;
    Fault *fault;
    const Definition *definition;
    const char *spelling;
} Request;

static Hash program_key(Span text, const char *spelling) {
    return spelling ? hash_extend_string(span_hash(text), spelling) : span_hash(text);
}

static bool add_program(void *state, bk_error *error) {
    (void)error;
    const Request *request = state;
    Registry *registry = request->registry;
    ProgramCache *cache = &registry->cache;
    registry->texts_parsed++;
    Program *program =
        program_parse(&cache->arena, request->text, registry->definitions, request->fault);
    const char *spelling = request->spelling;
    if (!program ||
        (spelling && !spelling_order_parameters(&cache->arena, program, spelling, request->fault)))
        return false;
    LIST_PUSH(&cache->arena, cache->programs, program);
    map_put(&cache->arena, &cache->places, program_key(request->text, spelling),
            cache->programs.count - 1);
    return true;
}

const Program *registry_program(Registry *registry, Span text, const char *spelling, Fault *fault) {
    ProgramCache *cache = &registry->cache;
    int place = map_get(&cache->places, program_key(text, spelling));
    if (place != MAP_ABSENT)
        return cache->programs.items[place];

    if (cache->arena.bytes > CACHE_BYTES && registry->depth == 0) {
        arena_free(&cache->arena);
        *cache = (ProgramCache){0};
    }
    Request request = {.registry = registry, .text = text, .fault = fault, .spelling = spelling};
    if (!arena_run(&cache->arena, add_program, &request, &fault->error))
        return NULL;
    return cache->programs.items[cache->programs.count - 1];
}

static bool parse_body(Registry *registry, Span text, Definition *definition, Fault *fault) {
    const Program *program = program_parse(&registry->arena, text, registry->definitions, fault);
    if (!program)
        return false;
    if (program->result_count != 1)
        return FAULT(fault, program->results_at, "a function has one result, not %d",
                     program->result_count);
    definition->program = program;
    definition->arity = program->parameters.count;
    return true;
}

static bool add_definition(void *state, bk_error *error) {
    (void)error;
    const Request *request = state;
    Registry *registry = request->registry;
    Definition definition = *request->definition;
    if (!definition.function && !parse_body(registry, request->text, &definition, request->fault))
        return false;
    definition.name = arena_format(&registry->arena, "%s", definition.name);
    definition.previous = registry->definitions;
    registry->definitions = arena_copy(&registry->arena, &definition, sizeof definition);
    return true;
}

bool registry_define(Registry *registry, const Definition *definition, Span text, Fault *fault) {
    Request request = {registry, text, fault, definition, NULL};
    return arena_run(&registry->arena, add_definition, &request, &fault->error);
}

static bool add_string(void *state, bk_error *error) {
    (void)error;
    const Request *request = state;
    Registry *registry = request->registry;
    Arena *arena = &registry->arena;
    LIST_PUSH(arena, registry->strings, arena_format(arena, "%s", request->text.start));
    map_put(arena, &registry->string_places, span_hash(request->text), registry->strings.count - 1);
    return true;
}

const char *registry_intern(Registry *registry, const char *string) {
    Request request = {.registry = registry, .text = span_of(string)};
    int place = map_get(&registry->string_places, span_hash(request.text));
    if (place != MAP_ABSENT)
        return registry->strings.items[place];
    bk_error ignored;
    if (!arena_run(&registry->arena, add_string, &request, &ignored))
        return NULL;
    return registry->strings.items[registry->strings.count - 1];
}
