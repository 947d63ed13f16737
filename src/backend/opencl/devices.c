/* Finding OpenCL devices and reading their limits. */
#include "backend/opencl/session.h"
#include "base/integers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PLATFORMS = 32,
    MAX_PLATFORM_DEVICES = 64,
    MAX_AXES = 16,
    LONGEST_STRING = 2048,
    NO_PLATFORM = -1001, /* the ICD loader's CL_PLATFORM_NOT_FOUND_KHR */
    GPU_GRID_LIMIT = 65535,
    ARGUMENT_BYTES = 1024, /* the least in the full profile, which the kernels count on */
};

/* A series of questions to a device. After one fails, the answers stay as they were. */
typedef struct inquiry {
    cl_device_id id;
    stencl_status status;
} inquiry;

static void ask(inquiry *asked, cl_device_info name, void *answer, size_t size)
{
    if (asked->status == STENCL_OK)
        asked->status = OPENCL_CALL(clGetDeviceInfo, asked->id, name, size, answer, NULL);
}

static cl_uint ask_uint(inquiry *asked, cl_device_info name)
{
    cl_uint answer = 0;
    ask(asked, name, &answer, sizeof answer);
    return answer;
}

static cl_ulong ask_ulong(inquiry *asked, cl_device_info name)
{
    cl_ulong answer = 0;
    ask(asked, name, &answer, sizeof answer);
    return answer;
}

/* Drivers pad their names with spaces. */
static void copy_trimmed(char *to, size_t size, const char *from)
{
    from += strspn(from, " ");
    size_t length = strlen(from);
    while (length > 0 && from[length - 1] == ' ')
        length--;
    snprintf(to, size, "%.*s", (int)length, from);
}

static void ask_string(inquiry *asked, cl_device_info name, char *to, size_t size)
{
    char answer[LONGEST_STRING] = "";
    ask(asked, name, answer, sizeof answer - 1);
    copy_trimmed(to, size, answer);
}

static stencl_status platform_string(cl_platform_id platform, cl_platform_info name, char *to,
                                     size_t size)
{
    char answer[LONGEST_STRING] = "";
    TRY(OPENCL_CALL(clGetPlatformInfo, platform, name, sizeof answer - 1, answer, NULL));
    copy_trimmed(to, size, answer);
    return STENCL_OK;
}

static bool is_llvmpipe(const stencl_device_info *info)
{
    return strstr(info->name, "llvmpipe") != NULL;
}

/* A device that fails this is not even described. */
static stencl_status check_driver(inquiry *asked, const stencl_device_info *info)
{
    const char *name = info->name;
    char version[64];
    ask_string(asked, CL_DEVICE_VERSION, version, sizeof version);
    const bool available = ask_uint(asked, CL_DEVICE_AVAILABLE);
    const bool compiles = ask_uint(asked, CL_DEVICE_COMPILER_AVAILABLE);
    TRY(asked->status);
    if (strstr(version, "OpenCL 1.0") == version || strstr(version, "OpenCL 1.1") == version)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "%s has %s, and stencl needs 1.2", name, version);
    /* It crashes on an array in a by-value argument, if the index is not a constant. */
    if (is_llvmpipe(info) && strstr(info->driver, "22.") == info->driver)
        return FAIL(STENCL_ERROR_UNSUPPORTED,
                    "%s of Mesa %s crashes on stencl's kernels; use PoCL or Mesa 25", name,
                    info->driver);
    if (!available || !compiles)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "%s %s", name,
                    available ? "has no compiler" : "is not available");
    return STENCL_OK;
}

static bool is_pocl(const char *platform_name)
{
    return strstr(platform_name, "Portable Computing Language") != NULL;
}

