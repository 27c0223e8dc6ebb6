#include "runtime/devices/device_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/numbers.h"
#include "os/files.h"

/* Bit n stands for the n-th of `tags`, and the next for any platform that has no tag. */
typedef unsigned PlatformSet;

static const char *const tags[] = {"HOST", "CUDA", "AMD", "INTEL", "NVIDIA", "POCL"};
enum { ON_HOST = 1, ON_CUDA = 2, EVERYWHERE = (2 << COUNT_OF(tags)) - 1 };

static const char *const titles[] = {"#device_definition", "#device_capabilities",
                                     "#device_settings",   "#device_autotuning",
                                     "#device_scheduling", "#interpreter_setting"};

static const char blanks[] = " \t\r\n\v\f";

/* An `@Name@TAG` and what follows it. */
struct Mention {
    const char *name;
    PlatformSet platforms;
    int definition;           /* the place of the name's first mention, */
    LIST(const char *) words; /* which has these, */
    DeviceSettings settings;  /* while the others have these */
    WordSet given;
};

typedef struct {
    DeviceFile *file;
    const char *name, *text;
    size_t length;
    char *at;
    int line;
    int mention; /* the place of the one that words belong to, or -1 */
} Parser;

static int place_in(const char *const *list, int count, const char *word) {
    int place = 0;
    while (place < count && strcmp(list[place], word) != 0)
        place++;
    return place;
}

static PlatformSet platform_bit(const char *tag) {
    return 1U << place_in(tags, COUNT_OF(tags), tag);
}

static bool parse_tags(char *list, PlatformSet *platforms, bk_error *error) {
    *platforms = list ? 0 : EVERYWHERE;
    while (list) {
        const char *tag = strsep(&list, "@");
        if (platform_bit(tag) == platform_bit(""))
            return FAIL(error, BK_ERROR_INPUT,
                        "unknown platform '%.64s'; the tags are AMD, INTEL, NVIDIA and POCL for "
                        "OpenCL, CUDA and HOST",
                        tag);
        *platforms |= platform_bit(tag);
    }
    return true;
}

static bool begin_mention(Parser *parser, char *token, bk_error *error) {
    DeviceFile *file = parser->file;
    Mention mention = {.name = strsep(&token, "@")};
    if (!*mention.name)
        return FAIL(error, BK_ERROR_INPUT, "a device's name must follow '@'");
    if (!parse_tags(token, &mention.platforms, error))
        return false;
    while (mention.definition < file->mentions.count &&
           strcmp(file->mentions.items[mention.definition].name, mention.name) != 0)
        mention.definition++;
    parser->mention = file->mentions.count;
    if (mention.definition == parser->mention) {
        file->may_select_cuda |= (mention.platforms & ON_CUDA) != 0;
        file->may_select_opencl |= mention.platforms > (ON_HOST | ON_CUDA);
    }
    LIST_PUSH(&file->arena, file->mentions, mention);
    return true;
}

static bool take_token(Parser *parser, char *token, bk_error *error) {
    DeviceFile *file = parser->file;
    bool has_mention = parser->mention >= 0;
    bool is_defining =
        has_mention && file->mentions.items[parser->mention].definition == parser->mention;
    if (strcmp(token, "EnableInterpreter") == 0 || strcmp(token, "DisableInterpreter") == 0) {
        file->disables_interpreter = token[0] == 'D';
        return true;
    }
    /* A lone @ is a word of many a processor's name. */
    if (token[0] == '@' && (token[1] || !is_defining))
        return begin_mention(parser, token + 1, error);
    if (!has_mention)
        return device_settings_assign(&(DeviceSettings){0}, &(WordSet){0}, token, error) &&
               FAIL(error, BK_ERROR_INPUT, "'%.64s' belongs after a device's @Name", token);
    Mention *mention = &file->mentions.items[parser->mention];
    if (is_defining) {
        LIST_PUSH(&file->arena, mention->words, token);
        return true;
    }
    if (!device_settings_assign(&mention->settings, &mention->given, token, error))
        return false;
    file->top_priority = (int)max_i64(file->top_priority, mention->settings.priority);
    return true;
}

static bool parse_line(Parser *parser, char *line, bk_error *error) {
    for (char *token; (token = strsep(&line, blanks));) {
        if (!*token || place_in(titles, COUNT_OF(titles), token) < COUNT_OF(titles))
            continue;
        char *comment = strchr(token, '#');
        if (comment)
            *comment = '\0';
        if (*token && !take_token(parser, token, error))
            return false;
        if (comment)
            break;
    }
    return true;
}

