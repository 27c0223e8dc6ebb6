#include "io/npy/header.h"

#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "io/formats.h"
#include "io/text/word.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host's byte order is taken for '<'");

enum { LONGEST_HEADER = 1 << 20 };

/* The types that Beck lacks, and reads as wider ones. */
static const NpyType widened[] = {
    {'i', 1, BK_I32}, {'i', 2, BK_I32}, {'u', 2, BK_U32}, {'f', 2, BK_F32}};

/* The other spellings that numpy.dtype takes, with the sizes that they have on 64-bit Linux. */
static const struct {
    const char *code, *others;
} spellings[] = {
    {"b1", "? bool bool_ bool8"},
    {"i1", "b int8 byte"},
    {"u1", "B uint8 ubyte"},
    {"i2", "h int16 short"},
    {"u2", "H uint16 ushort"},
    {"i4", "i int32 intc"},
    {"u4", "I uint32 uintc"},
    {"i8", "l q p n int64 int int_ int0 intp long longlong"},
    {"u8", "L Q P N uint64 uint uint0 uintp ulong ulonglong"},
    {"f2", "e float16 half"},
    {"f4", "f float32 single"},
    {"f8", "d float64 float float_ double"},
};

NpyType npy_type_of(bk_dtype dtype) {
    return (NpyType){dtype_infos[dtype].npy_kind, (uint8_t)dtype_size(dtype), dtype};
}

/* The functions below step through a terminated string. */
static char peek(const char **at) {
    *at += strspn(*at, " \t\r\n");
    return **at;
}

static bool take(const char **at, const char *token) {
    size_t length = strlen(token);
    if (!peek(at) || strncmp(*at, token, length) != 0)
        return false;
    *at += length;
    return true;
}

static bool take_string(const char **at, Word *string) {
    char quote = peek(at);
    const char *end = quote == '\'' || quote == '"' ? strchr(*at + 1, quote) : NULL;
    if (!end)
        return false;
    *string = (Word){*at + 1, (size_t)(end - *at - 1)};
    *at = end + 1;
    return true;
}

static bool string_is(Word string, const char *text) {
    return string.length == strlen(text) && memcmp(string.text, text, string.length) == 0;
}

static bool malformed(const char *at, const char *expected, bk_error *error) {
    return FAIL(error, BK_ERROR_INPUT, "the .npy header is malformed: expected %s at \"%s\"",
                expected, excerpt_of((Word){at, strcspn(at, "\n")}).text);
}

static const char *family_of(char kind) {
    switch (kind) {
    case 'c':
    case 'F':
    case 'D':
    case 'G':
        return "complex values";
    case 'f':
    case 'g':
        return "long double values";
    case 'O':
        return "Python objects";
    case 'V':
        return "structured values";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates and times";
    default:
        return "values of this type";
    }
}

static Word plain_spelling(Word code) {
    for (int i = 0; i < COUNT_OF(spellings); i++)
        for (const char *other = spellings[i].others; *other; other += *other == ' ') {
            size_t length = strcspn(other, " ");
            if (length == code.length && memcmp(other, code.text, length) == 0)
                return (Word){spellings[i].code, 2};
            other += length;
        }
    return code;
}

static bool parse_type(const char **at, NpyHeader *header, bk_error *error) {
    if (peek(at) == '[' || peek(at) == '(')
        return FAIL(error, BK_ERROR_INPUT, "structured values are not supported: save one field");
    Word name;
    if (!take_string(at, &name))
        return malformed(*at, "a type", error);
    header->is_big_endian = name.text[0] == '>';
    size_t order = strchr("<>|=", name.text[0]) != NULL;
    Word code = plain_spelling(word_from(name, order));
    for (int i = 0; i < DTYPE_COUNT + COUNT_OF(widened) && code.length == 2; i++) {
        header->type = i < DTYPE_COUNT ? npy_type_of((bk_dtype)i) : widened[i - DTYPE_COUNT];
        if (code.text[0] == header->type.kind && code.text[1] == '0' + header->type.size)
            return true;
    }
    return FAIL(error, BK_ERROR_INPUT, "%s ('%s') are not supported", family_of(code.text[0]),
                excerpt_of(name).text);
}

