/* Text in the encodings that Windows saves. */
#pragma once

#include <stddef.h>

#include "base/error.h"

#define UTF8_MARK "\xEF\xBB\xBF"

enum { LONGEST_MARK = 4 };

/* iconv's name for the encoding that a text's byte-order mark tells of, or NULL unless that is
 * UTF-16 or UTF-32. */
const char *wide_encoding_of(const char *text, size_t length);

/* Converts whole characters to UTF-8 while there is room, and advances `*from` and `*to`. The
 * input may stop inside a character unless it `is_last`. */
bool decode_text(const char *encoding, const char **from, const char *from_end, bool is_last,
                 char **to, const char *to_end, bk_error *error);
