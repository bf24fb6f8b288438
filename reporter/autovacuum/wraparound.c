#include "autovacuum/wraparound.h"

int64_t wraparound_age_of(int64_t next_id, int64_t id)
{
    uint32_t age = (uint32_t)next_id - (uint32_t)id;
    return age > WRAPAROUND_AGE ? 0 : age;
}

int64_t wraparound_stop_age(int major)
{
    return WRAPAROUND_AGE - (major >= 14 ? 3000000 : 1000000);
}

int64_t wraparound_multixact_stop_age(int major)
{
    return WRAPAROUND_AGE - (major >= 14 ? 3000000 : 100);
}
