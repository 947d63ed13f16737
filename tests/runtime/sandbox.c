#include "sandbox.h"

#include "support.h"

#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HUNG_SECONDS = 300, OPEN_FOLDERS = 16 };

static char folder[256];

int sandbox_setup(void **state)
{
    (void)state;
    const char *base = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/stencl-test-XXXXXX", base ? base : "/tmp");
    return mkdtemp(folder) ? setenv("STENCL_CACHE_DIR", folder, 1) : -1;
}

static int remove_inner(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

void sandbox_clear(void)
{
    assert_int_equal(nftw(folder, remove_inner, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), 0);
}

int sandbox_teardown(void **state)
{
    (void)state;
    sandbox_clear();
    return rmdir(folder) || setenv("STENCL_CACHE_DIR", "", 1);
}

sandbox_path sandbox_file(const char *name)
{
    sandbox_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

int sandbox_count(const char *pattern, sandbox_path *first)
{
    glob_t found = {0};
    glob(sandbox_file(pattern).text, 0, NULL, &found);
    const int count = (int)found.gl_pathc;
    if (first && count > 0)
        snprintf(first->text, sizeof first->text, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

pid_t child_start(void (*body)(void))
{
    fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    /* Or CMocka would go on to run the other tests here. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    const int caught[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS};
    for (size_t index = 0; index < sizeof caught / sizeof caught[0]; index++)
        signal(caught[index], SIG_DFL);
    alarm(HUNG_SECONDS);
    body();
    _exit(0);
}

int child_finish(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}
