#include "command.h"

extern const Command devices_command;

const Command *const commands[] = {
    &devices_command,
    NULL,
};
