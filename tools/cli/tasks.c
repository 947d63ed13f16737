/* From the paths on the command line to a task for each input. */
#include "commands.h"
#include "os.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct plan {
    int count;
    const char *folder; /* NULL where the output is named itself */
    char **outputs;
    char **made_names; /* the same, where they are to be freed */
} plan;

static bool ends_in_slash(const char *path)
{
    return *path && system_folder_length(path) == strlen(path);
}

/* Where the extension starts: both parts of ".nii.gz", and at the end if there is none. */
static size_t stem_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot)
        return strlen(name);
    size_t length = (size_t)(dot - name);
    bool zipped = strcmp(dot, ".gz") == 0 || strcmp(dot, ".GZ") == 0;
    return zipped && length > 4 && name[length - 4] == '.' ? length - 4 : length;
}

static char *name_in_folder(const char *folder, const char *input, const char *extension)
{
    const char *name = input + system_folder_length(input);
    if (!extension && image_format_of(name) == IMAGE_JPEG)
        extension = "png";
    size_t kept = extension ? stem_length(name) : strlen(name);
    const char *dot = extension && *extension != '.' ? "." : "";
    if (!extension)
        extension = "";

    size_t size = strlen(folder) + kept + strlen(extension) + sizeof "/.";
    char *path = malloc(size);
    if (path)
        snprintf(path, size, "%s%s%.*s%s%s", folder, ends_in_slash(folder) ? "" : "/", (int)kept,
                 name, dot, extension);
    return path;
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static outcome check_distinct(const plan *planned)
{
    if (planned->count < 2)
        return DONE;
    size_t count = (size_t)planned->count;
    char **sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return FAIL_FOR_MEMORY();
    memcpy(sorted, planned->outputs, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_names);
    outcome result = DONE;
    for (size_t i = 1; i < count && result == DONE; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            result = MISUSE("two inputs would both be written to %s", sorted[i]);
    free(sorted);
    return result;
}

static outcome make_plan(const arguments *args, plan *planned)
{
    char **last = &args->paths[args->path_count - 1];
    const char *extension = option_text(args, OPTION_FORMAT);
    const bool to_folder = ends_in_slash(*last) || system_is_folder(*last);
    if (to_folder && option_given(args, OPTION_STACK))
        return MISUSE("--stack gives one volume: end with its name, not with the folder %s", *last);
    if (args->path_count == 1 || !to_folder) {
        if (args->path_count > 2 && !option_given(args, OPTION_STACK))
            return MISUSE("several inputs need a folder after them, which '%s' is not; a name "
                          "that ends in / makes one, and --stack reads them as one volume",
                          *last);
        if (extension)
            return MISUSE("--format is for outputs in a folder; the name %s has its own", *last);
        *planned = (plan){.count = 1, .outputs = last};
        return DONE;
    }

    char **outputs = calloc((size_t)args->path_count, sizeof *outputs);
    if (!outputs)
        return FAIL_FOR_MEMORY();
    *planned = (plan){
        .count = args->path_count - 1, .folder = *last, .outputs = outputs, .made_names = outputs};
    for (int i = 0; i < planned->count; i++) {
        outputs[i] = name_in_folder(planned->folder, args->paths[i], extension);
        if (!outputs[i])
            return FAIL_FOR_MEMORY();
        if (system_same_file(outputs[i], args->paths[i]))
            return MISUSE("%s would be replaced by its result; choose another folder or --format",
                          args->paths[i]);
    }
    return check_distinct(planned);
}

static void free_plan(plan *planned)
{
    for (int i = 0; planned->made_names && i < planned->count; i++)
        free(planned->made_names[i]);
    free(planned->made_names);
}

static bool same_path(const char *one, const char *other)
{
    return strcmp(one, other) == 0 || system_same_file(one, other);
}

static outcome check_outputs(const arguments *args, const plan *planned)
{
    const char *preview = option_text(args, OPTION_PREVIEW);
    bool draws = preview != NULL;
    for (int i = 0; i < planned->count; i++) {
        image_format format = image_format_of(planned->outputs[i]);
        if (!image_check_output_format(format))
            return MISUSE("%s: %s", planned->outputs[i], image_error());
        if (preview &&
            (same_path(preview, args->paths[i]) || same_path(preview, planned->outputs[i])))
            return MISUSE("--preview %s would replace the input or the output", preview);
        if (format == IMAGE_RAW && args->path_count > 1 &&
            image_has_data_in(args->paths[i], planned->outputs[i]))
            return MISUSE("%s holds the data of %s, which would no longer describe it",
                          planned->outputs[i], args->paths[i]);
        draws |= format == IMAGE_PNG;
    }
    if (option_given(args, OPTION_RANGE) && !draws)
        return MISUSE("--range is for a PNG output or --preview");
    if (preview && planned->count > 1)
        return MISUSE("--preview draws one result, and there are %d inputs", planned->count);
    return DONE;
}

static outcome run_plan(const arguments *args, const plan *planned, stencl_context *context,
                        task_runner run)
{
    const char *folder = planned->folder;
    if (folder && !system_is_folder(folder) && !system_make_folder(folder))
        return FAIL("%s: %s", folder, image_error());

    outcome worst = DONE;
    int failures = 0;
    bool has_noted_host = false;
    for (int i = 0; i < planned->count; i++) {
        progress_select(i, planned->count);
        const char *input = args->path_count > 1 ? args->paths[i] : NULL;
        outcome result = run(&(task){args, context, input, planned->outputs[i]});
        if (context && !has_noted_host)
            has_noted_host = note_float64_on_host(context);
        failures += result != DONE;
        worst = result > worst ? result : worst;
    }
    progress_erase();
    if (failures && planned->count > 1)
        note("%d of %d files failed", failures, planned->count);
    return worst;
}

outcome run_tasks(const arguments *args, task_runner run)
{
    plan planned = {0};
    stencl_context *context = NULL;
    outcome result = make_plan(args, &planned);
    if (result == DONE)
        result = check_outputs(args, &planned);
    if (result == DONE && command_takes(args->command, OPTION_DEVICE))
        result = open_device(args, &context);
    if (result == DONE)
        result = run_plan(args, &planned, context, run);
    stencl_context_release(context);
    free_plan(&planned);
    return result;
}
