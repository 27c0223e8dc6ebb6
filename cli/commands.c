#include "command.h"

extern const Command cache_command;
extern const Command devices_command;
extern const Command eval_command;

const Command *const commands[] = {
    &devices_command,
    &eval_command,
    &cache_command,
    NULL,
};
