#include "codegen/library.h"

#include <pthread.h>
#include <string.h>

#include "codegen/library_source.h"

/* A stretch of text. */
typedef struct {
    const char *start, *end;
} Span;

typedef struct {
    Span name;
    int definition;
} Symbol;

/* Several times what the library has. Its test fails if any definition is left out. */
enum { MAX_SYMBOLS = 4096, SLOT_COUNT = 2 * MAX_SYMBOLS };

/* In source order, which puts dependencies first. Written once. */
static struct {
    Span definitions[MAX_SYMBOLS];
    Symbol symbols[MAX_SYMBOLS];
    int definition_count, symbol_count;
    uint16_t slots[SLOT_COUNT]; /* 1 + a symbol's number, or 0 */
} library;

static size_t length_of(Span span) {
    return (size_t)(span.end - span.start);
}

static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static const char *skip_comment(const char *at) {
    if (at[1] == '/')
        return at + strcspn(at, "\n");
    const char *close = strstr(at + 2, "*/");
    return close ? close + 2 : at + strlen(at);
}

/* The first name or number from `at` on, or an empty span if there is none before `end`. */
static Span next_word(const char *at, const char *end) {
    while (at < end && !is_word_character(*at))
        at = at[0] == '/' && (at[1] == '*' || at[1] == '/') ? skip_comment(at) : at + 1;
    Span word = {at, at};
    while (word.end < end && is_word_character(*word.end))
        word.end++;
    return word;
}

/* The slot that holds this name, or the empty one where it belongs. */
static uint16_t *slot_of(Span name) {
    uint32_t hash = 2166136261U;
    for (const char *at = name.start; at < name.end; at++)
        hash = (hash ^ (uint8_t)*at) * 16777619U;
    for (;; hash++) {
        uint16_t *slot = &library.slots[hash % SLOT_COUNT];
        if (!*slot)
            return slot;
        Span held = library.symbols[*slot - 1].name;
        if (length_of(held) == length_of(name) && !memcmp(held.start, name.start, length_of(name)))
            return slot;
    }
}

/* Gives a name to the definition being read: the last word before `at`. */
static void add_symbol(const char *at) {
    while (!is_word_character(at[-1]))
        at--;
    Span name = {at, at};
    while (is_word_character(name.start[-1]))
        name.start--;
    if (library.symbol_count == MAX_SYMBOLS)
        return;
    library.symbols[library.symbol_count++] = (Symbol){name, library.definition_count};
    *slot_of(name) = (uint16_t)library.symbol_count;
}

/* Past the brace that closes the one at `at`. */
static const char *skip_braces(const char *at) {
    for (int depth = 0;; at += strcspn(at, "{}")) {
        depth += *at++ == '{' ? 1 : -1;
        if (depth == 0)
            return at;
    }
}

static void add_enumerators(const char *open, const char *close) {
    for (Span name = next_word(open, close); length_of(name) > 0;) {
        add_symbol(name.end);
        name = next_word(name.end + strcspn(name.end, ",}"), close);
    }
}

/* Reads a function, table, typedef or enum, and returns its end. */
static const char *read_definition(const char *start) {
    const char *mark = start + strcspn(start, "([={;");
    if (*mark == '{') {
        const char *close = skip_braces(mark), *end = strchr(close, ';');
        if (!strncmp(start, "enum", strlen("enum")))
            add_enumerators(mark, close);
        else
            add_symbol(end);
        return end + 1;
    }
    add_symbol(mark);
    return *mark == '(' ? skip_braces(strchr(mark, '{')) : strchr(mark, ';') + 1;
}

static void build_index(void) {
    const char *at = library_source_text;
    while (*(at += strspn(at, " \n")) && library.definition_count < MAX_SYMBOLS) {
        Span definition = {at, read_definition(at)};
        library.definitions[library.definition_count++] = definition;
        at = definition.end;
    }
}

static void ensure_index(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_index);
}

static void mark_named(Span text, bool *used) {
    for (Span word = next_word(text.start, text.end); length_of(word) > 0;
         word = next_word(word.end, text.end)) {
        int slot = *slot_of(word);
        if (slot)
            used[library.symbols[slot - 1].definition] = true;
    }
}

void library_append_used(Text *out, int count, const char *const *texts) {
    ensure_index();
    bool used[MAX_SYMBOLS] = {false};
    for (int i = 0; i < count; i++)
        if (texts[i])
            mark_named((Span){texts[i], texts[i] + strlen(texts[i])}, used);
    for (int i = library.definition_count - 1; i >= 0; i--)
        if (used[i])
            mark_named(library.definitions[i], used);
    for (int i = 0; i < library.definition_count; i++) {
        if (used[i]) {
            text_append(out, library.definitions[i].start, length_of(library.definitions[i]));
            text_add(out, "\n\n");
        }
    }
}

bool library_has(const char *name) {
    ensure_index();
    return *slot_of((Span){name, name + strlen(name)}) != 0;
}
