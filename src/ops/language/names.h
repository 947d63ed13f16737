/* The names in a point function, and what each stands for. */
#ifndef OPS_LANGUAGE_NAMES_H
#define OPS_LANGUAGE_NAMES_H

#include "ops/language/lexer.h"
#include "stencil/spec.h"

#include <stencl/custom.h>

enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_SCALAR, ROLE_COUNT, NO_ROLE = -1 };

/* A local has no role, and a name updated in place has two. */
typedef struct variable {
    token name;
    int places[ROLE_COUNT]; /* in each list of names, or NO_ROLE */
    int reduction;          /* of an output */
    bool assigned;
    node_id value;
} variable;

typedef struct name_table {
    variable *variables;
    variable **buckets; /* by the hash of a name */
    int count;
    int capacity;
    int role_counts[ROLE_COUNT];
    int reduction_count; /* the last outputs */
} name_table;

/* Fills a zeroed table from the function's lists. Free the table after a failure too. */
stencl_status names_declare(name_table *names, const stencl_point_function *function);
void names_free(name_table *names);

/* These give a pointer that lasts until the next name is added, or NULL. */
variable *names_find(const name_table *names, token name);
variable *names_add(name_table *names, token name);

const variable *names_at(const name_table *names, int role, int place);

#endif
