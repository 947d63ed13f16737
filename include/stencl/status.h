/* Statuses, error messages and the library's version. */
#ifndef STENCL_STATUS_H
#define STENCL_STATUS_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(STENCL_BUILDING_DLL)
#define STENCL_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define STENCL_API __attribute__((visibility("default")))
#else
#define STENCL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add statuses: treat any other than STENCL_OK as a failure. */
typedef enum stencl_status {
    STENCL_OK = 0,
    STENCL_ERROR_ARGUMENT = 1,      /* the caller passed something that makes no sense */
    STENCL_ERROR_NO_DEVICE = 2,     /* no device matches the selector */
    STENCL_ERROR_UNSUPPORTED = 3,   /* a fair request that this device or build cannot serve */
    STENCL_ERROR_MEMORY = 4,        /* out of host or device memory */
    STENCL_ERROR_COMPILE = 5,       /* a point function or a kernel did not compile */
    STENCL_ERROR_DEVICE = 6,        /* the driver failed, or the device was lost */
    STENCL_ERROR_CANCELLED = 7,     /* a callback returned non-zero */
    STENCL_ERROR_NOT_CONVERGED = 8, /* a solver stopped above its tolerance */
} stencl_status;

/* What went wrong in this thread's latest failed call. Never NULL. It is valid until the thread's
 * next call into the library. */
STENCL_API const char *stencl_error_message(void);

/* The version of the library in use, as "MAJOR.MINOR.PATCH". */
STENCL_API const char *stencl_version(void);

#ifdef __cplusplus
}
#endif

#endif
