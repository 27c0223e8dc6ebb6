/* Each kernel is compiled to a shared object. CC names another compiler than the one above. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void *Memory;
typedef void Kernel(const uint64_t *arguments, long group, long groups);

static void open_device(void) {
    if (getenv("CC"))
        build_words[0] = getenv("CC");
    printf("Compiling with %s\n", build_words[0]);
}

static Memory upload(void *data, size_t bytes) {
    (void)bytes;
    return data;
}

static void download(void *data, Memory memory, size_t bytes) {
    memmove(data, memory, bytes);
}

static Kernel *build(const Launch *launch) {
    char folder[] = "kernel-XXXXXX", source[64], library[64];
    REQUIRE(mkdtemp(folder));
    snprintf(source, sizeof source, "%s/kernel.c", folder);
    snprintf(library, sizeof library, "%s/kernel.so", folder);
    FILE *file = fopen(source, "w");
    REQUIRE(file && fputs(launch->source, file) >= 0 && fclose(file) == 0);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        REQUIRE(chdir(folder) == 0 && execvp(build_words[0], (char **)build_words) == 0);
    int status = 0;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    void *handle = dlopen(library, RTLD_NOW);
    REQUIRE(handle && unlink(source) == 0 && unlink(library) == 0);
    rmdir(folder);
    return (Kernel *)dlsym(handle, launch->entry);
}

static void run(const Launch *launch, Memory *memories) {
    Kernel *kernel = build(launch);
    REQUIRE(kernel);
    uint64_t words[MAX_ARGUMENTS];
    for (int i = 0; i < launch->argument_count; i++) {
        const Argument *argument = &launch->arguments[i];
        words[i] = argument->array < 0 ? argument->bits : (uintptr_t)memories[argument->array];
    }
    for (size_t group = 0; group < launch->groups; group++)
        kernel(words, (long)group, (long)launch->groups);
}
