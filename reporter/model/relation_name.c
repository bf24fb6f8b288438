#include "model/relation_name.h"

#include "base/memory.h"

RelationName relation_name_split(Slice logged)
{
    Slice parts[3] = {{0}};
    size_t count = 0;
    Slice part;
    for (Slice rest = logged; slice_split(&rest, '.', &part); count++) {
        if (count == COUNT_OF(parts) || part.length == 0)
            return (RelationName){0};
        parts[count] = part;
    }
    if (count < 2 || slice_ends_with(logged, SLICE(".")))
        return (RelationName){0};
    return (RelationName){count == 3 ? parts[0] : (Slice){0}, parts[count - 2], parts[count - 1]};
}
