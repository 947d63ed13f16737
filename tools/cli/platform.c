#include "platform.h"

#include "image.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Dying of the signal, and not by exit(), lets a shell stop its loop too. */
static void clean_up_and_die(int number)
{
    image_remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

void platform_catch_signals(void)
{
#ifdef _WIN32
    signal(SIGINT, clean_up_and_die);
    signal(SIGTERM, clean_up_and_die);
#else
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    struct sigaction action = {.sa_handler = clean_up_and_die};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction before;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, as on a full disk */
#endif
}

bool platform_errors_go_to_terminal(void)
{
    return isatty(STDERR_FILENO);
}

bool platform_is_folder(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

bool platform_make_folder(const char *path)
{
#ifdef _WIN32
    return mkdir(path) == 0;
#else
    return mkdir(path, 0777) == 0;
#endif
}

bool platform_same_file(const char *one, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino && first.st_ino != 0; /* Windows numbers no file */
}
