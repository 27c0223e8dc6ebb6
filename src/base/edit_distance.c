#include "base/edit_distance.h"

#include <limits.h>

#include "base/ascii.h"
#include "base/numbers.h"

static bool alike(char a, char b) {
    return ascii_lower(a) == ascii_lower(b);
}

int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    if (a_length > EDIT_LONGEST || b_length > EDIT_LONGEST)
        return INT_MAX;
    int cost[EDIT_LONGEST + 1][EDIT_LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (int)(i + j);
                continue;
            }
            int64_t least = min_i64(cost[i - 1][j], cost[i][j - 1]) + 1;
            least = min_i64(least, cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                least = min_i64(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (int)least;
        }
    return cost[a_length][b_length];
}
