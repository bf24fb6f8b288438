#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_int recorded_signal, signal_count;

static void record_signal(int number)
{
    int none = 0;
    atomic_compare_exchange_strong(&recorded_signal, &none, number);
    atomic_fetch_add(&signal_count, 1);
}

void interrupt_defer(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    struct sigaction action = {.sa_handler = record_signal};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction former;
        sigaction(signals[i], NULL, &former);
        /* nohup asks for this one to stay ignored. */
        if (signals[i] != SIGHUP || former.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

int interrupt_signal(void)
{
    return atomic_load(&recorded_signal);
}

int interrupt_count(void)
{
    return atomic_load(&signal_count);
}

bool interrupt_check(Error *error)
{
    return interrupt_signal() == 0 || FAIL(error, "interrupted");
}

void pause_for(double seconds)
{
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}
