#include "autovacuum/memory.h"

#include <math.h>

/* 17 replaced a plain array of 6-byte identifiers, limited to 1 GB, by a radix tree (TidStore). */
#define FIRST_TID_STORE_MAJOR 17
#define ARRAY_ITEM_BYTES 6
#define GB_IN_KB (1024.0 * 1024)

double memory_for_dead_items_kb(double dead_items, int major)
{
    return major < FIRST_TID_STORE_MAJOR ? dead_items * ARRAY_ITEM_BYTES / 1024 : NAN;
}

/* The tree has no limit, but 16 GB hold some billions of identifiers. */
double memory_useful_kb(int major)
{
    return major < FIRST_TID_STORE_MAJOR ? GB_IN_KB : 16 * GB_IN_KB;
}

double memory_for_one_pass_kb(double used_kb, double dead_items, double index_scans, int major)
{
    double needed_kb = memory_for_dead_items_kb(dead_items, major);
    if (isnan(needed_kb))
        needed_kb = used_kb * index_scans;
    return fmin(exp2(ceil(log2(fmax(2 * used_kb, needed_kb)))), memory_useful_kb(major));
}
