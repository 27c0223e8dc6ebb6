/* What a command of the tool is. To add one, define a Command and list it in commands.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1, /* the computation failed or did not converge */
    EXIT_USAGE = 2   /* bad usage or input */
} ExitStatus;

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_CHOICE, /* one of the words in `value`, which | separates */
    OPTION_NUMBER, /* finite and not negative */
    OPTION_COUNT   /* a whole number, not negative */
} OptionKind;

typedef struct {
    const char *name;  /* "--output" */
    const char *alias; /* "-o", or NULL */
    OptionKind kind;
    const char *value; /* what the help calls it */
    const char *help;
} Option;

typedef struct {
    bool given;
    const char *text; /* NULL unless given */
    double number;
    int64_t count; /* also the position of a choice */
} OptionValue;

enum { MAX_OPTIONS = 12, ANY_NUMBER = INT32_MAX };

/* A parsed command line. --config has been applied already. */
typedef struct {
    const char *device, *config; /* NULL unless given */
    bool json, profile;
    int operand_count;
    char **operands;
    OptionValue options[MAX_OPTIONS]; /* in the order of the command's table */
} Invocation;

typedef struct {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *details; /* more lines for the command's help, or NULL */
    int min_operands, max_operands;
    bool computes;               /* and so takes --profile */
    bool dashed_operands;        /* "-x + 1" is an operand rather than an unknown option */
    Option options[MAX_OPTIONS]; /* beyond --device, --config, --json and --help */
    ExitStatus (*run)(const Invocation *invocation);
} Command;

/* Ends with NULL. */
extern const Command *const commands[];
