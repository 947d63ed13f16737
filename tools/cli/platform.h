/* What the command itself asks of the operating system. */
#ifndef CLI_PLATFORM_H
#define CLI_PLATFORM_H

#include <stdbool.h>

/* Makes Ctrl-C and the like remove unfinished outputs before they end the process. */
void platform_catch_signals(void);

bool platform_errors_go_to_terminal(void);
bool platform_is_folder(const char *path);
bool platform_make_folder(const char *path); /* sets errno */

/* Whether both exist and are one file, under whatever names. */
bool platform_same_file(const char *one, const char *other);

#endif
