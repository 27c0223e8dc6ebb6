#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/numbers.h"

const char *wide_encoding_of(const char *text, size_t length) {
    static const struct {
        const char *name, *mark;
        size_t length;
    } encodings[] = {{"UTF-32LE", "\xFF\xFE\0\0", 4},
                     {"UTF-32BE", "\0\0\xFE\xFF", 4},
                     {"UTF-16LE", "\xFF\xFE", 2},
                     {"UTF-16BE", "\xFE\xFF", 2}};
    for (int i = 0; i < COUNT_OF(encodings); i++)
        if (length >= encodings[i].length && !memcmp(text, encodings[i].mark, encodings[i].length))
            return encodings[i].name;
    return NULL;
}

bool decode_text(const char *encoding, const char **from, const char *from_end, bool is_last,
                 char **to, const char *to_end, bk_error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1)
        return FAIL(error, BK_ERROR_INPUT, "iconv cannot read %s: save the text as UTF-8",
                    encoding);
    size_t left = (size_t)(from_end - *from), room = (size_t)(to_end - *to);
    bool is_sound = iconv(converter, (char **)from, &left, to, &room) != (size_t)-1 ||
                    errno == E2BIG || (errno == EINVAL && !is_last);
    iconv_close(converter);
    return is_sound ||
           FAIL(error, BK_ERROR_INPUT, "the text starts as %s, but is damaged", encoding);
}
