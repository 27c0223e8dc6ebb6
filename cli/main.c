/* The `beck` tool: finds the command, runs it and makes sure that its output was written. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "json.h"
#include "options.h"
#include "overwrite.h"
#include "profile.h"
#include "report.h"
#include "suggest.h"

static void print_overview(FILE *stream) {
    fprintf(stream, "Usage: beck COMMAND [options]\n\n"
                    "Array programming with the same bits on every device.\n\nCommands:\n");
    for (const Command *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fprintf(stream, "\nEvery command takes --device ID, --config FILE, --json and --help.\n"
                    "Those that compute take --profile, and BECK_TRACE=FILE writes a timeline.\n"
                    "'beck --version' prints the version.\n"
                    "Exit status: 0 done; 1 failed or did not converge; 2 bad usage or input.\n");
}

static const Command *find_command(const char *name) {
    Suggestion suggestion = suggest_for(name);
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        suggest_consider(&suggestion, (*command)->name);
    }
    suggest_consider(&suggestion, "--version");
    suggest_consider(&suggestion, "--help");
    if (name[0] == '-' && !*suggest_text(&suggestion))
        complain("the command comes first, ahead of '%s' (see 'beck --help')", name);
    else
        complain("there is no command '%s'%s (see 'beck --help')", name, suggest_text(&suggestion));
    return NULL;
}

static ExitStatus run(int count, char **words) {
    if (count < 1) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("beck %s\n", bk_version());
        return EXIT_DONE;
    }
    bool help_first = strcmp(words[0], "help") == 0 || options_ask_help(1, words);
    if (help_first && count == 1) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    const Command *command = find_command(words[help_first]);
    if (!command)
        return EXIT_USAGE;
    if (help_first || options_ask_help(count, words)) {
        options_print_help(command);
        return EXIT_DONE;
    }
    Invocation invocation;
    if (!options_parse(command, count - 1, words + 1, &invocation) || !check_trace(&invocation))
        return EXIT_USAGE;
    if (invocation.profile)
        profile_start();
    ExitStatus status = command->run(&invocation);
    if (invocation.profile)
        profile_print();
    return status;
}

int main(int argc, char **argv) {
    bool json = options_ask_json(argc, argv);
    ExitStatus status = run(argc - 1, argv + 1);
    if (json && status != EXIT_DONE && !json_started()) {
        json_begin_object(NULL);
        json_string("error", last_complaint());
        json_end_object();
    }
    errno = 0;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write to standard output%s%s", errno ? ": " : "",
                 errno ? strerror(errno) : "");
        return status == EXIT_DONE ? EXIT_FAILED : (int)status;
    }
    return (int)status;
}
