/* Gathers through images. The mock CUDA driver runs no kernel, so it shows only what
 * is launched. */
#include <string.h>

#include "backend/images.h"
#include "interop/releases.h"
#include "runtime/devices/device.h"
#include "scheduler/fixture.h"

enum { LEAST = 1 << 16, TRIPS = 6, MOST_ALIVE = 256, MANY_TABLES = 10 };

/* The back end of the running test, with a count of its images. */
static struct {
    const Backend *real;
    Backend backend;
    Memory *images[MOST_ALIVE];
    int created, destroyed;
    int most_in_a_launch;
    Memory *refused; /* as for its alignment */
} spy;

static Memory **slot_of(const Memory *image) {
    for (int i = 0; i < MOST_ALIVE; i++)
        if (spy.images[i] == image)
            return &spy.images[i];
    return NULL;
}

static Memory *create(Driver *driver, Memory *memory, size_t words, bk_error *error) {
    if (memory == spy.refused) {
        error_set(error, BK_ERROR_DEVICE, "the image was refused");
        return NULL;
    }
    spy.created++;
    return *slot_of(NULL) = spy.real->imaging->create(driver, memory, words, error);
}

static void destroy(Driver *driver, Memory *image) {
    spy.destroyed++;
    *slot_of(image) = NULL;
    spy.real->imaging->destroy(driver, image);
}

static bool launch(Driver *driver, Program *program, const Dispatch *dispatch, bk_error *error) {
    int images = 0;
    for (int i = 0; i < dispatch->argument_count; i++)
        images += dispatch->sizes[i] == 0 && slot_of(dispatch->arguments[i].memory);
    spy.most_in_a_launch = images > spy.most_in_a_launch ? images : spy.most_in_a_launch;
    return spy.real->launch(driver, program, dispatch, error);
}

static Device *own_device(void) {
    return device_named(current_config()->device, &(bk_error){0});
}

static bool is_mock(void) {
    return strstr(own_device()->info.name, "Mock") != NULL;
}

static bk_context open_with(const char *words) {
    static const Imaging imaging = {create, destroy};
    Device *device = own_device();
    if (device->info.max_image_words < 2 * TRIPS * LEAST)
        skip_because("%s has no images so long", device->info.id);
    use_device_file("@any\n@any FP64 %s", words);
    bk_context cx = config_open(current_config());
    if (is_mock())
        bk_set(cx, "verify", "off");
    spy.real = device->backend;
    spy.backend = *spy.real;
    spy.backend.imaging = &imaging;
    spy.backend.launch = launch;
    device->backend = &spy.backend;
    return cx;
}

static void close_checked(bk_context cx) {
    assert_no_error(cx);
    assert_int_equal(stats_of(cx).verify_failures, 0);
    bk_close(cx);
    own_device()->backend = spy.real;
    bk_configure_devices(NULL, NULL, NULL);
}

/* It only selects, so any bits pass unchanged. The places run off both ends of a table. */
static bk_array gather_in_a_loop(const bk_array *tables, int count, int trips) {
    bk_context cx = bk_context_of(tables[0]);
    bk_scope scope = bk_enter(cx);
    bk_array across = bk_iota(cx, BK_I32, 300);
    bk_array down = bk_expand_dims(bk_iota(cx, BK_I32, 40), 1);
    bk_array x = bk_zeros(cx, bk_dtype_of(tables[0]), BK_SHAPE(40, 300));
    for (int trip = 0; trip < trips; trip++) {
        bk_array place = bk_sub(bk_mul(across, 211 + 5 * trip), down);
        for (int i = 0; i < count; i++) {
            bk_array row = bk_rank(tables[i]) == 2 ? bk_slice(tables[i], BK_AT(trip)) : tables[i];
            bk_array found = bk_take_with(row, place, 0, BK_BOUNDS_CLAMP, 0);
            x = bk_select(bk_eq(bk_bit_and(bk_add(place, i), 3), 0), x, found);
        }
        bk_keep(scope, x, across, down);
    }
    x = bk_leave(scope, x);
    bk_eval(x);
    return x;
}

