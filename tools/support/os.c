#include "os.h"

#include "failure.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without O_NONBLOCK, opening a pipe would wait for its writer. */
#define OPEN_FLAGS (O_CLOEXEC | O_NONBLOCK)

/* Some systems refuse to move more in one call. */
#define LARGEST_TRANSFER ((size_t)1 << 30)

static bool cannot(const char *verb)
{
    return FAILURE("cannot %s: %s", verb, strerror(errno));
}

static bool check_regular(const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return FAILURE("is a folder, not a file");
    return S_ISREG(status->st_mode) || FAILURE("is a pipe or a device, not a regular file");
}

bool system_open(system_file *file, const char *path)
{
    const int descriptor = open(path, O_RDONLY | OPEN_FLAGS);
    if (descriptor < 0)
        return cannot("open");
    struct stat status = {0};
    if (!(fstat(descriptor, &status) == 0 ? check_regular(&status) : cannot("open"))) {
        close(descriptor);
        return false;
    }
    *file = (system_file){.open = true, .descriptor = descriptor, .size = status.st_size};
    return true;
}

bool system_create(system_file *file, const char *path, const char *like)
{
    struct stat status;
    const bool replacing = stat(like, &status) == 0;
    const mode_t mode = replacing ? status.st_mode & 0777 : 0666;
    const int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | OPEN_FLAGS, mode);
    if (descriptor < 0)
        return cannot("create");
    if (replacing)
        (void)fchmod(descriptor, mode); /* undoes the umask, where the file system has modes */
    *file = (system_file){.open = true, .descriptor = descriptor};
    return true;
}

bool system_reserve(const system_file *file, int64_t bytes)
{
#ifdef __linux__
    /* Not posix_fallocate(), whose fallback writes the whole file once more. */
    if (fallocate(file->descriptor, 0, 0, bytes) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return FAILURE("cannot write %" PRId64 " bytes: %s", bytes, strerror(errno));
#else
    (void)file;
    (void)bytes;
#endif
    return true;
}

bool system_read(const system_file *file, int64_t offset, void *to, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const size_t step = bytes - done < LARGEST_TRANSFER ? bytes - done : LARGEST_TRANSFER;
        const ssize_t got =
            pread(file->descriptor, (char *)to + done, step, offset + (int64_t)done);
        if (got == 0)
            return FAILURE("the file is cut short: it ends before byte %" PRIu64,
                           (uint64_t)offset + bytes);
        if (got < 0 && errno != EINTR)
            return cannot("read");
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool system_write(const system_file *file, int64_t offset, const void *from, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const size_t step = bytes - done < LARGEST_TRANSFER ? bytes - done : LARGEST_TRANSFER;
        const ssize_t put =
            pwrite(file->descriptor, (const char *)from + done, step, offset + (int64_t)done);
        if (put < 0 && errno != EINTR)
            return cannot("write");
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

bool system_close(system_file *file)
{
    const bool was_open = file->open;
    file->open = false;
    return !was_open || close(file->descriptor) == 0 || cannot("write");
}

char *system_destination(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || cannot("create") ? join_or_fail("", 0, path) : NULL;
    if (!check_regular(&status) || !(access(path, W_OK) == 0 || cannot("write")))
        return NULL;
    char *resolved = realpath(path, NULL);
    return resolved || cannot("write") ? resolved : NULL;
}

char *system_follow_link(const char *path)
{
    struct stat status;
    char *target =
        lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    return target ? target : join_or_fail("", 0, path);
}

bool system_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool system_same_file(const char *one, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool system_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 || cannot("put the new file in place");
}

void system_remove(const char *path)
{
    unlink(path);
}

size_t system_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length && path[length - 1] != '/')
        length--;
    return length;
}

bool system_is_absolute(const char *path)
{
    return path[0] == '/';
}

void *system_allocate_large(size_t bytes)
{
    enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };
    const bool is_huge = bytes >= HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, is_huge ? HUGE_PAGE : CACHE_LINE, bytes) != 0) {
        failure_set("out of memory for %zu bytes", bytes);
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (is_huge)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

long system_process_id(void)
{
    return getpid();
}

bool system_uninterrupted(bool (*step)(void *argument), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool done = step(argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}

static void (*before_dying)(void);

/* Dying of the signal, and not by exit(), lets a shell stop its loop too. */
static void clean_up_and_die(int number)
{
    before_dying();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

void system_catch_signals(void (*clean_up)(void))
{
    before_dying = clean_up;
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    struct sigaction action = {.sa_handler = clean_up_and_die};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction before;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* the write fails instead, as on a full disk */
}

bool system_hold_standard_streams(void)
{
    /* Opened the wrong way round, each fails as it did while it was closed. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
            return cannot("open /dev/null for a closed standard stream");
    return true;
}

bool system_add_name(system_names *list, char *name)
{
    if (!name || !grow_or_fail((void *)&list->names, list->count, sizeof name)) {
        free(name);
        return false;
    }
    list->names[list->count++] = name;
    return true;
}

void system_free_names(system_names *list)
{
    while (list->count)
        free(list->names[--list->count]);
    free((void *)list->names);
    list->names = NULL;
}

bool system_list_files(const char *folder, system_names *paths)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return cannot("list the folder");
    const size_t length = strlen(folder);
    char *start = join_or_fail(folder, length, system_folder_length(folder) == length ? "" : "/");
    bool listed = start != NULL;
    while (listed) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry) {
            listed = !errno || cannot("list the folder");
            break;
        }
        char *path = join_or_fail(start, strlen(start), entry->d_name);
        if (path && (*entry->d_name == '.' || system_is_folder(path)))
            free(path);
        else
            listed = system_add_name(paths, path);
    }
    free(start);
    closedir(entries);
    return listed;
}

bool system_errors_go_to_terminal(void)
{
    return isatty(STDERR_FILENO);
}

bool system_is_folder(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

bool system_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || cannot("make the folder");
}
