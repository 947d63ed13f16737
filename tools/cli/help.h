/* --help. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "syntax.h"

void help_program(void);
void help_command(command_id id);

#endif