static bool is_blank_line(const char *line) {
    return strspn(line, blanks) >= strcspn(line, "\n");
}

/*
 * Files in use have prose in them, which Chai passes over. A paragraph counts as prose if it has
 * several words, ends like a sentence and has none of the marks of the format.
 */
static bool is_prose(const char *paragraph) {
    const char *end = paragraph;
    while (!is_blank_line(end))
        end += strcspn(end, "\n") + (strchr(end, '\n') != NULL);
    while (end > paragraph && strchr(blanks, end[-1]))
        end--;
    const char *start = paragraph + strspn(paragraph, blanks);
    return start + strcspn(start, blanks) < end && start + strcspn(start, "@=#") >= end &&
           strchr(".!?", end[-1]);
}

/* Editors and web pages leave byte-order marks and no-break spaces. */
static void blank_out(char *text, const char *mark) {
    for (char *found = text; (found = strstr(found, mark));)
        memset(found, ' ', strlen(mark));
}

/* A terminated copy in UTF-8, with LF for each line end. */
static bool copy_text(Parser *parser, bk_error *error) {
    const char *from = parser->text, *encoding = wide_encoding_of(from, parser->length);
    size_t room = 2 * parser->length;
    char *start = parser->at = arena_allocate(&parser->file->arena, room + 1), *end = start;
    if (!encoding)
        end = mempcpy(start, from, parser->length);
    else if (!decode_text(encoding, &from, from + parser->length, true, &end, start + room, error))
        return false;
    if (start + strlen(start) < end)
        return FAIL(error, BK_ERROR_INPUT, "it has zero bytes: save it as UTF-8 text");
    for (char *at = start; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    return true;
}

static bool parse(void *state, bk_error *error) {
    Parser *parser = state;
    Arena *arena = &parser->file->arena;
    parser->file->name = arena_format(arena, "%s", parser->name);
    if (!copy_text(parser, error))
        return false;
    blank_out(parser->at, UTF8_MARK);
    blank_out(parser->at, "\xC2\xA0");

    bool follows_blank = false, in_prose = false;
    for (; parser->at; parser->line++) {
        bool is_blank = is_blank_line(parser->at);
        in_prose = !is_blank && (follows_blank ? is_prose(parser->at) : in_prose);
        follows_blank = is_blank;
        char *line = strsep(&parser->at, "\n");
        if (!in_prose && !parse_line(parser, line, error))
            return false;
    }
    return true;
}

static bool refuse_size(const char *name, bk_error *error) {
    return FAIL(error, BK_ERROR_INPUT, "%s: a device file has at most %d KiB", name,
                DEVICE_FILE_BYTES >> 10);
}

bool device_file_parse(DeviceFile *file, const char *name, const char *text, size_t length,
                       bk_error *error) {
    if (length > DEVICE_FILE_BYTES)
        return refuse_size(name, error);
    Parser parser = {file, name, text, length, .line = 1, .mention = -1};
    if (arena_run(&file->arena, parse, &parser, error))
        return true;
    error_prefix(error, "%s:%d: ", name, parser.line);
    return false;
}

bool device_file_read(DeviceFile *file, const char *path, bk_error *error) {
    size_t length;
    char *text = file_read(path, DEVICE_FILE_BYTES, &length);
    if (!text && errno == EFBIG)
        return refuse_size(path, error);
    if (!text)
        return FAIL(error, BK_ERROR_INPUT, "cannot read the device file %s: %s", path,
                    errno == EINVAL ? "it is not a regular file" : strerror(errno));
    bool parsed = device_file_parse(file, path, text, length, error);
    free(text);
    return parsed;
}

void device_file_free(DeviceFile *file) {
    arena_free(&file->arena);
}

static bool defines(const Mention *definition, const DeviceInfo *device) {
    bool matches = definition->platforms & platform_bit(device->platform);
    for (int i = 0; matches && i < definition->words.count; i++) {
        const char *word = definition->words.items[i];
        matches = strstr(device->name, word) || strstr(device->vendor, word);
    }
    return matches;
}

DeviceSettings device_file_settings(const DeviceFile *file, const DeviceInfo *device) {
    DeviceSettings settings = default_device_settings;
    settings.is_selected = settings.evergreen = settings.fp64 = false;
    for (int i = 0; i < file->mentions.count; i++) {
        const Mention *mention = &file->mentions.items[i];
        if ((mention->platforms & platform_bit(device->platform)) &&
            defines(&file->mentions.items[mention->definition], device)) {
            settings.is_selected = true;
            device_settings_copy(&settings, &mention->settings, mention->given);
        }
    }
    return settings;
}
