#include <stdlib.h>
static inline int tune_value(const char *name, int value)
{
    const char *given = getenv(name);
    return given ? atoi(given) : value;
}
#define TUNE(name) tune_value("T_" #name, name)
