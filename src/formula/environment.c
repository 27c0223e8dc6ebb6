#include "formula/environment.h"

#include <stdlib.h>

#include "formula/spelling.h"

enum { CACHE_BYTES = 8 << 20 };

void environment_free(Environment *environment) {
    if (!environment)
        return;
    arena_free(&environment->cache.arena);
    arena_free(&environment->arena);
    free(environment);
}

/* The arguments and the result of work in an arena. */
typedef struct {
    Environment *environment;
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
    Environment *environment = request->environment;
    ProgramCache *cache = &environment->cache;
    environment->texts_parsed++;
    Program *program =
        program_parse(&cache->arena, request->text, environment->definitions, request->fault);
    const char *spelling = request->spelling;
    if (!program ||
        (spelling && !spelling_order_parameters(&cache->arena, program, spelling, request->fault)))
        return false;
    LIST_PUSH(&cache->arena, cache->programs, program);
    map_put(&cache->arena, &cache->places, program_key(request->text, spelling),
            cache->programs.count - 1);
    return true;
}

const Program *environment_program(Environment *environment, Span text, const char *spelling,
                                   Fault *fault) {
    ProgramCache *cache = &environment->cache;
    int place = map_get(&cache->places, program_key(text, spelling));
    if (place != MAP_ABSENT)
        return cache->programs.items[place];

    if (cache->arena.bytes > CACHE_BYTES && environment->depth == 0) {
        arena_free(&cache->arena);
        *cache = (ProgramCache){0};
    }
    Request request = {
        .environment = environment, .text = text, .fault = fault, .spelling = spelling};
    if (!arena_run(&cache->arena, add_program, &request, &fault->error))
        return NULL;
    return cache->programs.items[cache->programs.count - 1];
}

static bool parse_body(Environment *environment, Span text, Definition *definition, Fault *fault) {
    const Program *program =
        program_parse(&environment->arena, text, environment->definitions, fault);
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
    Environment *environment = request->environment;
    Definition definition = *request->definition;
    if (!definition.function &&
        !parse_body(environment, request->text, &definition, request->fault))
        return false;
    definition.name = arena_format(&environment->arena, "%s", definition.name);
    definition.previous = environment->definitions;
    environment->definitions = arena_copy(&environment->arena, &definition, sizeof definition);
    return true;
}

bool environment_define(Environment *environment, const Definition *definition, Span text,
                        Fault *fault) {
    Request request = {environment, text, fault, definition, NULL};
    return arena_run(&environment->arena, add_definition, &request, &fault->error);
}

static bool add_string(void *state, bk_error *error) {
    (void)error;
    const Request *request = state;
    Environment *environment = request->environment;
    Arena *arena = &environment->arena;
    LIST_PUSH(arena, environment->strings, arena_format(arena, "%s", request->text.start));
    map_put(arena, &environment->string_places, span_hash(request->text),
            environment->strings.count - 1);
    return true;
}

const char *environment_intern(Environment *environment, const char *string) {
    Request request = {.environment = environment, .text = span_of(string)};
    int place = map_get(&environment->string_places, span_hash(request.text));
    if (place != MAP_ABSENT)
        return environment->strings.items[place];
    bk_error ignored;
    if (!arena_run(&environment->arena, add_string, &request, &ignored))
        return NULL;
    return environment->strings.items[environment->strings.count - 1];
}
