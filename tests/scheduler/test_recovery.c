/* Devices that refuse kernels, fill up or are lost. */
#include "scheduler/pocl.h"

#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 1 << 14, BYTES = COUNT * sizeof(float) };

typedef struct {
    const char *id;
    Faults *faults;
    bk_context cx;
} Scene;

/* `auto` prefers the faulty device. */
static Scene set_scene(bool is_named, const char *settings) {
    Device *device = pocl_device(0);
    Faults *faults = inject_faults(device);
    use_device_file("@c@HOST @p@POCL pthread @p Priority=1 %s", settings);
    return (Scene){device->info.id, faults, open_quietly(is_named ? device->info.id : "auto")};
}

static void auto_moves_on_with_a_warning_and_a_count(void) {
    Scene scene = set_scene(false, "");
    scene.faults->refuses_kernels = true;
    bk_array x = host_floats(scene.cx, COUNT, 0);
    capture_begin();
    for (int i = 0; i < 50; i++)
        x = advance(x);
    assert_int_equal(occurrences(capture_end(), "the kernel was refused"), 1);
    assert_all(x, 50);
    assert_int_equal(stats_of(scene.cx).fallbacks, 1);
    assert_int_equal(bk_launches_on(scene.cx, "cpu"), 50);

    scene.faults->refuses_kernels = false;
    for (int i = 0; i < 50; i++)
        x = advance(x);
    assert_string_equal(bk_location(x), scene.id);
    assert_int_equal(bk_close(scene.cx), BK_OK);
}

static void a_named_device_never_falls_back(void) {
    Scene scene = set_scene(true, "");
    scene.faults->refuses_kernels = true;
    bk_array x = advance(host_floats(scene.cx, COUNT, 0));
    assert_error(scene.cx, BK_ERROR_COMPILE, "the kernel was refused");
    assert_int_equal(stats_of(scene.cx).launches + stats_of(scene.cx).fallbacks, 0);
    bk_set(scene.cx, "device", "cpu");
    assert_all(x, 1);
    bk_close(scene.cx);
}

static void a_lost_device_takes_only_what_lived_nowhere_else(void) {
    Scene scene = set_scene(false, "");
    bk_array doomed = advance(host_floats(scene.cx, COUNT, 0));
    bk_array also_read = advance(host_floats(scene.cx, COUNT, 10));
    assert_all(also_read, 11);
    bk_array dependent = bk_add(doomed, 1);
    bk_scope scope = bk_enter(scene.cx);
    bk_array independent = bk_add(bk_mul(also_read, 1), 1);
    bk_keep(scope, dependent, independent);

    scene.faults->is_lost = true;
    capture_begin();
    bk_status status = bk_eval(independent);
    assert_int_equal(occurrences(capture_end(), "fell off the bus"), 1);
    assert_int_equal(status, BK_OK);
    assert_int_equal(stats_of(scene.cx).fallbacks, 1);
    assert_all(independent, 12);
    assert_all(also_read, 11);
    assert_string_equal(bk_location(also_read), "host");

    assert_string_equal(bk_location(doomed), "nowhere");
    bk_hash(doomed);
    assert_error(scene.cx, BK_ERROR_DEVICE, "lived only on opencl:");
    bk_hash(dependent);
    assert_error(scene.cx, BK_ERROR_DEVICE, "fell off the bus");
    bk_set(scene.cx, "device", scene.id);
    assert_error(scene.cx, BK_ERROR_DEVICE, "it was lost");
    bk_close(scene.cx);
}

static void a_loss_found_by_another_device_is_not_its_fault(void) {
    Scene scene = set_scene(true, "");
    bk_array doomed = advance(host_floats(scene.cx, COUNT, 0));
    bk_set(scene.cx, "device", "cpu");
    scene.faults->is_lost = true;
    advance(doomed);
    assert_error(scene.cx, BK_ERROR_DEVICE, "lived only on opencl:");
    assert_all(advance(host_floats(scene.cx, COUNT, 0)), 1);
    bk_sync(scene.cx);
    assert_error(scene.cx, BK_ERROR_DEVICE, "it was lost");
    assert_int_equal(bk_sync(scene.cx), BK_OK);
    bk_close(scene.cx);
}

static void a_refused_launch_has_overwritten_nothing(void) {
    Scene scene = set_scene(false, "");
    bk_configure("log", "off", NULL);
    bk_array x = advance(host_floats(scene.cx, COUNT, 0));
    scene.faults->launches_left = 0;
    assert_all(advance(x), 2);
    assert_int_equal(stats_of(scene.cx).fallbacks, 1);
    bk_close(scene.cx);
}