/* Returns the most images that a launch took, once the verifier's own launches were over. */
static int images_in(const bk_array *tables, int count, int trips) {
    bk_release(gather_in_a_loop(tables, count, trips));
    spy.most_in_a_launch = 0;
    bk_array x = gather_in_a_loop(tables, count, trips);
    if (!is_mock()) {
        bk_context ref = open_ref();
        bk_array copies[MANY_TABLES];
        for (int i = 0; i < count; i++)
            copies[i] = bk_share(ref, tables[i]);
        assert_same_array(x, gather_in_a_loop(copies, count, trips));
        bk_close(ref);
    }
    bk_release(x);
    return spy.most_in_a_launch;
}

static int images_for(bk_context cx, bk_dtype dtype, bk_shape shape, int trips) {
    bk_array table = sample_array(cx, dtype, shape, SAMPLE_BITS, (uint64_t)shape.dims[0]);
    int images = images_in(&table, 1, trips);
    bk_release(table);
    return images;
}

static void a_loop_gathers_words_through_an_image(bk_context unused) {
    (void)unused;
    bk_context cx = open_with("Images");
    assert_int_equal(images_for(cx, BK_F32, BK_SHAPE(TRIPS, LEAST / 2), TRIPS), 1);
    assert_int_equal(images_for(cx, BK_I32, BK_SHAPE(LEAST + 1), TRIPS), 1);

    /* The pool's block keeps its image for a longer array of other elements. */
    int created = spy.created;
    assert_int_equal(images_for(cx, BK_I32, BK_SHAPE(LEAST + 99), TRIPS), 1);
    assert_int_equal(spy.created, created);
    close_checked(cx);
}

static void other_gathers_read_memory(bk_context unused) {
    (void)unused;
    bk_context cx = open_with("");
    assert_int_equal(images_for(cx, BK_I32, BK_SHAPE(LEAST), TRIPS), 0);
    close_checked(cx);

    cx = open_with("Images");
    assert_int_equal(images_for(cx, BK_I32, BK_SHAPE(LEAST - 1), TRIPS), 0);
    assert_int_equal(images_for(cx, BK_I32, BK_SHAPE(LEAST), 1), 0);
    assert_int_equal(images_for(cx, BK_I64, BK_SHAPE(LEAST), TRIPS), 0);
    close_checked(cx);

    int32_t longest = own_device()->info.max_image_words;
    cx = open_with("Images");
    own_device()->info.max_image_words = LEAST;
    assert_int_equal(images_for(cx, BK_I32, BK_SHAPE(LEAST + 1), TRIPS), 0);
    own_device()->info.max_image_words = longest;
    close_checked(cx);
}

static void a_kernel_takes_at_most_eight_images(bk_context unused) {
    (void)unused;
    bk_context cx = open_with("Images");
    bk_array tables[MANY_TABLES];
    for (int i = 0; i < MANY_TABLES; i++)
        tables[i] = sample_array(cx, BK_U32, BK_SHAPE(LEAST), SAMPLE_BITS, (uint64_t)i);
    assert_int_equal(images_in(tables, MANY_TABLES, TRIPS), 8);
    close_checked(cx);
}

static void borrowed_memory_has_an_image_until_it_is_given_back(bk_context unused) {
    (void)unused;
    bk_context cx = open_with("Images");
    const char *id = current_config()->device;
    bk_memory memory;
    assert_int_equal(bk_allocate(cx, id, LEAST * sizeof(int32_t), &memory), BK_OK);
    bk_copy_to(sample_array(cx, BK_I32, BK_SHAPE(LEAST), SAMPLE_BITS, 1), &memory, BK_NO_QUEUE);
    for (int is_refused = 0; is_refused < 2; is_refused++) {
        spy.refused = is_refused ? memory.data : NULL;
        int releases = 0;
        bk_array table = wrap_counted(cx, BK_I32, LEAST, id, memory.data, BK_NO_QUEUE, &releases);
        assert_int_equal(images_in(&table, 1, TRIPS), 1);
        int destroyed = spy.destroyed;
        bk_release(table);
        assert_int_equal(releases, 1);
        assert_int_equal(spy.destroyed, destroyed + 1);
    }
    spy.refused = NULL;
    memory.release(memory.owner);
    close_checked(cx);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(a_loop_gathers_words_through_an_image, CONFIGS_DRIVERS),
        ON_CONFIGS(other_gathers_read_memory, CONFIGS_DRIVERS),
        ON_CONFIGS(a_kernel_takes_at_most_eight_images, CONFIGS_DRIVERS),
        ON_CONFIGS(borrowed_memory_has_an_image_until_it_is_given_back, CONFIGS_DRIVERS),
    };
    return run_device_tests(tests);
}
