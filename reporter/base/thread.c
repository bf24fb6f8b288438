#define _GNU_SOURCE
#include "base/thread.h"

#include <sched.h>

/*
 * A scheduler that packs work onto few processors, as in some virtual machines, would leave a
 * short-lived thread to take turns with its caller. This is only a hint: POSIX has no such call.
 */
static void prefer_other_processors(pthread_attr_t *attributes)
{
#ifdef __GLIBC__
    cpu_set_t allowed;
    int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    CPU_CLR((size_t)own, &allowed);
    pthread_attr_setaffinity_np(attributes, sizeof allowed, &allowed);
#else
    (void)attributes;
#endif
}

bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    prefer_other_processors(&attributes);
    bool started = pthread_create(thread, &attributes, work, context) == 0 ||
                   pthread_create(thread, NULL, work, context) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}
