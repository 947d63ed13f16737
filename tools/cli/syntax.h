/* The commands and their options, as data. Parsing, --help and the man page all come from it. */
#ifndef CLI_SYNTAX_H
#define CLI_SYNTAX_H

#include <stdbool.h>
#include <stdint.h>

/* In the order of --help. */
typedef enum option_id {
    OPTION_SOURCE,
    OPTION_SET,
    OPTION_SUMS,
    OPTION_MINIMA,
    OPTION_MAXIMA,
    OPTION_KERNEL,
    OPTION_SEPARABLE,
    OPTION_SHAPE,
    OPTION_RESULT,
    OPTION_NORM,
    OPTION_SCHEME,
    OPTION_ACCURACY,
    OPTION_SIGMA,
    OPTION_ORDER,
    OPTION_RHO,
    OPTION_SCALES,
    OPTION_ALPHA,
    OPTION_BETA,
    OPTION_GAMMA,
    OPTION_DARK,
    OPTION_SIZE,
    OPTION_WEIGHTS,
    OPTION_UNNORMALIZED,
    OPTION_CONDUCTIVITY,
    OPTION_FIXED,
    OPTION_VALUES,
    OPTION_ABSORPTION,
    OPTION_METHOD,
    OPTION_PRECONDITIONER,
    OPTION_TOLERANCE,
    OPTION_MAX_ITERATIONS,
    OPTION_ONLY,
    OPTION_QUICK,
    OPTION_STEPS,
    OPTION_AXES,
    OPTION_SPACING,
    OPTION_FRAME,
    OPTION_BORDER,
    OPTION_BORDER_VALUE,
    OPTION_MISSING,
    OPTION_NODATA,
    OPTION_SCALE,
    OPTION_OFFSET,
    OPTION_MAX,
    OPTION_THRESHOLD,
    OPTION_RAW,
    OPTION_STACK,
    OPTION_SERIES,
    OPTION_AXIS_NAMES,
    OPTION_GRAY,
    OPTION_COMPONENTS,
    OPTION_DTYPE,
    OPTION_FORMAT,
    OPTION_RANGE,
    OPTION_PREVIEW,
    OPTION_PROJECTION,
    OPTION_MAX_MEMORY,
    OPTION_DEVICE,
    OPTION_LAUNCHES,
    OPTION_JSON,
    OPTION_COUNT,
} option_id;

_Static_assert(OPTION_COUNT <= 64, "a command has a bit for each option");

typedef enum value_kind {
    VALUE_NONE,
    VALUE_TEXT,
    VALUE_WORD, /* one that stencl_lookup() knows under the option's name */
    VALUE_NUMBER,
    VALUE_POSITIVE,
    VALUE_NOT_NEGATIVE,
    VALUE_NOT_ZERO,
    VALUE_COUNT, /* 1 or more, within 32 bits */
    VALUE_INDEX, /* 0 or more, within 32 bits */
    VALUE_BYTES,
} value_kind;

enum { LONGEST_LIST = 32 };

typedef struct option_syntax {
    const char *name;
    const char *placeholder; /* "" for a flag */
    const char *help;
    value_kind kind;
    int longest_list;   /* 0 for a single value */
    const char *preset; /* the value where none is given, or NULL */
} option_syntax;

typedef enum command_id {
    COMMAND_GAUSSIAN,
    COMMAND_GRADIENT,
    COMMAND_SOBEL,
    COMMAND_LAPLACIAN,
    COMMAND_DIVERGENCE,
    COMMAND_HESSIAN,
    COMMAND_STRUCTURE_TENSOR,
    COMMAND_FRANGI,
    COMMAND_CORRELATE,
    COMMAND_APPLY,
    COMMAND_POISSON,
    COMMAND_CONVERT,
    COMMAND_PHANTOM,
    COMMAND_INFO,
    COMMAND_DEVICES,
    COMMAND_SELFTEST,
    COMMAND_BENCH,
    COMMAND_COUNT,
} command_id;

#define OPTION_BIT(id) (UINT64_C(1) << (id))

typedef struct command_syntax {
    const char *name;
    const char *operands;
    int path_count; /* where it is 2, several inputs and a folder will do too */
    uint64_t options;
    const char *summary;
    const char *description;
    const char *example; /* lines that run in an empty folder */
} command_syntax;

/* A paragraph about all commands. */
typedef struct topic {
    const char *title;
    const char *text;
} topic;

extern const option_syntax option_table[OPTION_COUNT];
extern const command_syntax command_table[COMMAND_COUNT];
extern const topic topic_table[]; /* ends with a NULL title */
extern const char program_summary[];

/* The option's own, unless it takes other values in this command. */
const char *option_help(command_id command, option_id option);

static inline bool command_takes(command_id command, option_id option)
{
    return (command_table[command].options & OPTION_BIT(option)) != 0;
}

#endif
