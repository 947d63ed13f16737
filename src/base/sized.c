#include "base/sized.h"

#include "base/error.h"

#include <string.h>

/* Far more than any struct will grow to: a larger size was never set. */
enum { LARGEST_STRUCT = 4096 };

static stencl_status stated_size(const void *theirs, const char *name, size_t *size)
{
    memcpy(size, theirs, sizeof *size);
    if (*size < sizeof *size || *size > LARGEST_STRUCT || *size % _Alignof(size_t) != 0)
        return FAIL_ARGUMENT("%s has a struct_size of %zu: set it to the sizeof the struct", name,
                             *size);
    return STENCL_OK;
}

stencl_status sized_read(void *ours, size_t our_size, const void *theirs, const char *name)
{
    size_t size = 0;
    if (theirs) {
        TRY(stated_size(theirs, name, &size));
        for (size_t at = our_size; at < size; at++)
            if (((const unsigned char *)theirs)[at] != 0)
                return FAIL(STENCL_ERROR_UNSUPPORTED,
                            "%s sets a field at byte %zu, which stencl %s does not know", name, at,
                            stencl_version());
        memcpy(ours, theirs, size < our_size ? size : our_size);
    }
    if (size < our_size)
        memset((char *)ours + size, 0, our_size - size);
    memcpy(ours, &our_size, sizeof our_size);
    return STENCL_OK;
}

stencl_status sized_write(void *theirs, const void *ours, size_t our_size, const char *name)
{
    if (!theirs)
        return FAIL_ARGUMENT("%s is NULL", name);
    size_t size;
    TRY(stated_size(theirs, name, &size));
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    memcpy(theirs, &size, sizeof size);
    return STENCL_OK;
}
