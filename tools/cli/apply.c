#include "apply.h"

#include "json.h"
#include "os.h"

#include <stencl/custom.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The radius is only a bound: an operator reaches as far as its source reads. */
enum { LARGEST_RADIUS = 16, LONGEST_FILE = 16 << 20 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
static const char NAME_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

static outcome read_text(const system_file *file, const char *path, char **text)
{
    if (file->size > LONGEST_FILE)
        return MISUSE("%s: a source has at most %d MiB", path, LONGEST_FILE >> 20);
    const size_t size = (size_t)file->size;
    *text = calloc(size + 1, 1);
    if (!*text)
        return FAIL_FOR_MEMORY();
    if (!system_read(file, 0, *text, size))
        return FAIL("%s: %s", path, image_error());
    if (strlen(*text) != size)
        return MISUSE("%s: this is not text in UTF-8 or ASCII", path);
    const size_t mark = strlen(BYTE_ORDER_MARK);
    if (strncmp(*text, BYTE_ORDER_MARK, mark) == 0)
        memmove(*text, *text + mark, size + 1 - mark);
    return DONE;
}

static outcome read_file(const char *path, char **text)
{
    system_file file = {0};
    if (!system_open(&file, path))
        return FAIL("%s: %s", path, image_error());
    const outcome result = read_text(&file, path, text);
    system_close(&file);
    return result;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* Adds the names of "a,b", or where there are `values`, those of "a=1,b=2". */
static outcome read_list(const arguments *args, option_id id, name_list *list, double *values)
{
    const char *option = option_table[id].name;
    const char *whole = option_text(args, id);
    for (const char *text = whole; text; text = *text ? text + 1 : NULL) {
        if (list->count == MAX_NAMES)
            return MISUSE("--%s: there may be at most %d names", option, MAX_NAMES);
        text = skip_spaces(text);
        const size_t length = strspn(text, NAME_LETTERS);
        bool is_valid = length > 0 && length<sizeof *list->names && * text> '9';
        snprintf(list->names[list->count], sizeof *list->names, "%.*s", (int)length, text);
        text = skip_spaces(text + length);
        if (values && is_valid) {
            char *end = NULL;
            if (*text == '=')
                values[list->count] = strtod(text + 1, &end);
            is_valid = end && end > text + 1 && isfinite(values[list->count]);
            text = is_valid ? skip_spaces(end) : text;
        }
        if (!is_valid || (*text && *text != ','))
            return MISUSE("--%s takes %s, not '%s'", option,
                          values ? "names and finite numbers, as in dt=0.2,k=3"
                                 : "names with commas between",
                          whole);
        list->count++;
    }
    return DONE;
}

outcome apply_read_source(const arguments *args, point_source *source)
{
    const char *given = option_text(args, OPTION_SOURCE);
    outcome result = read_list(args, OPTION_SET, &source->scalars, source->values);
    for (option_id id = OPTION_SUMS; id <= OPTION_MAXIMA && result == DONE; id++)
        result = read_list(args, id, &source->totals, NULL);
    if (result != DONE || !given)
        return result;
    if (*given == '@')
        return read_file(given + 1, &source->text);
    source->text = malloc(strlen(given) + 1);
    if (!source->text)
        return FAIL_FOR_MEMORY();
    memcpy(source->text, given, strlen(given) + 1);
    return DONE;
}

void apply_free_source(point_source *source)
{
    free(source->text);
}

/* The library speaks of the fields of its struct, and the user typed options. */
static outcome refuse(const task *job, stencl_status status)
{
    const char *message = stencl_error_message();
    const char *given = option_text(job->args, OPTION_SOURCE);
    if (status == STENCL_ERROR_COMPILE)
        return MISUSE("%s: %s", *given == '@' ? given + 1 : "--source", message);
    if (strncmp(message, "function.scalars", strlen("function.scalars")) == 0)
        return MISUSE("--set%s", message + strlen("function.scalars"));
    if (strncmp(message, "function.", strlen("function.")) == 0)
        return MISUSE("--%s", message + strlen("function."));
    return library_outcome(status, job->input);
}

outcome apply_create_operator(const task *job, const point_source *source, int ndim,
                              const stencl_options *options, stencl_operator **op)
{
    char scalars[sizeof source->scalars.names + 1] = "";
    for (int index = 0, length = 0; index < source->scalars.count; index++)
        length += snprintf(scalars + length, sizeof scalars - (size_t)length, "%s%s",
                           index ? "," : "", source->scalars.names[index]);
    const stencl_point_function *function =
        STENCL_POINT_FUNCTION(.source = source->text, .inputs = "u", .outputs = "out",
                              .scalars = scalars, .radius = LARGEST_RADIUS,
                              .sums = option_text(job->args, OPTION_SUMS),
                              .minima = option_text(job->args, OPTION_MINIMA),
                              .maxima = option_text(job->args, OPTION_MAXIMA));
    const stencl_status status =
        stencl_point_function_create(job->context, ndim, function, options, op);
    return status == STENCL_OK ? DONE : refuse(job, status);
}

void apply_print_totals(const task *job, const point_source *source, const double *totals)
{
    const name_list *list = &source->totals;
    progress_erase();
    if (!option_given(job->args, OPTION_JSON)) {
        for (int index = 0; index < list->count; index++)
            printf("%s: %s = %.17g\n", job->input, list->names[index], totals[index]);
        return;
    }
    json_open(NULL, '{');
    json_text("input", job->input);
    json_open("totals", '{');
    for (int index = 0; index < list->count; index++)
        json_number(list->names[index], totals[index]);
    json_close('}');
    json_close('}');
}
