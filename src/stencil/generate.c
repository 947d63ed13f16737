#include "stencil/generate.h"

#include "embedded_kernels.h"

#include <string.h>

/* Copies a root up to where it includes a generated file, and gives what follows that line. */
static const char *copy_up_to(text *source, const char *root, const char *name)
{
    const char *line = strstr(root, "#include \"generated/");
    text_format(source, "%.*s/* ---- generated/%s ---- */\n", (int)(line - root), root, name);
    return strchr(line, '\n') + 1;
}

void generate_kernels(text *source, const char *prelude, const char *root, const char *sizes)
{
    text_append(source, prelude);
    root = copy_up_to(source, root, "sizes.h");
    text_append(source, sizes);
    text_append(source, root);
}

void generate_program(text *source, const char *prelude, const group *g, const variant *chosen)
{
    static const char *const roots[] = {[ROOT_ROWS] = cpu_rows_cl,
                                        [ROOT_BLOCKS] = gpu_blocks_cl,
                                        [ROOT_COLUMNS] = gpu_columns_cl,
                                        [ROOT_TILES] = gpu_tiles_cl,
                                        [ROOT_MARCH] = gpu_march_cl};
    text_append(source, prelude);
    const char *rest = copy_up_to(source, roots[chosen->root], "sizes.h");
    generate_sizes(source, g, chosen);
    rest = copy_up_to(source, rest, "form.h");
    generate_form(source, g, chosen);
    rest = copy_up_to(source, rest, "point.cl");
    generate_point(source, g, chosen);
    text_append(source, rest);
}
