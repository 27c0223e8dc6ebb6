/* An American put on a binomial tree. Each step back has one node fewer, and the same kernel. */
#include "example.h"

static const double spot = 100, strike = 100, rate = 0.05, sigma = 0.2, years = 1;

typedef struct {
    int64_t steps;
    double jump;                   /* the logarithm of one move up */
    double up_weight, down_weight; /* discounted probabilities */
} Tree;

static Tree make_tree(int64_t steps) {
    double dt = years / (double)steps, jump = sigma * sqrt(dt), discount = exp(-rate * dt);
    double p = (1 / discount - exp(-jump)) / (exp(jump) - exp(-jump));
    return (Tree){steps, jump, discount * p, discount * (1 - p)};
}

static bk_array put(bk_context cx, Tree tree) {
    bk_scope s = bk_enter(cx);
    bk_array price =
        bk_formula_in(cx, "S * exp(jump * (2 * arange(n + 1) - n))", spot, tree.jump, tree.steps);
    bk_array value = bk_maximum(bk_sub(strike, price), 0);
    for (int64_t step = tree.steps; step > 0; step--) {
        price = bk_formula("price[:-1] * exp(jump)", price, tree.jump);
        value = bk_formula("maximum(up * value[1:] + down * value[:-1], strike - price)",
                           tree.up_weight, value, tree.down_weight, strike, price);
        bk_keep(s, price, value);
    }
    return bk_leave(s, value);
}

static double put_in_plain_c(Tree tree) {
    double *value = allocate(tree.steps + 2, sizeof *value);
    for (int64_t step = tree.steps; step >= 0; step--)
        for (int64_t ups = 0; ups <= step; ups++)
            value[ups] = fmax(tree.up_weight * value[ups + 1] + tree.down_weight * value[ups],
                              strike - spot * exp(tree.jump * (double)(2 * ups - step)));
    double root = value[0];
    free(value);
    return root;
}

int main(int argc, char **argv) {
    Tree tree = make_tree(size_argument(argc, argv, "steps", 1, 200));
    bk_context cx = bk_open(NULL);
    bk_array value = put(cx, tree);
    check("put", bk_value(value), put_in_plain_c(tree), 1e-9);
    return finish(cx, value);
}
