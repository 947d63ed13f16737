/* What each command does, once its arguments are parsed. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "arguments.h"

/* One input and its output. */
typedef struct task {
    const arguments *args;
    stencl_context *context; /* NULL for a command without --device */
    const char *input;       /* NULL for phantom */
    const char *output;
} task;

typedef outcome (*task_runner)(const task *job);

outcome run_filter(const task *job);
outcome run_poisson(const task *job);
outcome run_convert(const task *job);
outcome run_phantom(const task *job);

/* Runs a task for each input, on one context, and goes on after one that fails. */
outcome run_tasks(const arguments *args, task_runner run);

outcome run_info(const arguments *args);
outcome run_devices(const arguments *args);

/* Opens --device, and says so where `auto` finds nothing but the host back end. */
outcome open_device(const arguments *args, stencl_context **context);

/* The same, but that very device runs everything, even where `auto` chose it. */
outcome open_device_by_name(const arguments *args, stencl_context **context);

/* Whether the host back end has run work for a device that lacks float64. If so, it says so. */
bool note_float64_on_host(stencl_context *context);

#endif
