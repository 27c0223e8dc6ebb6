#include "formula/spelling.h"

#include <string.h>

#include "formula/lexer.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct {
    LIST(Span) names;    /* empty for an argument that spells none */
    LIST(bool) are_bare; /* the name and nothing else */
} Arguments;

static const char *past_literal(const char *quote) {
    const char *end = quote + 1;
    while (*end && *end != *quote)
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return *end ? end + 1 : end;
}

/* The first of `stops` outside brackets and literals, or the end. */
static const char *find_outermost(const char *at, const char *stops) {
    for (int depth = 0; *at && (depth > 0 || !strchr(stops, *at));) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        at = *at == '"' || *at == '\'' ? past_literal(at) : at + 1;
    }
    return at;
}

static Span word_at(const char *at) {
    return (Span){at, (int)strspn(at, WORD_CHARACTERS)};
}

static bool take(const char **at, const char *text) {
    bool is_there = strncmp(*at, text, strlen(text)) == 0;
    *at += is_there ? strlen(text) : 0;
    return is_there;
}

static bool is_number_type(Span word) {
    return span_is(word, "double") || span_is(word, "float") || span_is(word, "int") ||
           span_is(word, "long") || span_is(word, "unsigned") ||
           (word.length > 2 && strncmp(word.start + word.length - 2, "_t", 2) == 0);
}

/* After a '('. Only the type tells `(double)*n` from `(a)*n`. */
static const char *past_cast(const char *at) {
    const char *next = at + strspn(at, WORD_CHARACTERS " ");
    if (!take(&next, ")"))
        return at;
    next += strspn(next, " ");
    return *next == '(' || word_at(next).length > 0 || is_number_type(word_at(at)) ? next : at;
}

static const char *past_prefixes(const char *at) {
    for (;;) {
        at += strspn(at, " *-");
        if (take(&at, "("))
            at = past_cast(at);
        else if (take(&at, "static_cast<"))
            at += strcspn(at, "(");
        else if (!take(&at, "std::move"))
            return at;
    }
}

/* `x` spells a name, and so, less surely, do `(x)`, `*x`, `-x`, `(double)x`, `x[i]` and `s.x`. */
static Span name_spelt(const char *start, const char *end) {
    Span name = word_at(past_prefixes(start));
    for (const char *at = name.start + name.length; lexer_is_name(name);) {
        at += strspn(at, " )");
        if (at >= end)
            return name;
        if (take(&at, "[")) {
            at = find_outermost(at, "]");
            take(&at, "]");
        } else if (take(&at, ".") || take(&at, "->")) {
            name = word_at(at + strspn(at, " "));
            at = name.start + name.length;
        } else {
            break;
        }
    }
    return span_of("");
}

static void add_argument(Arena *arena, Arguments *arguments, const char *start, const char *end) {
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    Span name = name_spelt(start, end);
    LIST_PUSH(arena, arguments->names, name);
    LIST_PUSH(arena, arguments->are_bare, name.length == end - start);
}

static Arguments split_arguments(Arena *arena, const char *spelling) {
    Arguments arguments = {0};
    for (const char *start = spelling; *start;) {
        const char *end = find_outermost(start, ",");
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

static bool is_in_place(const Program *program, const Span *names, int i) {
    return program_find_name(program, names[i]) == program->parameters.items[i];
}

/* One that repeats a name that is in its place, as in `a.x, b.x`, does not count unless bare. */
static int find_misplaced(const Program *program, const Span *names, const bool *are_bare) {
    const IntList *parameters = &program->parameters;
    for (int i = 0; i < parameters->count; i++) {
        int place = program_find_name(program, names[i]);
        if (place == MAP_ABSENT || place == parameters->items[i])
            continue;
        for (int k = 0; k < parameters->count; k++)
            if (parameters->items[k] == place &&
                ((are_bare && are_bare[i]) || !is_in_place(program, names, k)))
                return i;
    }
    return -1;
}

static const Name *parameter_at(const Program *program, int i) {
    return &program->names.items[program->parameters.items[i]];
}

bool spelling_check_call(const Program *callee, const Span *names, int at, Fault *fault) {
    int i = callee->lists_parameters ? -1 : find_misplaced(callee, names, NULL);
    return i < 0 || FAULT(fault, at,
                          "argument %d is spelt '%.*s', but by its place it would be this "
                          "function's '%.*s'; list the order of the names in its definition, as in "
                          "\"(a, b) -> ...\"",
                          i + 1, SPAN_TEXT(names[i]), SPAN_TEXT(parameter_at(callee, i)->text));
}

bool spelling_order_parameters(Arena *arena, Program *program, const char *spelling, Fault *fault) {
    if (program->lists_parameters)
        return true;
    Arguments arguments = split_arguments(arena, spelling);
    int count = arguments.names.count;
    const Span *names = arguments.names.items;
    const int *places = match_all(arena, program, count, names);
    bool are_all_bare = true;
    for (int i = 0; i < count; i++)
        are_all_bare &= arguments.are_bare.items[i];
    if (places && are_all_bare) {
        program->parameters.count = 0;
        for (int i = 0; i < count; i++)
            LIST_PUSH(arena, program->parameters, places[i]);
        return true;
    }
    if (count == 0 || count != program->parameters.count)
        return true; /* for the evaluation to refuse, if it must */
    int i = find_misplaced(program, names, arguments.are_bare.items);
    return i < 0 ||
           FAULT(fault, parameter_at(program, i)->at,
                 "operand %d is spelt '%.*s', but by its place it would be '%.*s'; pass only "
                 "plain variables with the formula's names, or list the names in the operands' "
                 "order, as in \"(a, b) -> ...\"",
                 i + 1, SPAN_TEXT(names[i]), SPAN_TEXT(parameter_at(program, i)->text));
}