/* The launch goes ahead in place, and the wait after it fails. */
static bk_array fail_in_place(const Scene *scene, bk_array x) {
    bk_configure("log", "off", NULL);
    bk_set(scene->cx, "sync", "1");
    scene->faults->fails_to_finish = true;
    return advance(x);
}

static void an_input_overwritten_in_vain_survives_on_the_host(void) {
    Scene scene = set_scene(false, "");
    assert_all(fail_in_place(&scene, host_floats(scene.cx, COUNT, 5)), 6);
    assert_int_equal(bk_launches_on(scene.cx, scene.id), 1);
    bk_close(scene.cx);
}

static void an_input_overwritten_in_vain_is_otherwise_an_error(void) {
    Scene scene = set_scene(false, "");
    bk_array x = fail_in_place(&scene, advance(host_floats(scene.cx, COUNT, 5)));
    assert_error(scene.cx, BK_ERROR_DEVICE, "overwriting its only copy");
    assert_string_equal(bk_location(x), "nowhere");
    bk_close(scene.cx);
}

static void check_eviction(const Scene *scene) {
    bk_array arrays[6];
    for (int i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = advance(host_floats(scene->cx, COUNT, (float)i));
    assert_no_error(scene->cx);
    for (int i = 0; i < COUNT_OF(arrays); i++)
        assert_string_equal(bk_location(arrays[i]), i < 3 ? "host" : scene->id);
    assert_int_equal(stats_of(scene->cx).evictions, 3);
    assert_int_equal(stats_of(scene->cx).bytes_from_device, 3 * BYTES);

    bk_array too_wide = bk_add(bk_add(arrays[0], arrays[1]), bk_add(arrays[2], arrays[3]));
    bk_eval(too_wide);
    assert_error(scene->cx, BK_ERROR_MEMORY, "");
    for (int i = 0; i < COUNT_OF(arrays); i++)
        assert_all(arrays[i], (float)i + 1);

    bk_configure("log", "off", NULL);
    bk_set(scene->cx, "device", "auto");
    assert_all(too_wide, 10);
    assert_int_equal(stats_of(scene->cx).fallbacks, 1);
    bk_close(scene->cx);
}

static void a_memory_limit_evicts_the_least_recently_used(void) {
    Scene scene = set_scene(true, "MemoryLimit=200K");
    check_eviction(&scene);
}

static void a_failed_allocation_does_too(void) {
    Scene scene = set_scene(true, "");
    scene.faults->allocations_left = 3;
    check_eviction(&scene);
}

static void the_hosts_limit_holds_while_work_is_pending(void) {
    use_device_file("@c@HOST @c MemoryLimit=512K");
    bk_context cx = open_quietly("cpu");
    bk_scope scope = bk_enter(cx);
    bk_array sum = host_floats(cx, COUNT, 0);
    for (int i = 0; i < 60; i++) {
        sum = bk_add(sum, host_floats(cx, COUNT, 1));
        bk_keep(scope, sum);
    }
    assert_no_error(cx);
    host_floats(cx, 8 * COUNT, 0);
    assert_error(cx, BK_ERROR_MEMORY, "MemoryLimit of 524288");
    assert_all(sum, 60);
    assert_true(stats_of(cx).peak_bytes <= 512 << 10);
    bk_close(cx);
}

static void auto_leaves_an_inherited_device_in_a_forked_child(void) {
    Scene scene = set_scene(false, "");
    bk_array x = advance(host_floats(scene.cx, COUNT, 0));
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        capture_begin();
        bk_array y = advance(host_floats(scene.cx, COUNT, 7));
        assert_int_equal(occurrences(capture_end(), "forked"), 1);
        assert_all(y, 8);
        bk_hash(x);
        assert_error(scene.cx, BK_ERROR_DEVICE, "forked");
        _exit(0);
    }
    int status = -1;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    assert_int_equal(status, 0);
    assert_all(x, 1);
    bk_close(scene.cx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ISOLATED(auto_moves_on_with_a_warning_and_a_count),
        ISOLATED(a_named_device_never_falls_back),
        ISOLATED(a_lost_device_takes_only_what_lived_nowhere_else),
        ISOLATED(a_loss_found_by_another_device_is_not_its_fault),
        ISOLATED(a_refused_launch_has_overwritten_nothing),
        ISOLATED(an_input_overwritten_in_vain_survives_on_the_host),
        ISOLATED(an_input_overwritten_in_vain_is_otherwise_an_error),
        ISOLATED(a_memory_limit_evicts_the_least_recently_used),
        ISOLATED(a_failed_allocation_does_too),
        ISOLATED(the_hosts_limit_holds_while_work_is_pending),
        ISOLATED(auto_leaves_an_inherited_device_in_a_forked_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
