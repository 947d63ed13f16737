/* Eight threads at once, from the process's very first call. */
#include "base/os.h"
#include "sandbox.h"
#include "support.h"

#include <stdio.h>

enum { THREADS = 8, ROUNDS = 20, ROWS = 9, COLUMNS = 33 };

typedef struct job {
    const char *selector;
    stencl_context *context; /* shared; or NULL, for one of its own */
    stencl_operator *op;     /* likewise */
    int number;
    char failure[512];
} job;

static pthread_barrier_t together;

/* Each thread has a parabola of its own, whose Laplacian is twice its number. */
static bool filter_parabola(const job *own, stencl_context *context, stencl_buffer *buffer)
{
    float in[ROWS][COLUMNS];
    float out[2][ROWS][COLUMNS];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            in[y][x] = (float)(own->number * x * x);
    const int64_t shape[] = {ROWS, COLUMNS};
    const stencl_array input = stencl_host_array(in, STENCL_FLOAT32, 2, shape);
    const stencl_array output = stencl_host_array(out[0], STENCL_FLOAT32, 2, shape);
    const stencl_array kept = stencl_device_array(buffer, STENCL_FLOAT32, 2, shape);
    if (stencl_laplacian(context, &input, &output, NULL) != STENCL_OK ||
        (own->op ? stencl_run(own->op, &input, &kept, NULL)
                 : stencl_laplacian(context, &input, &kept, NULL)) != STENCL_OK ||
        stencl_buffer_read(buffer, 0, out[1], sizeof in) != STENCL_OK)
        return false;
    bool right = true;
    for (int y = 0; y < ROWS; y++)
        for (int x = 1; x < COLUMNS - 1; x++)
            right &= out[0][y][x] == (float)(2 * own->number) && out[1][y][x] == out[0][y][x];
    return right;
}

static bool has_own_message(int number)
{
    char expected[32];
    char selector[32];
    stencl_context *none;
    snprintf(selector, sizeof selector, "thread%d", number);
    snprintf(expected, sizeof expected, "\"thread%d\"", number);
    stencl_context_create(selector, &none);
    pthread_barrier_wait(&together);
    return strstr(stencl_error_message(), expected) != NULL;
}

static void work(void *data)
{
    job *own = data;
    stencl_context *context = own->context;
    bool passed = has_own_message(own->number) &&
                  (context || stencl_context_create(own->selector, &context) == STENCL_OK);
    for (int round = 0; passed && round < ROUNDS; round++) {
        stencl_buffer *buffer;
        passed =
            stencl_buffer_create(context, sizeof(float[ROWS][COLUMNS]), &buffer) == STENCL_OK &&
            filter_parabola(own, context, buffer);
        stencl_buffer_release(buffer);
    }
    if (!passed)
        snprintf(own->failure, sizeof own->failure, "failed; last: %s", stencl_error_message());
    if (!own->context)
        stencl_context_release(context);
}

static void run_threads(job shared)
{
    job jobs[THREADS];
    os_thread threads[THREADS];
    pthread_barrier_init(&together, NULL, THREADS);
    for (int index = 0; index < THREADS; index++) {
        jobs[index] = shared;
        jobs[index].number = index + 1;
        threads[index] = (os_thread){.run = work, .data = &jobs[index]};
        assert_true(os_thread_start(&threads[index]));
    }
    for (int index = 0; index < THREADS; index++)
        os_thread_join(&threads[index]);
    pthread_barrier_destroy(&together);
    for (int index = 0; index < THREADS; index++)
        assert_string_equal(jobs[index].failure, "");
}

static void each_on_a_context_of_its_own(void **state)
{
    (void)state;
    run_threads((job){.selector = test_selector()});
    run_threads((job){.selector = "host"});
}

static void all_on_one_context_and_operator(void **state)
{
    (void)state;
    const char *const selectors[] = {test_selector(), "host"};
    for (int index = 0; index < 2; index++) {
        job shared = {0};
        assert_ok(stencl_context_create(selectors[index], &shared.context));
        assert_ok(stencl_laplacian_create(shared.context, 2, NULL, &shared.op));
        run_threads(shared);
        assert_true(counters_of(shared.context).compiles <= 1);
        stencl_operator_release(shared.op);
        stencl_context_release(shared.context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SANDBOX(each_on_a_context_of_its_own),
        IN_SANDBOX(all_on_one_context_and_operator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
