#include "ops/language/names.h"

#include "base/integers.h"

#include <limits.h>
#include <stdlib.h>

enum { MAX_RUN_SCALARS = 12, FIRST_CAPACITY = 32, BUCKETS_PER_NAME = 2 };

typedef struct name_list {
    const char *title;
    const char *names;
    int role;
    int reduction;
    bool may_be_empty;
} name_list;

/* The bucket that holds the name, or the empty one that would. */
static variable **bucket_of(const name_table *names, token name)
{
    hash key = {0};
    hash_add(&key, name.text, (size_t)name.length);
    const size_t count = BUCKETS_PER_NAME * (size_t)names->capacity;
    size_t at = (size_t)(key.low % count);
    while (names->buckets[at] && !token_equal(names->buckets[at]->name, name))
        at = (at + 1) % count;
    return &names->buckets[at];
}

variable *names_find(const name_table *names, token name)
{
    return names->buckets ? *bucket_of(names, name) : NULL;
}

static bool grow(name_table *names)
{
    if (names->capacity > INT_MAX / 2)
        return false;
    const int capacity = names->capacity > 0 ? 2 * names->capacity : FIRST_CAPACITY;
    variable *grown = realloc(names->variables, (size_t)capacity * sizeof *grown);
    if (!grown)
        return false;
    names->variables = grown;
    free(names->buckets);
    names->buckets = calloc(BUCKETS_PER_NAME * (size_t)capacity, sizeof(variable *));
    if (!names->buckets)
        return false;
    names->capacity = capacity;
    for (int k = 0; k < names->count; k++)
        *bucket_of(names, grown[k].name) = &grown[k];
    return true;
}

variable *names_add(name_table *names, token name)
{
    if (names->count == names->capacity && !grow(names)) {
        (void)FAIL_MEMORY("a point function's names");
        return NULL;
    }
    variable *added = &names->variables[names->count++];
    *added = (variable){.name = name, .places = {NO_ROLE, NO_ROLE, NO_ROLE}};
    *bucket_of(names, name) = added;
    return added;
}

const variable *names_at(const name_table *names, int role, int place)
{
    const variable *found = names->variables;
    while (found->places[role] != place)
        found++;
    return found;
}

void names_free(name_table *names)
{
    free(names->variables);
    free(names->buckets);
}

static stencl_status declare(name_table *names, const name_list *list, token name)
{
    const int role = list->role;
    variable *named = names_find(names, name);
    if (named && (role != ROLE_OUTPUT || list->reduction != NO_REDUCTION ||
                  named->places[ROLE_OUTPUT] != NO_ROLE))
        return FAIL_ARGUMENT("function.%s has the name '%.*s', which is taken", list->title,
                             TOKEN_TEXT(name));
    if (!named)
        named = names_add(names, name);
    if (!named)
        return STENCL_ERROR_MEMORY;
    named->reduction = list->reduction;
    names->reduction_count += list->reduction != NO_REDUCTION;
    named->places[role] = names->role_counts[role]++;
    if (names->role_counts[ROLE_INPUT] + names->role_counts[ROLE_OUTPUT] > MAX_ARRAYS)
        return FAIL_ARGUMENT("a point function has at most %d inputs and outputs in all",
                             MAX_ARRAYS);
    if (names->role_counts[ROLE_SCALAR] > MAX_RUN_SCALARS)
        return FAIL_ARGUMENT("a point function has at most %d scalars", MAX_RUN_SCALARS);
    return STENCL_OK;
}

static stencl_status declare_list(name_table *names, const name_list *list)
{
    lexer words = lexer_start(list->names ? list->names : "");
    bool wants_name = !list->may_be_empty || words.next.kind != TOKEN_END;
    while (wants_name && words.next.kind == TOKEN_NAME) {
        TRY(declare(names, list, lexer_take(&words)));
        wants_name = lexer_accept(&words, ",");
    }
    if (wants_name || words.next.kind != TOKEN_END || words.status != STENCL_OK)
        return FAIL_ARGUMENT("function.%s must be names with commas between, not \"%.200s\"",
                             list->title, words.source);
    return STENCL_OK;
}

stencl_status names_declare(name_table *names, const stencl_point_function *function)
{
    const bool reduces = function->sums || function->minima || function->maxima;
    const name_list lists[] = {
        {"inputs", function->inputs, ROLE_INPUT, NO_REDUCTION, false},
        {"outputs", function->outputs, ROLE_OUTPUT, NO_REDUCTION, reduces},
        {"sums", function->sums, ROLE_OUTPUT, REDUCE_SUM, true},
        {"minima", function->minima, ROLE_OUTPUT, REDUCE_MINIMUM, true},
        {"maxima", function->maxima, ROLE_OUTPUT, REDUCE_MAXIMUM, true},
        {"scalars", function->scalars, ROLE_SCALAR, NO_REDUCTION, true},
    };
    for (int index = 0; index < COUNT_OF(lists); index++)
        TRY(declare_list(names, &lists[index]));
    if (names->role_counts[ROLE_OUTPUT] == 0)
        return FAIL_ARGUMENT("a point function needs outputs, sums, minima or maxima");
    return STENCL_OK;
}