static void read_kind(inquiry *asked, device *found)
{
    const cl_device_type type = ask_ulong(asked, CL_DEVICE_TYPE);
    const bool unified = ask_uint(asked, CL_DEVICE_HOST_UNIFIED_MEMORY);
    /* Oclgrind claims to be of every type. llvmpipe claims to be a CPU, but imitates a GPU. */
    found->simulator = strstr(found->info.platform, "Oclgrind") || is_llvmpipe(&found->info);
    found->info.type = STENCL_DEVICE_OTHER;
    if (!found->simulator && (type & CL_DEVICE_TYPE_GPU))
        found->info.type = STENCL_DEVICE_GPU;
    else if (!found->simulator && (type & CL_DEVICE_TYPE_CPU))
        found->info.type = STENCL_DEVICE_CPU;
    const bool is_gpu = found->info.type == STENCL_DEVICE_GPU;
    if (is_gpu)
        found->vendor = vendor_with_id(ask_uint(asked, CL_DEVICE_VENDOR_ID));
    found->discrete = is_gpu && !unified;
    found->has_watchdog = is_gpu; /* OpenCL cannot tell */
    found->keeps_own_cache = is_pocl(found->info.platform);
    found->borrows_pages = is_gpu && unified;
    found->shares_host_memory = found->borrows_pages || found->info.type == STENCL_DEVICE_CPU;
}

