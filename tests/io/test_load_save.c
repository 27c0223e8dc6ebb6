/* What only a C caller can see. test_formats.py covers the formats themselves. */
#include <fenv.h>
#include <glob.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "support/locales.h"
#include "support/support.h"

static void sparse_matrices_stay_sparse(bk_context cx) {
    TestPath folder = temporary_folder(), path = path_in(&folder, "a.MTX.gz");
    bk_array matrix = bk_sparse_from_triplets(cx, BK_F64, 2, 3, 2, BK_ITEMS(int32_t, 1, 0),
                                              BK_ITEMS(int32_t, 0, 2), BK_ITEMS(double, 0.1, -7));
    assert_int_equal(bk_save(matrix, path.text), BK_OK);
    bk_array loaded = bk_load(cx, path.text);
    assert_int_equal(bk_sparse_entries(loaded), 2);
    assert_elements(bk_to_dense(loaded), double, 0, 0, -7, 0.1, 0, 0);
    remove_folder(&folder);
}

static void a_sparse_column_stays_a_matrix(bk_context cx) {
    TestPath folder = temporary_folder(), path = path_in(&folder, "a.mtx");
    bk_save(bk_sparse_from_triplets(cx, BK_F64, 3, 1, 1, BK_ITEMS(int32_t, 1), BK_ITEMS(int32_t, 0),
                                    BK_ITEMS(double, 5)),
            path.text);
    bk_array loaded = bk_load(cx, path.text);
    assert_int_equal(bk_rank(loaded), 2);
    assert_int_equal(bk_sparse_entries(loaded), 1);
    remove_folder(&folder);
}

static void check_round_trip(bk_context cx) {
    static const char text[] = "%%MatrixMarket vector array real general\n3\n0.3\n1.1e-40\n2.5\n";
    TestPath folder = temporary_folder();
    TestPath path = write_test_file(&folder, "x.mtx", text, sizeof text - 1);
    bk_save(bk_load(cx, path.text), path.text);
    TestPath table = path_in(&folder, "x.csv");
    bk_save(bk_load(cx, path.text), table.text);
    assert_elements(bk_load(cx, table.text), double, 0.3, 1.1e-40, 2.5);
    remove_folder(&folder);
}

static void the_rounding_mode_does_not_matter(bk_context cx) {
    fesetround(FE_UPWARD);
    check_round_trip(cx);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
}

static void a_decimal_comma_does_not_matter(bk_context cx) {
    use_decimal_comma();
    check_round_trip(cx);
    setlocale(LC_NUMERIC, "C");
}

static void a_failed_write_leaves_the_old_file(bk_context cx) {
    TestPath folder = temporary_folder(), path = path_in(&folder, "x.npy");
    bk_save(bk_iota(cx, BK_I32, 3), path.text);

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}), 0);
    bk_save(bk_iota(cx, BK_I32, 100000), path.text);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);

    assert_error(cx, BK_ERROR_OUTPUT, "x.npy");
    assert_elements(bk_load(cx, path.text), int32_t, 0, 1, 2);
    glob_t files;
    assert_int_equal(glob(path_in(&folder, "*[!.]").text, GLOB_PERIOD, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 1);
    globfree(&files);
    remove_folder(&folder);
}

static void bad_paths_are_reported(bk_context cx) {
    TestPath folder = temporary_folder();
    bk_load(cx, path_in(&folder, "absent.mtx").text);
    assert_error(cx, BK_ERROR_INPUT, "absent.mtx: cannot read");
    bk_load(cx, folder.text);
    assert_error(cx, BK_ERROR_INPUT, "cannot read");
    bk_load(cx, NULL);
    assert_error(cx, BK_ERROR_ARGUMENT, "NULL");
    bk_check_save(cx, path_in(&folder, "x.xlsx").text);
    assert_error(cx, BK_ERROR_OUTPUT, "must end in .npy");
    bk_check_save(cx, path_in(&folder, "absent/x.npy").text);
    assert_error(cx, BK_ERROR_OUTPUT, "absent/x.npy");
    bk_save(bk_ones(cx, BK_F32, BK_SHAPE(2, 2, 2)), path_in(&folder, "x.mtx").text);
    assert_error(cx, BK_ERROR_OUTPUT, "at most 2 axes");
    bk_save(bk_ones(cx, BK_F32, BK_SHAPE(2, 2, 2)), path_in(&folder, "x.csv").text);
    assert_error(cx, BK_ERROR_OUTPUT, "a table holds at most 2 axes");
    bk_save_text(cx, "text", path_in(&folder, "absent/x").text);
    assert_error(cx, BK_ERROR_OUTPUT, "absent/x: cannot write");
    bk_load(cx, path_in(&folder, "x.mtx").text);
    assert_error(cx, BK_ERROR_INPUT, "x.mtx: cannot read");
    remove_folder(&folder);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(sparse_matrices_stay_sparse),     ON_REF(the_rounding_mode_does_not_matter),
        ON_REF(a_decimal_comma_does_not_matter), ON_REF(a_failed_write_leaves_the_old_file),
        ON_REF(bad_paths_are_reported),          ON_REF(a_sparse_column_stays_a_matrix),
    };
    return run_device_tests(tests);
}
