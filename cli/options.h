/* The option parser and the help, both driven by a command's table. */
#pragma once

#include "command.h"

/* Whether the words ask for help, or for JSON, whatever else is wrong with them. */
bool options_ask_help(int count, char *const *words);
bool options_ask_json(int count, char *const *words);

/* Parses the words after the command's name, and reorders them. Complains if it returns false. */
bool options_parse(const Command *command, int count, char **words, Invocation *invocation);

/* The options that every command takes. */
const Option *options_in_common(int *count);
/* The one more that those which compute take. */
const Option *option_to_profile(void);

void options_print_help(const Command *command);
