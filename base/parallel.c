#include "base/parallel.h"

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/memory.h"

enum { MAX_THREADS = 256 };

static atomic_int most_threads = 1;

struct loop {
    bte_loop_body *body;
    void *context;
    int32_t count, grain;
    locale_t locale; /* the caller's, for messages */
    atomic_long next;
    atomic_int first_failure; /* the count, while there is none */
    pthread_mutex_t reporting;
    struct bte_error *err;
};

static void report(struct loop *loop, int32_t index, const struct bte_error *err)
{
    pthread_mutex_lock(&loop->reporting);
    if (index < loop->first_failure) {
        loop->first_failure = index;
        *loop->err = *err;
    }
    pthread_mutex_unlock(&loop->reporting);
}

static void *take_turns(void *any_loop)
{
    struct loop *loop = any_loop;
    struct bte_error err;
    uselocale(loop->locale);
    for (long first; (first = atomic_fetch_add(&loop->next, loop->grain)) < loop->first_failure;)
        for (int32_t index = (int32_t)first; index < BTE_MIN(first + loop->grain, loop->count); index++)
            if (loop->body(loop->context, index, &err) != BTE_OK) {
                report(loop, index, &err);
                return NULL;
            }
    return NULL;
}

/* Under a ulimit, a thread's stack must not take the room that the work needs. */
static bool start_helper(pthread_t *thread, struct loop *loop)
{
    const double room = 1e8;
    return bte_require_memory(room, "", &(struct bte_error){0}) == BTE_OK &&
           pthread_create(thread, NULL, take_turns, loop) == 0;
}

int bte_parallel_for(bte_loop_body *body, void *context, int32_t count, int32_t grain, struct bte_error *err)
{
    struct loop loop = {
        body, context, count, grain, uselocale((locale_t)0), 0, count, PTHREAD_MUTEX_INITIALIZER, err};
    pthread_t helpers[MAX_THREADS];
    int n_helpers = 0;
    while (n_helpers + 1 < BTE_MIN(most_threads, count / grain) && start_helper(&helpers[n_helpers], &loop))
        n_helpers++;
    take_turns(&loop);
    while (n_helpers > 0)
        pthread_join(helpers[--n_helpers], NULL);
    return loop.first_failure < count ? (int)err->status : BTE_OK;
}

void bte_set_loop_threads(int n_threads)
{
    most_threads = BTE_MIN(n_threads, MAX_THREADS);
}
