/* Linked with the command, this gives it a machine whose only device is a GPU with no float64. */
#include "machine.h"

__attribute__((constructor)) static void set_up_machine(void)
{
    machine_reset(NULL);
    machine.lacks_libcuda = true;
    machine.platforms[0].devices[0].lacks_float64 = true;
    machine.platforms[0].devices[1].name = NULL;
}
