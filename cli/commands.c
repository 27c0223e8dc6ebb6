#include "command.h"

extern const Command cache_command;
extern const Command devices_command;

const Command *const commands[] = {
    &devices_command,
    &cache_command,
    NULL,
};
