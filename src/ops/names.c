#include "ops/names.h"

#include "base/error.h"
#include "base/integers.h"

#include <stencl/poisson.h>

#include <stdio.h>
#include <string.h>

static const struct word {
    const char *option;
    const char *word;
    int value;
} words[] = {
    {"border", "clamp", STENCL_BORDER_CLAMP},
    {"border", "constant", STENCL_BORDER_CONSTANT},
    {"border", "wrap", STENCL_BORDER_WRAP},
    {"border", "symmetric", STENCL_BORDER_SYMMETRIC},
    {"border", "reflect101", STENCL_BORDER_REFLECT101},
    {"border", "extrapolate", STENCL_BORDER_EXTRAPOLATE},
    {"scheme", "central", STENCL_SCHEME_CENTRAL},
    {"scheme", "forward", STENCL_SCHEME_FORWARD},
    {"scheme", "backward", STENCL_SCHEME_BACKWARD},
    {"weights", "sobel", STENCL_WEIGHTS_SOBEL},
    {"weights", "scharr", STENCL_WEIGHTS_SCHARR},
    {"weights", "prewitt", STENCL_WEIGHTS_PREWITT},
    {"norm", "l2", STENCL_NORM_L2},
    {"norm", "l1", STENCL_NORM_L1},
    {"result", "components", STENCL_RESULT_COMPONENTS},
    {"result", "magnitude", STENCL_RESULT_MAGNITUDE},
    {"result", "angle", STENCL_RESULT_ANGLE},
    {"result", "component0", STENCL_RESULT_COMPONENT_0},
    {"result", "component1", STENCL_RESULT_COMPONENT_1},
    {"result", "component2", STENCL_RESULT_COMPONENT_2},
    {"result", "eigenvalues", STENCL_RESULT_EIGENVALUES},
    {"result", "eigenvector0", STENCL_RESULT_EIGENVECTOR_0},
    {"result", "eigenvector1", STENCL_RESULT_EIGENVECTOR_1},
    {"result", "eigenvector2", STENCL_RESULT_EIGENVECTOR_2},
    {"result", "response", STENCL_RESULT_RESPONSE},
    {"result", "scale", STENCL_RESULT_SCALE},
    {"result", "strength", STENCL_RESULT_STRENGTH},
    {"missing", "spread", STENCL_MISSING_SPREAD},
    {"missing", "skip", STENCL_MISSING_SKIP},
    {"layout", "planar", STENCL_LAYOUT_PLANAR},
    {"layout", "interleaved", STENCL_LAYOUT_INTERLEAVED},
    {"dtype", "uint8", STENCL_UINT8},
    {"dtype", "int8", STENCL_INT8},
    {"dtype", "uint16", STENCL_UINT16},
    {"dtype", "int16", STENCL_INT16},
    {"dtype", "uint32", STENCL_UINT32},
    {"dtype", "int32", STENCL_INT32},
    {"dtype", "float32", STENCL_FLOAT32},
    {"dtype", "float64", STENCL_FLOAT64},
    {"method", "cg", STENCL_METHOD_CG},
    {"method", "bicgstab", STENCL_METHOD_BICGSTAB},
    {"method", "gmres", STENCL_METHOD_GMRES},
    {"preconditioner", "multigrid", STENCL_PRECONDITIONER_MULTIGRID},
    {"preconditioner", "none", STENCL_PRECONDITIONER_NONE},
};

const char *border_name(stencl_border border)
{
    return words[border - STENCL_BORDER_CLAMP].word;
}

/* Whether it is what textbooks call a boundary condition, with a capital or without. */
static bool is_condition(const char *word)
{
    static const char *const conditions[] = {"dirichlet", "Dirichlet", "neumann",
                                             "Neumann",   "periodic",  "Periodic"};
    for (int index = 0; index < COUNT_OF(conditions); index++)
        if (strcmp(word, conditions[index]) == 0)
            return true;
    return false;
}

const char *result_name(uint32_t flag)
{
    for (const struct word *entry = words; entry < words + COUNT_OF(words); entry++)
        if (strcmp(entry->option, "result") == 0 && (uint32_t)entry->value == flag)
            return entry->word;
    return NULL;
}

stencl_status stencl_lookup(const char *option, const char *word, int *value)
{
    REQUIRE(option);
    REQUIRE(word);
    REQUIRE(value);
    char known[256] = "";
    for (const struct word *entry = words; entry < words + COUNT_OF(words); entry++) {
        if (strcmp(entry->option, option) != 0)
            continue;
        if (strcmp(entry->word, word) == 0) {
            *value = entry->value;
            return STENCL_OK;
        }
        const size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s", length ? ", " : "", entry->word);
    }
    if (!*known)
        return FAIL_ARGUMENT("\"%s\" is not an option that takes a word", option);
    if (strcmp(option, "border") == 0 &&
        (strcmp(word, "reflect") == 0 || strcmp(word, "mirror") == 0))
        return FAIL_ARGUMENT("the border \"%s\" means opposite things in different libraries: use "
                             "symmetric (b a | a b c, SciPy's reflect) or reflect101 (c b | a b c, "
                             "NumPy's reflect and SciPy's mirror)",
                             word);
    if (strcmp(option, "border") == 0 && is_condition(word))
        return FAIL_ARGUMENT("the border \"%s\" has another name here: dirichlet is constant, "
                             "neumann is clamp, and periodic is wrap",
                             word);
    return FAIL_ARGUMENT("%s \"%s\" is not one of %s", option, word, known);
}
