#include "store/internal.h"

bool store_refresh(Store *store, Error *error)
{
    Value stale;
    return store_query_number(store, "SELECT count(*) FROM server WHERE stale", NULL, &stale,
                              error);
}
