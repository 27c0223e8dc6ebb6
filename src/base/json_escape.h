/* Text as it stands between the quotes of a JSON string. */
#pragma once

typedef struct {
    char text[sizeof "\\ufffd"];
} JsonCharacter;

/* Takes the first character off a string that has one. A byte that is not UTF-8 becomes U+FFFD. */
JsonCharacter json_escape_next(const char **string);
