/* A writer that is killed leaves the old file and nothing else, on any file system. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/replacement.h"
#include "support/support.h"

static bool has_unnamed_files;

int open_as_on_nfs(const char *path, int flags, mode_t mode) __asm__("__wrap_open");
int open_as_usual(const char *path, int flags, mode_t mode) __asm__("__real_open");

int open_as_on_nfs(const char *path, int flags, mode_t mode) {
    if (has_unnamed_files || (flags & O_TMPFILE) != O_TMPFILE)
        return open_as_usual(path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}

static void assert_only_file(const TestPath *folder, const char *content) {
    glob_t files;
    assert_int_equal(glob(path_in(folder, "*[!.]").text, GLOB_PERIOD, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 1);
    char text[16];
    assert_true(file_read_start(files.gl_pathv[0], text, sizeof text));
    assert_string_equal(text, content);
    globfree(&files);
}

/* The signal goes to the writer's whole group, as Ctrl-C does. */
static void die_while_writing(const char *path, int signal_number) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t writer = fork();
    if (writer == 0) {
        Replacement file;
        bk_error error;
        signal(SIGINT, SIG_DFL);
        if (setpgid(0, 0) == 0 && replacement_begin(&file, path, &error) &&
            replacement_write(&file, "half", 4, &error))
            kill(0, signal_number);
        _exit(1);
    }
    close(ends[1]);
    int status;
    assert_int_equal(waitpid(writer, &status, 0), writer);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(read(ends[0], &status, 1), 0); /* once its children have ended too */
    close(ends[0]);
}

static void check_replacing(bk_context cx) {
    TestPath folder = temporary_folder(), path = path_in(&folder, "x");
    bk_save_text(cx, "first", path.text);
    assert_only_file(&folder, "first");
    bk_save_text(cx, "second", path.text);
    assert_only_file(&folder, "second");
    die_while_writing(path.text, SIGINT);
    die_while_writing(path.text, SIGKILL);
    die_while_writing(path_in(&folder, "new").text, SIGTERM);
    assert_only_file(&folder, "second");
    remove_folder(&folder);
}

static void with_unnamed_files(bk_context cx) {
    has_unnamed_files = true;
    check_replacing(cx);
}

static void without_unnamed_files(bk_context cx) {
    has_unnamed_files = false;
    check_replacing(cx);
}

int main(void) {
    const DeviceTest tests[] = {ON_REF(with_unnamed_files), ON_REF(without_unnamed_files)};
    return run_device_tests(tests);
}