static bool parse_order(const char **at, NpyHeader *header, bk_error *error) {
    header->is_column_major = take(at, "True");
    return header->is_column_major || take(at, "False") || malformed(*at, "True or False", error);
}

static bool parse_extent(const char **at, int64_t *extent, bk_error *error) {
    if (peek(at) < '0' || **at > '9')
        return malformed(*at, "an extent", error);
    for (*extent = 0; **at >= '0' && **at <= '9'; ++*at)
        if (__builtin_mul_overflow(*extent, 10, extent) ||
            __builtin_add_overflow(*extent, **at - '0', extent))
            return FAIL(error, BK_ERROR_INPUT, "the size is too large: an extent passes 2^63");
    take(at, "L"); /* from Python 2 */
    return true;
}

static bool parse_shape(const char **at, NpyHeader *header, bk_error *error) {
    bk_shape *shape = &header->shape;
    if (!take(at, "("))
        return malformed(*at, "a shape", error);
    for (shape->rank = 0; !take(at, ")"); shape->rank++) {
        if (shape->rank == BK_MAX_RANK)
            return FAIL(error, BK_ERROR_INPUT, "the array has more than %d axes", BK_MAX_RANK);
        if (!parse_extent(at, &shape->dims[shape->rank], error))
            return false;
        if (!take(at, ",") && peek(at) != ')')
            return malformed(*at, "',' or ')'", error);
    }
    return true;
}

static const struct {
    const char *name;
    bool (*parse)(const char **at, NpyHeader *header, bk_error *error);
} keys[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static bool parse_item(const char **at, NpyHeader *header, bool *seen, bk_error *error) {
    const char *start = *at;
    Word name;
    if (take_string(at, &name) && take(at, ":"))
        for (int i = 0; i < COUNT_OF(keys); i++)
            if (string_is(name, keys[i].name) && !seen[i]) {
                seen[i] = true;
                return keys[i].parse(at, header, error);
            }
    return malformed(start, "each of 'descr', 'fortran_order' and 'shape' once", error);
}

static bool parse_dictionary(const char *at, NpyHeader *header, bk_error *error) {
    bool seen[COUNT_OF(keys)] = {false};
    if (!take(&at, "{"))
        return malformed(at, "'{'", error);
    while (!take(&at, "}")) {
        if (!parse_item(&at, header, seen, error))
            return false;
        if (!take(&at, ",") && peek(&at) != '}')
            return malformed(at, "',' or '}'", error);
    }
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (!seen[i])
            return FAIL(error, BK_ERROR_INPUT, "the .npy header lacks '%s'", keys[i].name);
    return !peek(&at) || malformed(at, "nothing more", error);
}

static bool read_part(Input *input, void *data, size_t bytes, bk_error *error) {
    return input_read(input, data, bytes) == bytes ||
           FAIL(error, BK_ERROR_INPUT, "the file is truncated: it ends inside the .npy header");
}

bool npy_parse_header(Input *input, NpyHeader *header, bk_error *error) {
    struct {
        char signature[sizeof NPY_SIGNATURE - 1];
        uint8_t major, minor;
    } start;
    if (!read_part(input, &start, sizeof start, error))
        return false;
    if (start.major < 1 || start.major > 3 || start.minor != 0)
        return FAIL(error, BK_ERROR_INPUT, "version %d.%d of .npy is not known; 1.0 to 3.0 are",
                    start.major, start.minor);
    uint32_t length = 0;
    if (!read_part(input, &length, start.major == 1 ? 2 : 4, error))
        return false;
    if (length > LONGEST_HEADER)
        return FAIL(error, BK_ERROR_INPUT, "the .npy header is too large: it claims %u bytes",
                    length);
    char *text = calloc(length + 1, 1);
    if (!text)
        return FAIL_NO_MEMORY(error);
    *header = (NpyHeader){0};
    bool parsed = read_part(input, text, length, error) && parse_dictionary(text, header, error);
    free(text);
    return parsed;
}
