/* Threads, memory and the process on Windows. */
#include "base/os.h"

#include <windows.h>

#include <locale.h>
#include <malloc.h>
#include <stdlib.h>

enum { CACHE_LINE = 64, LONGEST_NUMBER = 1024 };

_Static_assert(sizeof(os_mutex) == sizeof(SRWLOCK), "an os_mutex holds an SRWLOCK");
_Static_assert(sizeof(os_condition) == sizeof(CONDITION_VARIABLE), "likewise an os_condition");

void os_mutex_init(os_mutex *mutex)
{
    InitializeSRWLock((SRWLOCK *)mutex);
}

void os_mutex_destroy(os_mutex *mutex)
{
    (void)mutex;
}

void os_mutex_lock(os_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void os_mutex_unlock(os_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void os_condition_init(os_condition *condition)
{
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void os_condition_destroy(os_condition *condition)
{
    (void)condition;
}

void os_condition_wait(os_condition *condition, os_mutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void os_condition_wake_all(os_condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

static DWORD WINAPI run_thread(void *data)
{
    const os_thread *thread = data;
    thread->run(thread->data);
    return 0;
}

bool os_thread_start(os_thread *thread)
{
    thread->handle = CreateThread(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle != NULL;
}

void os_thread_join(os_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void os_thread_yield(void)
{
    SwitchToThread();
}

int os_cpu_count(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    /* The mask is empty for a process that spans processor groups. */
    return allowed ? __builtin_popcountll(allowed)
                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

uint64_t os_memory_bytes(void)
{
    MEMORYSTATUSEX facts = {.dwLength = sizeof facts};
    return GlobalMemoryStatusEx(&facts) ? facts.ullTotalPhys : 0;
}

size_t os_cache_bytes(void)
{
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION parts[512];
    DWORD size = sizeof parts;
    size_t largest = 0;
    if (GetLogicalProcessorInformation(parts, &size))
        for (size_t index = 0; index < size / sizeof parts[0]; index++)
            if (parts[index].Relationship == RelationCache && parts[index].Cache.Size > largest)
                largest = parts[index].Cache.Size;
    return largest;
}

/* Large pages need a privilege that ordinary users lack. */
void *os_allocate_aligned(size_t size)
{
    return _aligned_malloc(size ? size : 1, CACHE_LINE);
}

void *os_allocate_pages(size_t size)
{
    const size_t whole = size + -size % PAGE_BYTES;
    return whole < size ? NULL : _aligned_malloc(whole ? whole : 1, PAGE_BYTES);
}

void os_free_aligned(void *data)
{
    _aligned_free(data);
}

const char *os_environment(const char *name)
{
    return getenv(name);
}

/* The older C runtime has no locale objects, so the text gets the locale's decimal point. */
double os_parse_number(const char *string, const char **end)
{
    char local[LONGEST_NUMBER] = "";
    const char point = *localeconv()->decimal_point;
    for (size_t at = 0; at + 1 < sizeof local && string[at]; at++) {
        if (string[at] == point && point != '.')
            break;
        local[at] = string[at] == '.' ? point : string[at];
    }
    char *stop = local;
    const double value = strtod(local, &stop);
    if (end)
        *end = string + (stop - local);
    return value;
}

/* Windows has no fork. */
unsigned os_process_epoch(void)
{
    return 1;
}

/* Drivers use structured exceptions here, which add handlers and replace none. */
void os_signals_save(void)
{
}

void os_signals_restore(void)
{
}
