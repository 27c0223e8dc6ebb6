/* 75-ball bingo: how often a random card shows a pattern after some of the balls are drawn. */
#include "example.h"

/* Bit 5 * column + row stands for a square. The one in the middle is free. */
enum { BALLS = 75, FREE = 1 << 12, COLUMN = 0x1F, ROW = 0x108421 };
enum { FALLING = 0x1041041, RISING = 0x111110, CORNERS = 0x1100011, EVERY_SQUARE = 0x1FFFFFF };

typedef struct {
    const char *name;
    int draws, count;
    int32_t ways[12]; /* any one of them wins */
} Pattern;

/* clang-format off */
static const Pattern patterns[] = {
    {"a line in 30 draws", 30, 12, {COLUMN, COLUMN << 5, COLUMN << 10, COLUMN << 15, COLUMN << 20,
                                    ROW, ROW << 1, ROW << 2, ROW << 3, ROW << 4, FALLING, RISING}},
    {"four corners in 40", 40, 1, {CORNERS}},
    {"an X in 55", 55, 1, {FALLING | RISING}},
    {"a full card in 72", 72, 1, {EVERY_SQUARE}},
};
/* clang-format on */
enum { PATTERNS = sizeof patterns / sizeof *patterns };

/* For each game and square, how many balls are drawn before the square's own. */
static bk_array deal(bk_context cx, int64_t games) {
    /* The first column has five of the numbers 0 to 14, the next of 15 to 29, and so on. */
    bk_array cards = bk_formula("reshape(shuffled[..., :5] + 15 * arange(5)[:, None], -1, 25)",
                                bk_permutation(cx, bk_seed(8), BK_SHAPE(games, 5, 15)));
    bk_array turn_of_ball = bk_permutation(cx, bk_seed(9), BK_SHAPE(games, BALLS));
    return bk_take_along_axis(turn_of_ball, cards, 1);
}

static bk_array count_wins(bk_context cx, bk_array turns, const Pattern *pattern) {
    return bk_formula("marked = sum((turns < draws) << arange(25), 1, keepdims=true) | free;"
                      "sum(any((marked & ways) == ways, 1))",
                      turns, pattern->draws, FREE,
                      bk_from(cx, BK_I32, BK_SHAPE(pattern->count), pattern->ways));
}

/* By inclusion and exclusion over the sets of ways. */
static double exact_chance(const Pattern *pattern) {
    double total = 0;
    for (int set = 1; set < 1 << pattern->count; set++) {
        int32_t squares = 0;
        double term = -1;
        for (int way = 0; way < pattern->count; way++)
            if (set >> way & 1)
                squares |= pattern->ways[way] & ~FREE, term = -term;
        for (int taken = 0; squares; squares &= squares - 1, taken++)
            term *= (double)(pattern->draws - taken) / (BALLS - taken);
        total += term;
    }
    return total;
}

int main(int argc, char **argv) {
    int64_t games = size_argument(argc, argv, "games", 1000, 10000);
    bk_context cx = bk_open(NULL);
    bk_array turns = deal(cx, games);
    for (int i = 0; i < PATTERNS; i++) {
        bk_array wins = count_wins(cx, turns, &patterns[i]);
        double p = exact_chance(&patterns[i]), n = (double)games;
        check(patterns[i].name, bk_value(wins) / n, p, 4 * sqrt(p * (1 - p) / n));
    }
    return finish(cx, turns);
}
