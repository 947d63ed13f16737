/* Faults on demand, and a count of what the library holds. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdbool.h>
#include <stddef.h>

/* Give a declaration one of the names that the linker's --wrap uses. */
#define REAL(name) __asm__("__real_" #name)
#define WRAPPER(name) __asm__("__wrap_" #name)

typedef enum fault {
    FAULT_NONE,
    FAULT_ALLOCATION, /* one host allocation, or the start of one thread, fails */
    FAULT_CALL,       /* one driver call fails, and does nothing */
    FAULT_WORK,       /* one queued command fails, and no call that queued it says so */
    FAULT_LOSS,       /* one driver call fails, and so does every call and command after it */
} fault;

/* The fault strikes at its `nth` chance from now, counted from 1. It replaces any other. */
void fault_arm(fault kind, long nth);

bool fault_struck(void);

/* For the mock drivers: each takes one chance. */
bool fault_fails_call(void);
bool fault_fails_work(void);
bool fault_lost_device(void);

/* Of host memory, by the library; and how many it has made in all. */
long live_allocations(void);
long total_allocations(void);

/* Zeroed memory that is neither counted nor refused. */
void *unwatched_allocate(size_t size);
void unwatched_free(void *data);

#endif
