#include <beck/beck.h>
#include <stdio.h>

/* A name that the library uses inside, and must leave to its users. */
int evaluate(void);

int evaluate(void) {
    const double matrix[] = {4, 1, 1, 3}, side[] = {6, 7};
    double x[2] = {0, 0};
    bk_context cx = bk_open("cpu");
    bk_array A = bk_from(cx, BK_F64, BK_SHAPE(2, 2), matrix);
    bk_read(bk_cg(A, bk_from(cx, BK_F64, BK_SHAPE(2), side), NULL, NULL), x, sizeof x);
    printf("%.6f %.6f\n", x[0], x[1]);
    return bk_close(cx) != BK_OK;
}

int main(void) {
    return evaluate();
}
