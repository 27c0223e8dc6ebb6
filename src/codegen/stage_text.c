#include "codegen/stage_text.h"

#include <string.h>

#include "codegen/embedded.h"

typedef struct {
    Text *out;
    Text undefinitions;
    const char *text;
    int number;
} Stage;

static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *word_before(Arena *arena, const char *end) {
    const char *start = end;
    while (is_word_character(start[-1]))
        start--;
    return arena_format(arena, "%.*s", (int)(end - start), start);
}

static void rename_word(Stage *stage, const char *name) {
    text_line(stage->out, "#define %s %s_%d", name, name, stage->number);
    text_line(&stage->undefinitions, "#undef %s", name);
}

/* A template that is included for several types names its functions through macros. */
static void rename_definition(Stage *stage, const char *name) {
    Arena *arena = stage->out->arena;
    const char *macro = arena_format(arena, "#define %s ", name), *at = strstr(stage->text, macro);
    if (!at)
        rename_word(stage, name);
    for (; at; at = strstr(at + 1, macro))
        rename_word(stage, word_before(arena, strchr(at, '\n')));
}

/* Definitions start in the first column, and a type's name ends its line. */
static void read_line(Stage *stage, const char *line, const char *end) {
    Arena *arena = stage->out->arena;
    if (starts_with(line, "#define ")) {
        const char *name = line + strlen("#define ");
        text_line(&stage->undefinitions, "#undef %.*s", (int)strcspn(name, " (\n"), name);
    } else if (starts_with(line, "FN ")) {
        rename_definition(stage, word_before(arena, strchr(line, '(')));
    } else if ((starts_with(line, "typedef ") || starts_with(line, "} ")) && end[-1] == ';') {
        rename_definition(stage, word_before(arena, end - 1));
    }
}

void append_stage_text(Text *out, const Launch *launch, int number) {
    Text whole = text_new(out->arena);
    text_add(&whole, launch->definitions.data);
    for (int i = 0; i < MAX_TEMPLATES && launch->templates[i] != fused_entry_text; i++)
        text_add(&whole, launch->templates[i]);

    Stage stage = {out, text_new(out->arena), whole.data, number};
    for (const char *line = whole.data, *end; (end = strchr(line, '\n')); line = end + 1)
        read_line(&stage, line, end);
    text_format(out, "%s%s\n", whole.data, stage.undefinitions.data);
}
