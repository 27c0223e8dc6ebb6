#include "runtime/tuning/entry.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* A line is "CHECKSUM VERSION KIND CLASS CANDIDATES WORK NANOSECONDS VARIANT[; NOTE]". Every
 * version starts with the first two, so that a newer line is not mistaken for a damaged one. */
enum { DIGEST_SIZE = 9, NOTE_LENGTH = 240 };

static const char version[] = "v1";
static const char *const kind_names[ENTRY_END] = {"compiling", "started", "timed",
                                                  "rejected",  "chosen",  "reset"};

typedef struct {
    char text[DIGEST_SIZE];
} Digest;

static Digest digest_of(Hash hash) {
    Digest digest = {{0}};
    for (int i = 0; i < DIGEST_SIZE - 1; i++)
        digest.text[i] = "0123456789abcdef"[hash.low >> 4 * i & 15];
    return digest;
}

const char *entry_text(const JournalEntry *entry, const char *note, char text[ENTRY_TEXT_SIZE]) {
    char class[WORK_TEXT_SIZE], work[WORK_TEXT_SIZE], variant[VARIANT_TEXT_SIZE];
    char *body = text + DIGEST_SIZE;
    size_t length = (size_t)snprintf(
        body, ENTRY_TEXT_SIZE - DIGEST_SIZE, "%s %s %s %s %s %" PRId64 " %s%s%.*s", version,
        kind_names[entry->kind], work_text(&entry->class, class),
        digest_of(families_fingerprint(entry->class.kind)).text, work_text(&entry->work, work),
        entry->nanoseconds, variant_text(&entry->variant, variant), *note ? "; " : "", NOTE_LENGTH,
        note);
    for (size_t i = 0; i < length; i++)
        if (body[i] < ' ' || body[i] > '~')
            body[i] = ' ';
    memcpy(text, digest_of(hash_bytes(body, length)).text, DIGEST_SIZE);
    body[-1] = ' ';
    memcpy(body + length, "\n", 2);
    return text;
}

typedef enum { LINE_CURRENT, LINE_REFUSED, LINE_DAMAGED } LineState;

static const char *next_field(char **rest) {
    const char *field = strsep(rest, " ");
    return field ? field : "";
}

static bool parse_trial(char *rest, JournalEntry *entry) {
    bk_error ignored;
    if (!work_parse(next_field(&rest), &entry->work, &ignored))
        return false;
    const char *time = next_field(&rest);
    char *end;
    entry->nanoseconds = strtoll(time, &end, 10);
    if (end == time || *end || entry->nanoseconds < 0 || !rest)
        return false;
    rest[strcspn(rest, ";")] = '\0';
    return variant_parse(rest, &entry->variant);
}

/* The checksum has held, so a line that makes no sense here is another version's. Whose candidates
 * it comes from does not matter: a variant is named in full. */
static LineState parse_body(char *rest, unsigned wanted, JournalEntry *entry) {
    if (strcmp(next_field(&rest), version) != 0)
        return LINE_REFUSED;
    const char *kind = next_field(&rest);
    while (entry->kind < ENTRY_END && strcmp(kind, kind_names[entry->kind]) != 0)
        entry->kind++;
    bk_error ignored;
    if (entry->kind == ENTRY_END || !work_parse(next_field(&rest), &entry->class, &ignored))
        return LINE_REFUSED;
    next_field(&rest);
    bool is_wanted = wanted >> entry->kind & 1;
    return !is_wanted || parse_trial(rest, entry) ? LINE_CURRENT : LINE_REFUSED;
}

static LineState parse_line(const char *line, size_t length, unsigned wanted, JournalEntry *entry) {
    char body[ENTRY_TEXT_SIZE];
    if (length <= DIGEST_SIZE || length >= sizeof body)
        return LINE_DAMAGED;
    length -= DIGEST_SIZE;
    memcpy(body, line + DIGEST_SIZE, length);
    body[length] = '\0';
    if (memcmp(line, digest_of(hash_bytes(body, length)).text, DIGEST_SIZE - 1) != 0 ||
        line[DIGEST_SIZE - 1] != ' ')
        return LINE_DAMAGED;
    return parse_body(body, wanted, entry);
}

/* A last line without its end is passed over: another process may be writing it. */
void entries_parse(Arena *arena, const char *text, size_t length, unsigned wanted,
                   JournalContents *contents) {
    const char *line = text, *end;
    for (int number = 1; (end = memchr(line, '\n', length - (size_t)(line - text)));
         line = end + 1, number++) {
        if (line == end || *line == '#')
            continue;
        JournalEntry entry = {0};
        LineState state = parse_line(line, (size_t)(end - line), wanted, &entry);
        contents->current_count += state == LINE_CURRENT;
        contents->refused_count += state == LINE_REFUSED;
        if (state == LINE_DAMAGED && contents->damaged_count++ == 0)
            contents->first_damaged_line = number;
        if (state == LINE_CURRENT && wanted >> entry.kind & 1)
            LIST_PUSH(arena, contents->entries, entry);
    }
}
