/* beck man: the manual page, made from the commands' own tables. */
#include <stdio.h>

#include "options.h"
#include "report.h"

static const char *const environment[][2] = {
    {"BECK_DEVICE", "The default device."},
    {"BECK_CONFIG", "The device file."},
    {"BECK_THREADS", "The number of threads of the cpu device."},
    {"BECK_STREAM_KIB", "The traffic from which a kernel of the cpu device bypasses the caches."},
    {"BECK_CC", "The C compiler that the cpu device runs."},
    {"BECK_CACHE_DIR", "The folder of compiled kernels. The default is beck in the XDG cache."},
    {"BECK_CACHE_MIB", "The limit on that folder's size."},
    {"BECK_VERIFY", "When kernels are checked against the interpreter: first, all or off."},
    {"BECK_REPORT_DATA", "With 1, the report of a wrong kernel may hold your data."},
    {"BECK_SYNC", "With 1, waits after every kernel."},
    {"BECK_FAST_MATH", "With 1, gives up the same bits on every device for speed."},
    {"BECK_LOG", "What to print: off, warnings, plans, copies or source."},
    {"BECK_TRACE", "A file for a timeline of compiles, copies and kernels, which Perfetto opens."},
};

/* Keeps roff from taking any of `text` for a request or an escape. */
static void print_text(const char *text) {
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && (*at == '.' || *at == '\''))
            fputs("\\&", stdout);
        if (*at == '\\' || *at == '-')
            putchar('\\');
        putchar(*at == '\\' ? 'e' : *at);
    }
}

static void print_line(const char *text, const char *ending) {
    print_text(text);
    puts(ending);
}

static void print_bold(const char *text, const char *after) {
    fputs("\\fB", stdout);
    print_text(text);
    printf("\\fR%s", after);
}

static void print_options(const Option *options, int most) {
    for (const Option *option = options; option < options + most && option->name; option++) {
        puts(".TP");
        if (option->alias)
            print_bold(option->alias, ", ");
        print_bold(option->name, option->value ? " " : "");
        print_line(option->value ? option->value : "", "");
        print_line(option->help, "");
    }
}

static void print_command(const Command *command) {
    printf(".SS beck %s%s", command->name, command->operands ? " " : "");
    print_line(command->operands ? command->operands : "", "");
    print_line(command->summary, ".");
    if (command->details) {
        puts(".PP\n.nf");
        print_line(command->details, "\n.fi");
    }
    print_options(command->options, MAX_OPTIONS);
    if (command->computes)
        print_options(option_to_profile(), 1);
}

static ExitStatus run_man(const Invocation *invocation) {
    if (invocation->json) {
        complain("the manual page has no JSON form");
        return EXIT_USAGE;
    }
    printf(".TH BECK 1 \"\" \"Beck %s\" \"User Commands\"\n", bk_version());
    puts(".SH NAME\nbeck \\- array arithmetic with the same bits on every device\n"
         ".SH SYNOPSIS\n\\fBbeck\\fR COMMAND [OPERAND...] [OPTION...]\n"
         ".SH DESCRIPTION\nSolves linear systems and evaluates formulas over arrays in Matrix\n"
         "Market, NumPy and CSV files, on the processor or on an OpenCL or CUDA device.\n"
         ".SH OPTIONS\nEvery command takes these.");
    int common_count;
    const Option *common = options_in_common(&common_count);
    print_options(common, common_count);
    puts(".SH COMMANDS");
    for (const Command *const *command = commands; *command; command++)
        print_command(*command);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < sizeof environment / sizeof *environment; i++)
        printf(".TP\n.B %s\n%s\n", environment[i][0], environment[i][1]);
    puts(".SH EXIT STATUS\n0 when done, 1 if the computation failed or did not converge, and 2\n"
         "for bad usage or input.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/beck under the installation's prefix.");
    return EXIT_DONE;
}

const Command man_command = {
    .name = "man",
    .summary = "Print the manual page, as roff",
    .details = "Read it with: beck man | man -l -",
    .run = run_man,
};
