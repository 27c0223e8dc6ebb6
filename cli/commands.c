#include "command.h"

extern const Command bench_command;
extern const Command cache_command;
extern const Command demo_command;
extern const Command devices_command;
extern const Command doctor_command;
extern const Command eval_command;
extern const Command man_command;
extern const Command solve_command;
extern const Command tune_command;

const Command *const commands[] = {
    &demo_command, &devices_command, &eval_command,  &solve_command, &bench_command,
    &tune_command, &doctor_command,  &cache_command, &man_command,   NULL,
};
