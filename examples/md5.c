/* MD5 of many messages at once: the test suite of RFC 1321, and then a search for a short word. */
#include <string.h>

#include "example.h"

static const char *const suite[][2] = {
    {"", "d41d8cd98f00b204e9800998ecf8427e"},
    {"a", "0cc175b9c0f1b6a831c399e269772661"},
    {"abc", "900150983cd24fb0d6963f7d28e17f72"},
    {"message digest", "f96b697d7cb7938d525a2f31aaf161d0"},
    {"abcdefghijklmnopqrstuvwxyz", "c3fcd3d76192e4007dfb496cca67e13b"},
    {"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
     "d174ab98d277d9f5a5611c2c9f419d9f"},
    {"1234567890123456789012345678901234567890"
     "1234567890123456789012345678901234567890",
     "57edf4a22be3c955ac49da2e2107b67a"},
};
enum { MESSAGES = sizeof suite / sizeof *suite, MOST_BLOCKS = 2 };

static const struct {
    const char *mix;
    int first_word, word_step, rotations[4];
} rounds[] = {
    {"(b, c, d) -> b & c | ~b & d", 0, 1, {7, 12, 17, 22}},
    {"(b, c, d) -> b & d | c & ~d", 1, 5, {5, 9, 14, 20}},
    {"(b, c, d) -> b ^ c ^ d", 5, 3, {4, 11, 16, 23}},
    {"(b, c, d) -> c ^ (b | ~d)", 0, 7, {6, 10, 15, 21}},
};

/* Each column is one message: the state has 4 rows of words, and a block 16. */
static bk_array compress(bk_array state, bk_array block) {
    bk_array a, b, c, d;
    bk_formula_into(BK_RESULTS(&a, &b, &c, &d), "s[0], s[1], s[2], s[3]", state);
    for (int i = 0; i < 64; i++) {
        int round = i / 16, word = (rounds[round].first_word + rounds[round].word_step * i) % 16;
        bk_array next = bk_formula("b + rotate(a + mix + sine + block[word], bits)", b, a,
                                   bk_formula(rounds[round].mix, b, c, d),
                                   (uint32_t)(0x1p32 * fabs(sin(i + 1))), block, word,
                                   rounds[round].rotations[i % 4]);
        a = d, d = c, c = b, b = next;
    }
    return bk_add(state, bk_stack(0, a, b, c, d));
}

static bk_array initial_state(bk_context cx) {
    const uint32_t words[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    return bk_from(cx, BK_U32, BK_SHAPE(4, 1), words);
}

static bk_array digest_suite(bk_context cx) {
    uint32_t words[MOST_BLOCKS * 16][MESSAGES] = {{0}}, block_counts[MESSAGES];
    for (int m = 0; m < MESSAGES; m++) {
        uint32_t length = (uint32_t)strlen(suite[m][0]);
        for (uint32_t i = 0; i <= length; i++)
            words[i / 4][m] |= (i < length ? (uint32_t)suite[m][0][i] : 0x80U) << i % 4 * 8;
        block_counts[m] = (length + 8) / 64 + 1;
        words[block_counts[m] * 16 - 2][m] = 8 * length;
    }
    bk_array state = initial_state(cx);
    bk_array counts = bk_from(cx, BK_U32, BK_SHAPE(MESSAGES), block_counts);
    for (int i = 0; i < MOST_BLOCKS; i++) {
        bk_array block = bk_from(cx, BK_U32, BK_SHAPE(16, MESSAGES), words[16 * i]);
        state = bk_select(bk_lt(i, counts), compress(state, block), state);
    }
    return state;
}

int main(void) {
    bk_context cx = bk_open(NULL);
    bk_array digests = digest_suite(cx);
    uint32_t found[4][MESSAGES] = {{0}};
    bk_read(digests, found, sizeof found);
    int right = 0;
    for (int m = 0; m < MESSAGES; m++) {
        char text[33];
        for (int i = 0; i < 16; i++)
            snprintf(text + 2 * i, 3, "%02x", found[i / 4][m] >> i % 4 * 8 & 0xFFU);
        printf("%s  \"%s\"\n", text, suite[m][0]);
        right += strcmp(text, suite[m][1]) == 0;
    }
    check("right digests", right, MESSAGES, 0);

    /* Every word of three letters, in alphabetical order. Which has the digest of "abc"? */
    bk_array words = bk_formula("text = i / 676 + (i / 26 % 26 << 8) + (i % 26 << 16) + 0x80616161;"
                                "row = arange(16)[:, None];"
                                "row == 0 ? text : u32(row == 14) * 24",
                                bk_iota(cx, BK_U32, 26 * 26 * 26));
    bk_array all = compress(initial_state(cx), words);
    bk_array place = bk_formula("argmax(all(found == wanted[:, 2:3], 0))", all, digests);
    check("place of abc", bk_value(place), 0 * 676 + 1 * 26 + 2, 0);
    return finish(cx, all);
}
