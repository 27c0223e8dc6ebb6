#include "api/formula/spelling.h"

#include <string.h>

#include "api/formula/lexer.h"

typedef struct {
    LIST(Span) names; /* empty for an argument that spells none */
    LIST(bool) are_members;
} Arguments;

static const char *past_literal(const char *quote) {
    const char *end = quote + 1;
    while (*end && *end != *quote)
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return *end ? end + 1 : end;
}

static const char *end_of_argument(const char *at) {
    for (int depth = 0; *at && (depth > 0 || *at != ',');) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        at = *at == '"' || *at == '\'' ? past_literal(at) : at + 1;
    }
    return at;
}

/* `x` spells a name, and so, less surely, do `s.x` and `p->x`. */
static void add_argument(Arena *arena, Arguments *arguments, const char *start, const char *end) {
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    const char *last = end;
    while (last > start && last[-1] != '.' &&
           !(last - start > 1 && last[-2] == '-' && last[-1] == '>'))
        last--;
    Span name = {last, (int)(end - last)};
    LIST_PUSH(arena, arguments->names, lexer_is_name(name) ? name : span_of(""));
    LIST_PUSH(arena, arguments->are_members, last > start);
}

static Arguments split_arguments(Arena *arena, const char *spelling) {
    Arguments arguments = {0};
    for (const char *start = spelling; *start;) {
        const char *end = end_of_argument(start);
        add_argument(arena, &arguments, start, end);
        start = *end ? end + 1 : end;
    }
    return arguments;
}

/* The places of the names, if they are distinct and free and include every parameter. Else NULL. */
static int *match_all(Arena *arena, const Program *program, int count, const Span *names) {
    int *places = ARENA_NEW(arena, int, count + 1);
    bool *is_taken = ARENA_NEW(arena, bool, program->names.count + 1);
    int parameters = 0;
    for (int i = 0; i < count; i++) {
        int place = places[i] = program_find_name(program, names[i]);
        if (place == MAP_ABSENT || !program->names.items[place].is_free || is_taken[place])
            return NULL;
        is_taken[place] = true;
        parameters += program->names.items[place].constant < 0;
    }
    return parameters == program->parameters.count ? places : NULL;
}

bool spelling_is_shuffled(Arena *arena, const Program *program, const Span *names) {
    const IntList *parameters = &program->parameters;
    if (program->lists_parameters || parameters->count < 2)
        return false;
    const int *places = match_all(arena, program, parameters->count, names);
    return places &&
           memcmp(places, parameters->items, (size_t)parameters->count * sizeof *places) != 0;
}

/* Fails if argument `i` spells a parameter other than its own. */
static bool check_place(const Program *program, int i, Span name, Fault *fault) {
    int place = program_find_name(program, name), own = program->parameters.items[i];
    if (place == MAP_ABSENT || place == own)
        return true;
    const Name *names = program->names.items;
    if (!names[place].is_free || names[place].constant >= 0)
        return true;
    return FAULT(fault, names[own].at,
                 "operand %d is spelt '%.*s', but by its place it would be '%.*s'; pass only "
                 "variables with the formula's names, or list the names in the operands' order, "
                 "as in \"(a, b) -> ...\"",
                 i + 1, SPAN_TEXT(name), SPAN_TEXT(names[own].text));
}

bool spelling_order_parameters(Arena *arena, Program *program, const char *spelling, Fault *fault) {
    if (program->lists_parameters)
        return true;
    Arguments arguments = split_arguments(arena, spelling);
    int count = arguments.names.count;
    const int *places = match_all(arena, program, count, arguments.names.items);
    bool has_member = false;
    for (int i = 0; i < count; i++)
        has_member |= arguments.are_members.items[i];
    if (places && !has_member) {
        program->parameters.count = 0;
        for (int i = 0; i < count; i++)
            LIST_PUSH(arena, program->parameters, places[i]);
        return true;
    }
    for (int i = 0; i < count && count == program->parameters.count; i++)
        if ((places || !arguments.are_members.items[i]) &&
            !check_place(program, i, arguments.names.items[i], fault))
            return false;
    return true;
}
