#include "base/json_escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The length of the well-formed UTF-8 sequence of several bytes at `text`, or 0. */
static int sequence_length(const unsigned char *text) {
    static const uint32_t lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0xC0 || text[0] >= 0xF8)
        return 0;
    int length = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    uint32_t code = text[0] & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < lowest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

JsonCharacter json_escape_next(const char **string) {
    const unsigned char *at = (const unsigned char *)*string;
    JsonCharacter escaped = {""};
    bool is_plain = *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\';
    int length = is_plain ? 1 : sequence_length(at);
    if (length)
        memcpy(escaped.text, at, (size_t)length);
    else
        snprintf(escaped.text, sizeof escaped.text, "\\u%04x", *at >= 0x80 ? 0xFFFDU : *at);
    *string += length ? length : 1;
    return escaped;
}
