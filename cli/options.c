#include "options.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/decimal.h"
#include "report.h"
#include "suggest.h"

enum { COMMON_DEVICE, COMMON_CONFIG, COMMON_JSON, COMMON_HELP, COMMON_PROFILE, COMMON_COUNT };

static const Option common[COMMON_COUNT] = {
    [COMMON_DEVICE] = {"--device", NULL, OPTION_TEXT, "ID", "auto, ref, cpu, opencl:N or cuda:N"},
    [COMMON_CONFIG] = {"--config", NULL, OPTION_TEXT, "FILE", "the device file"},
    [COMMON_JSON] = {"--json", NULL, OPTION_FLAG, NULL, "print one JSON value"},
    [COMMON_HELP] = {"--help", "-h", OPTION_FLAG, NULL, "print this help"},
    [COMMON_PROFILE] = {"--profile", NULL, OPTION_FLAG, NULL,
                        "print each kernel's time and bandwidth to standard error"},
};

/* A command's own options, followed by the common ones. */
typedef struct {
    const Command *command;
    int own, count;
    const Option *options[MAX_OPTIONS + COMMON_COUNT];
    OptionValue values[MAX_OPTIONS + COMMON_COUNT];
} Table;

static Table table_of(const Command *command) {
    Table table = {.command = command};
    for (; table.own < MAX_OPTIONS && command->options[table.own].name; table.own++)
        table.options[table.count++] = &command->options[table.own];
    for (int i = 0; i < (command->computes ? COMMON_COUNT : COMMON_PROFILE); i++)
        table.options[table.count++] = &common[i];
    return table;
}

static bool is_spelled(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

static bool names(const Option *option, const char *word, size_t length) {
    return is_spelled(option->name, word, length) || is_spelled(option->alias, word, length);
}

static bool mentions(const Option *option, int count, char *const *words) {
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (names(option, words[i], strlen(words[i])))
            return true;
    return false;
}

bool options_ask_help(int count, char *const *words) {
    return mentions(&common[COMMON_HELP], count, words);
}

bool options_ask_json(int count, char *const *words) {
    return mentions(&common[COMMON_JSON], count, words);
}

/* The position of the option that `word` names, ahead of any "=value", or -1. */
static int find(const Table *table, const char *word) {
    for (int i = 0; i < table->count; i++)
        if (names(table->options[i], word, strcspn(word, "=")))
            return i;
    return -1;
}

static bool refuse_option(const Table *table, const char *word) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    Suggestion suggestion = suggest_for(name);
    for (int i = 0; i < table->count; i++)
        suggest_consider(&suggestion, table->options[i]->name);
    complain("%s has no option '%s'%s (see 'beck %s --help')", table->command->name, name,
             suggest_text(&suggestion), table->command->name);
    return false;
}

static bool parse_choice(const Option *option, OptionValue *value) {
    const char *choice = option->value;
    Suggestion suggestion = suggest_for(value->text);
    for (value->count = 0;; value->count++) {
        size_t length = strcspn(choice, "|");
        if (is_spelled(value->text, choice, length))
            return true;
        char word[EDIT_LONGEST];
        snprintf(word, sizeof word, "%.*s", (int)length, choice);
        suggest_consider(&suggestion, word);
        if (!choice[length])
            break;
        choice += length + 1;
    }
    complain("%s takes %s, not '%s'%s", option->name, option->value, value->text,
             suggest_text(&suggestion));
    return false;
}

/* A count may be written as 1e6, so it too is read as a double. */
static bool parse_number(const Option *option, OptionValue *value) {
    const char *text = value->text + strspn(value->text, " \t\r\n");
    Literal literal;
    size_t length = decimal_read_literal(text, strlen(text), &literal);
    double number = literal.real;
    bool whole = option->kind == OPTION_COUNT;
    if (!length || text[length] || !isfinite(number) || number < 0 ||
        (whole && number != floor(number))) {
        complain("%s takes a %snumber of 0 or more, not '%s'", option->name, whole ? "whole " : "",
                 value->text);
        return false;
    }
    value->number = number;
    value->count = number < 0x1p63 ? (int64_t)number : INT64_MAX;
    return true;
}

static bool parse_value(const Option *option, const char *text, OptionValue *value) {
    *value = (OptionValue){.given = true, .text = text};
    if (option->kind == OPTION_FLAG) {
        if (text)
            complain("%s takes no value", option->name);
        return !text;
    }
    if (!text || !*text) {
        complain("%s needs a value: %s", option->name, option->value);
        return false;
    }
    if (option->kind == OPTION_CHOICE)
        return parse_choice(option, value);
    return option->kind == OPTION_TEXT || parse_number(option, value);
}

static bool is_operand(const Table *table, const char *word) {
    if (word[0] != '-' || !word[1])
        return true;
    return table->command->dashed_operands && word[1] != '-' && find(table, word) < 0;
}

/* Parses the option at words[*at], and steps over its value if that is a word of its own. */
static bool parse_option(Table *table, int count, char **words, int *at) {
    int index = find(table, words[*at]);
    if (index < 0)
        return refuse_option(table, words[*at]);
    const Option *option = table->options[index];
    const char *text = strchr(words[*at], '=');
    if (text)
        text++;
    else if (option->kind != OPTION_FLAG && *at + 1 < count && find(table, words[*at + 1]) < 0)
        text = words[++*at];
    return parse_value(option, text, &table->values[index]);
}

static bool check_operands(const Command *command, const Invocation *invocation) {
    if (invocation->operand_count < command->min_operands)
        complain("%s needs %s (see 'beck %s --help')", command->name, command->operands,
                 command->name);
    else if (invocation->operand_count > command->max_operands)
        complain("%s did not expect '%s' (see 'beck %s --help')", command->name,
                 invocation->operands[command->max_operands], command->name);
    else
        return true;
    return false;
}

static bool apply_config(const char *path) {
    bk_error error;
    if (!path || bk_configure("config", path, &error) == BK_OK)
        return true;
    complain("%s", error.message);
    return false;
}

bool options_parse(const Command *command, int count, char **words, Invocation *invocation) {
    Table table = table_of(command);
    *invocation = (Invocation){.operands = words};
    bool only_operands = false;
    for (int at = 0; at < count; at++) {
        if (only_operands || is_operand(&table, words[at]))
            words[invocation->operand_count++] = words[at];
        else if (strcmp(words[at], "--") == 0)
            only_operands = true;
        else if (!parse_option(&table, count, words, &at))
            return false;
    }
    memcpy(invocation->options, table.values, (size_t)table.own * sizeof *table.values);
    const OptionValue *shared = &table.values[table.own];
    invocation->device = shared[COMMON_DEVICE].text;
    invocation->config = shared[COMMON_CONFIG].text;
    invocation->json = shared[COMMON_JSON].given;
    invocation->profile = shared[COMMON_PROFILE].given;
    return check_operands(command, invocation) && apply_config(invocation->config);
}

const Option *options_in_common(int *count) {
    *count = COMMON_PROFILE;
    return common;
}

const Option *option_to_profile(void) {
    return &common[COMMON_PROFILE];
}

void options_print_help(const Command *command) {
    printf("Usage: beck %s%s%s [options]\n\n%s.\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    printf("\nOptions:\n");
    Table table = table_of(command);
    for (int i = 0; i < table.count; i++) {
        const Option *option = table.options[i];
        char spelling[80];
        snprintf(spelling, sizeof spelling, "%s%s%s %s", option->alias ? option->alias : "  ",
                 option->alias ? ", " : "  ", option->name, option->value ? option->value : "");
        printf("  %-27s %s\n", spelling, option->help);
    }
}