static void read_arithmetic(inquiry *asked, device *found)
{
    const cl_device_fp_config exact =
        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST;
    const cl_device_fp_config single = ask_ulong(asked, CL_DEVICE_SINGLE_FP_CONFIG);
    found->exact_division = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    found->info.same_bits = (single & exact) == exact;
    found->info.has_float64 = ask_ulong(asked, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    found->vector_bytes = 4 * (int)ask_uint(asked, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
}

static void read_limits(inquiry *asked, device *found)
{
    found->info.compute_units = (int32_t)ask_uint(asked, CL_DEVICE_MAX_COMPUTE_UNITS);
    found->info.memory = ask_ulong(asked, CL_DEVICE_GLOBAL_MEM_SIZE);
    found->info.largest_buffer = ask_ulong(asked, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    found->cache_bytes = (size_t)ask_ulong(asked, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    found->local_bytes = (size_t)ask_ulong(asked, CL_DEVICE_LOCAL_MEM_SIZE);
    ask(asked, CL_DEVICE_MAX_WORK_GROUP_SIZE, &found->max_group_size, sizeof(size_t));
    ask(asked, CL_DEVICE_MAX_PARAMETER_SIZE, &found->max_argument_bytes, sizeof(size_t));
    size_t shape[MAX_AXES] = {0};
    ask(asked, CL_DEVICE_MAX_WORK_ITEM_SIZES, shape, sizeof shape);
    for (int axis = 0; axis < 3; axis++) {
        found->max_group_shape[axis] = shape[axis];
        /* OpenCL states no limit, but a GPU's driver may pass on that of its hardware. */
        const bool limited = axis > 0 && found->info.type != STENCL_DEVICE_CPU;
        found->max_group_count[axis] = limited ? GPU_GRID_LIMIT : INT32_MAX;
    }
}

/* The embedded profile makes them an extension. */
static bool has_64_bit_integers(inquiry *asked)
{
    char profile[32];
    ask_string(asked, CL_DEVICE_PROFILE, profile, sizeof profile);
    if (strcmp(profile, "EMBEDDED_PROFILE") != 0)
        return true;
    size_t size = 0;
    asked->status = OPENCL_CALL(clGetDeviceInfo, asked->id, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    char *extensions = calloc(size + 1, 1);
    if (!extensions) {
        asked->status = FAIL_MEMORY("a device's extensions");
        return false;
    }
    ask(asked, CL_DEVICE_EXTENSIONS, extensions, size);
    const bool listed = strstr(extensions, "cles_khr_int64") != NULL;
    free(extensions);
    return listed;
}

static void read_obstacles(inquiry *asked, device *found)
{
    char *reason = found->info.unusable;
    const size_t size = sizeof found->info.unusable;
    const bool little_endian = ask_uint(asked, CL_DEVICE_ENDIAN_LITTLE);
    if (little_endian != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__))
        snprintf(reason, size, "its byte order is not the host's");
    else if (!has_64_bit_integers(asked))
        snprintf(reason, size, "it has the embedded profile, with no 64-bit integers");
    else if (found->max_argument_bytes < ARGUMENT_BYTES)
        snprintf(reason, size, "its kernels take %zu bytes of arguments, and stencl needs %d",
                 found->max_argument_bytes, ARGUMENT_BYTES);
}

stencl_status opencl_describe(cl_device_id id, device *found)
{
    *found = (device){.handle = id};
    stencl_device_info *info = &found->info;
    inquiry asked = {id, STENCL_OK};
    cl_platform_id platform = NULL;
    ask(&asked, CL_DEVICE_PLATFORM, &platform, sizeof(cl_platform_id));
    ask_string(&asked, CL_DEVICE_NAME, info->name, sizeof info->name);
    ask_string(&asked, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    TRY(check_driver(&asked, info));
    char version[160];
    TRY(platform_string(platform, CL_PLATFORM_NAME, info->platform, sizeof info->platform));
    TRY(platform_string(platform, CL_PLATFORM_VERSION, version, sizeof version));
    read_kind(&asked, found);
    read_arithmetic(&asked, found);
    read_limits(&asked, found);
    read_obstacles(&asked, found);
    snprintf(found->toolchain, sizeof found->toolchain, "%s %s", opencl_build_options(found),
             version);
    return asked.status;
}

static stencl_status explain_empty(cl_platform_id platform)
{
    char name[256];
    TRY(platform_string(platform, CL_PLATFORM_NAME, name, sizeof name));
    return FAIL(STENCL_ERROR_NO_DEVICE, "the driver \"%s\" lists no device%s", name,
                is_pocl(name)
                    ? "; PoCL does that when it cannot write its cache, as with a read-only HOME, "
                      "so set POCL_CACHE_DIR to a folder that you can write to"
                    : "");
}

/* Adds the devices that it can describe. It fails with the reason for leaving any out. */
static stencl_status list_platform(cl_platform_id platform, device **devices, int *count)
{
    cl_device_id ids[MAX_PLATFORM_DEVICES];
    cl_uint id_count = 0;
    const cl_int code =
        opencl_driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &id_count);
    if (code == CL_DEVICE_NOT_FOUND || (code == CL_SUCCESS && id_count == 0))
        return explain_empty(platform);
    TRY(opencl_check(code, "clGetDeviceIDs"));
    id_count = (cl_uint)min64(id_count, COUNT_OF(ids));
    device *grown = realloc(*devices, ((size_t)*count + id_count) * sizeof *grown);
    if (!grown)
        return FAIL_MEMORY("the list of devices");
    *devices = grown;
    stencl_status status = STENCL_OK;
    for (cl_uint index = 0; index < id_count && status != STENCL_ERROR_MEMORY; index++) {
        status = opencl_describe(ids[index], &grown[*count]);
        grown[*count].number = *count;
        *count += status == STENCL_OK;
    }
    return status;
}

stencl_status opencl_list(device **devices, int *count)
{
    TRY(opencl_start());
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    const cl_int code =
        opencl_driver.clGetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count);
    if (code == NO_PLATFORM || (code == CL_SUCCESS && platform_count == 0))
        return FAIL(STENCL_ERROR_NO_DEVICE,
                    "no OpenCL driver is installed; install your GPU's, or PoCL for the CPU "
                    "(pocl-opencl-icd on Debian and Ubuntu)");
    TRY(opencl_check(code, "clGetPlatformIDs"));

    /* One broken driver must not hide the others. */
    *devices = NULL;
    *count = 0;
    char reasons[1024] = "";
    stencl_status status = STENCL_OK;
    for (int index = 0; index < min64(platform_count, COUNT_OF(platforms)); index++) {
        status = list_platform(platforms[index], devices, count);
        if (status == STENCL_ERROR_MEMORY)
            break;
        const size_t used = strlen(reasons);
        if (status != STENCL_OK)
            snprintf(reasons + used, sizeof reasons - used, "%s%s", used ? "; " : "",
                     stencl_error_message());
    }
    if (status != STENCL_ERROR_MEMORY && *count > 0)
        return STENCL_OK;
    free(*devices);
    *devices = NULL;
    *count = 0;
    return status == STENCL_ERROR_MEMORY ? status : FAIL(STENCL_ERROR_NO_DEVICE, "%s", reasons);
}
