/* The kernel for CPUs, with generated point functions. Read it from the end: tasks.cl deals out
 * tiles, steps.cl marches through one, and compiled.cl calls point(). */
#include "generated/sizes.h"

#include "cpu/layout.h"

#include "generated/form.h"

#include "cpu/neighbourhood.cl"

#include "generated/point.cl"

#include "cpu/compiled.cl"
#include "cpu/tasks.cl"
