#include "autovacuum/wraparound.h"

int64_t wraparound_stop_age(int major)
{
    return WRAPAROUND_AGE - (major >= 14 ? 3000000 : 1000000);
}

int64_t wraparound_multixact_stop_age(int major)
{
    return WRAPAROUND_AGE - (major >= 14 ? 3000000 : 100);
}
