#include "scheduler/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIPPED = 77, HANG_SECONDS = 600 };

static bool is_isolated;

void run_isolated(void **state) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        is_isolated = true;
        alarm(HANG_SECONDS);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        ((const Isolated *)*state)->run();
        exit(0);
    }
    int status = -1;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED)
        skip();
    assert_int_equal(status, 0);
}

void skip_for_lack_of(const char *what) {
    if (!is_isolated)
        skip_because("it needs %s", what);
    printf("skipped: it needs %s\n", what);
    exit(SKIPPED);
}

void use_device_file(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    bk_error error;
    if (bk_configure_devices(text, "test.cfg", &error) != BK_OK)
        fail_with("%s", error.message);
}

bk_context open_quietly(const char *device) {
    bk_context cx = config_open(&(TestConfig){.device = device});
    assert_no_error(cx);
    return cx;
}

bk_array host_floats(bk_context cx, int64_t count, float value) {
    float *elements = must_allocate((size_t)count, sizeof *elements);
    for (int64_t i = 0; i < count; i++)
        elements[i] = value;
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(count), elements);
    free(elements);
    return x;
}

bk_array advance(bk_array x) {
    bk_scope scope = bk_enter(bk_context_of(x));
    bk_array next = bk_leave(scope, bk_add(bk_mul(x, 1), 1));
    bk_release(x);
    bk_eval(next);
    return next;
}

void assert_all(bk_array x, float value) {
    bk_context ref = open_ref();
    assert_same_array(x, host_floats(ref, bk_size(x), value));
    bk_close(ref);
}

static FILE *captured;
static int saved_descriptor;

void capture_begin(void) {
    captured = tmpfile();
    saved_descriptor = dup(STDERR_FILENO);
    assert_true(captured && dup2(fileno(captured), STDERR_FILENO) >= 0);
}

const char *capture_end(void) {
    static char text[1 << 16];
    dup2(saved_descriptor, STDERR_FILENO);
    close(saved_descriptor);
    rewind(captured);
    text[fread(text, 1, sizeof text - 1, captured)] = '\0';
    fclose(captured);
    return text;
}

int occurrences(const char *text, const char *words) {
    int count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}
