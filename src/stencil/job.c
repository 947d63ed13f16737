#include "stencil/job.h"

field_place job_find_field(const job *work, int first, int index)
{
    field_place place = {first, index};
    while (place.component >= work->arrays[place.array].components)
        place.component -= work->arrays[place.array++].components;
    return place;
}

bool job_is_float64(const job *work)
{
    for (int array = 0; array < job_array_count(work); array++) {
        const int type = (int)work->arrays[array].dtype;
        if (type == TYPE_FLOAT64 || (array < work->input_count && type_is_wide(type)))
            return true;
    }
    return false;
}

void job_narrow(job *work, int axis, int64_t start, int64_t count)
{
    grid *points = &work->points;
    points->before[axis] += start;
    points->after[axis] += points->shape[axis] - start - count;
    points->shape[axis] = count;
    for (int array = 0; array < job_array_count(work); array++)
        work->arrays[array].offset += start * work->arrays[array].strides[axis];
}

void job_split_planes(job *work)
{
    job split = *work;
    split.input_count = split.output_count = 0;
    for (int array = 0; array < job_array_count(work); array++) {
        const view *whole = &work->arrays[array];
        const int parts = view_is_interleaved(whole) ? 1 : whole->components;
        for (int part = 0; part < parts; part++) {
            if (job_array_count(&split) == MAX_ARRAYS)
                return;
            split.arrays[job_array_count(&split)] =
                parts > 1 ? view_component(whole, part) : *whole;
            *(array < work->input_count ? &split.input_count : &split.output_count) += 1;
        }
    }
    *work = split;
}
