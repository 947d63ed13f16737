/* Threads, memory and the process on POSIX systems. */
#include "base/os.h"

#include <fcntl.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, CLASSIC_SIGNALS = 32 };

void os_mutex_init(os_mutex *mutex)
{
    *mutex = (os_mutex)OS_MUTEX_INIT;
}

void os_mutex_destroy(os_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void os_mutex_lock(os_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void os_mutex_unlock(os_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void os_condition_init(os_condition *condition)
{
    *condition = (os_condition)PTHREAD_COND_INITIALIZER;
}

void os_condition_destroy(os_condition *condition)
{
    pthread_cond_destroy(condition);
}

void os_condition_wait(os_condition *condition, os_mutex *mutex)
{
    pthread_cond_wait(condition, mutex);
}

void os_condition_wake_all(os_condition *condition)
{
    pthread_cond_broadcast(condition);
}

static void *run_thread(void *data)
{
    const os_thread *thread = data;
    thread->run(thread->data);
    return NULL;
}

bool os_thread_start(os_thread *thread)
{
    /* The new thread inherits this mask, so the application's signals go to its own threads. */
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGPROF);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const bool started = pthread_create(&thread->handle, NULL, run_thread, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void os_thread_join(os_thread *thread)
{
    pthread_join(thread->handle, NULL);
}

void os_thread_yield(void)
{
    sched_yield();
}

static size_t system_value(int name)
{
    const long value = sysconf(name);
    return value > 0 ? (size_t)value : 0;
}

static int allowed_cpus(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    const size_t online = system_value(_SC_NPROCESSORS_ONLN);
    return online ? (int)online : 1;
}

/* A container often sees every CPU, and may use the time of only a few. 0 if there is no limit. */
static long cpu_quota(void)
{
    char line[64] = ""; /* "200000 100000", or "max 100000" */
    const int file = open("/sys/fs/cgroup/cpu.max", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const bool known = read(file, line, sizeof line - 1) > 0;
    close(file);
    char *rest;
    const long share = strtol(line, &rest, 10);
    const long period = strtol(rest, NULL, 10);
    return known && share > 0 && period > 0 ? (share + period - 1) / period : 0;
}

int os_cpu_count(void)
{
    const int allowed = allowed_cpus();
    const long quota = cpu_quota();
    return quota > 0 && quota < allowed ? (int)quota : allowed;
}

uint64_t os_memory_bytes(void)
{
    return (uint64_t)system_value(_SC_PHYS_PAGES) * system_value(_SC_PAGESIZE);
}

size_t os_cache_bytes(void)
{
#ifdef _SC_LEVEL3_CACHE_SIZE
    const size_t third = system_value(_SC_LEVEL3_CACHE_SIZE);
    return third ? third : system_value(_SC_LEVEL2_CACHE_SIZE);
#else
    return 0;
#endif
}

static void *allocate_on(size_t boundary, size_t size)
{
    const bool huge = size >= (size_t)2 * HUGE_PAGE;
    void *data = NULL;
    if (posix_memalign(&data, huge ? HUGE_PAGE : boundary, size ? size : 1) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge)
        madvise(data, size, MADV_HUGEPAGE);
#endif
    return data;
}

void *os_allocate_aligned(size_t size)
{
    return allocate_on(CACHE_LINE, size);
}

void *os_allocate_pages(size_t size)
{
    const size_t whole = size + -size % PAGE_BYTES;
    return whole < size ? NULL : allocate_on(PAGE_BYTES, whole);
}

void os_free_aligned(void *data)
{
    free(data);
}

const char *os_environment(const char *name)
{
    return getenv(name);
}

double os_parse_number(const char *string, const char **end)
{
    char *stop = NULL;
    double value = 0;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain) {
        const locale_t before = uselocale(plain);
        value = strtod(string, &stop);
        uselocale(before);
        freelocale(plain);
    }
    if (end)
        *end = stop ? stop : string;
    return value;
}

static atomic_uint epoch;

static void count_fork(void)
{
    atomic_fetch_add(&epoch, 1);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
    atomic_store(&epoch, 1);
}

unsigned os_process_epoch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (atomic_load(&epoch) == 0)
        pthread_once(&once, watch_forks);
    return atomic_load(&epoch);
}

static struct {
    os_mutex mutex;
    int holders;
    struct sigaction actions[CLASSIC_SIGNALS];
} saved = {.mutex = OS_MUTEX_INIT};

/* LLVM gives the thread that starts it another stack for signals, too. */
static _Thread_local stack_t saved_stack;

void os_signals_save(void)
{
    sigaltstack(NULL, &saved_stack);
    os_mutex_lock(&saved.mutex);
    /* A later holder might see a driver's handlers. */
    if (saved.holders++ == 0)
        for (int number = 1; number < CLASSIC_SIGNALS; number++)
            sigaction(number, NULL, &saved.actions[number]);
    os_mutex_unlock(&saved.mutex);
}

void os_signals_restore(void)
{
    sigaltstack(&saved_stack, NULL);
    os_mutex_lock(&saved.mutex);
    for (int number = 1; number < CLASSIC_SIGNALS; number++) {
        struct sigaction now;
        const struct sigaction *before = &saved.actions[number];
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != before->sa_handler)
            sigaction(number, before, NULL);
    }
    saved.holders--;
    os_mutex_unlock(&saved.mutex);
}
