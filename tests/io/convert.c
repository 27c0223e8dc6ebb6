/* convert FROM TO [FROM TO ...]: loads and saves, and prints "ok" or the error for each pair. */
#include <stdio.h>

#include "beck/beck.h"

int main(int argc, char **argv) {
    bk_context cx = bk_open("ref");
    bk_on_error(cx, NULL, NULL);
    for (int i = 1; i + 1 < argc; i += 2) {
        bk_scope scope = bk_enter(cx);
        bk_save(bk_load(cx, argv[i]), argv[i + 1]);
        bk_error error;
        puts(bk_take_error(cx, &error) == BK_OK ? "ok" : error.message);
        bk_discard(scope);
    }
    return bk_close(cx) != BK_OK;
}
