/*
 * The choice of an archive's member, and SciPy's sparse matrices. Checksums would stop nearly every
 * mutation of a real archive, so the input is members, each "@@NAME\nCONTENT", that are put in a
 * tar.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzing.h"

enum { BLOCK = 512, MOST_MEMBERS = 12, NAME_LIMIT = 99 };
enum { SIZE_AT = 124, CHECKSUM_AT = 148, MAGIC_AT = 257 };

/* Into zeroed memory. Returns the end. */
static char *add_member(char *block, const char *member, size_t length) {
    const char *line_end = memchr(member, '\n', length);
    size_t name = line_end ? (size_t)(line_end - member) : length;
    size_t size = length - name - (line_end != NULL);
    memcpy(block, member, name < NAME_LIMIT ? name : NAME_LIMIT);
    sprintf(block + SIZE_AT, "%o", (unsigned)size);
    memcpy(block + MAGIC_AT, "ustar  ", sizeof "ustar  ");
    memset(block + CHECKSUM_AT, ' ', 8);
    unsigned checksum = 0;
    for (int i = 0; i < BLOCK; i++)
        checksum += (unsigned char)block[i];
    sprintf(block + CHECKSUM_AT, "%06o", checksum);
    memcpy(block + BLOCK, member + length - size, size);
    return block + BLOCK + (size + BLOCK - 1) / BLOCK * BLOCK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *at = (const char *)data, *end = at + size;
    if (size < 2 || memcmp(at, "@@", 2) != 0) {
        check_array_file(data, size, "saved.npy");
        return 0;
    }
    char *tar = calloc(size + (2 * MOST_MEMBERS + 2) * BLOCK, 1), *next = tar;
    REQUIRE(tar);
    for (int i = 0; i < MOST_MEMBERS && at; i++) {
        const char *member = at + 2;
        at = memmem(member, (size_t)(end - member), "@@", 2);
        next = add_member(next, member, (size_t)((at ? at : end) - member));
    }
    check_array_file((const uint8_t *)tar, (size_t)(next - tar) + 2 * BLOCK, "saved.npy");
    free(tar);
    return 0;
}
