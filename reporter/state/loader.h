/* Reads rows into structs: for state/, the models built on it, and tests that make a state. */
#pragma once

#include "base/columns.h"
#include "base/number.h"
#include "script/script.h"
#include "state/server_state.h"

typedef struct Loader {
    Store *store;
    Arena arena;
    ServerStates servers;
    int parts; /* those that are loaded */
    bool failed;
    Error error; /* the first; nothing more is read after it */
    Script queries;
} Loader;

/* That of the store's present scope, with its servers and their settings read. */
NEVER_NULL Loader *loader_of(Store *store);

/* Makes the scope tables that a file of schemas/state needs, and takes up its queries. */
void loader_use(Loader *loader, const char *path);

/* The rows of the query under `-- @NAME`, as structs that the arena owns. */
void *loader_read(Loader *loader, const char *name, const Param *params, const ColumnGroup *groups,
                  size_t struct_size, size_t *count);

/* Declares `list`, and reads it. The rest are the ColumnGroups of Type. */
#define LOADER_READ(list, Type, loader, name, params, ...)                                         \
    LIST(Type) list = {0};                                                                         \
    (list).items =                                                                                 \
        loader_read(loader, name, params, COLUMN_GROUPS(__VA_ARGS__), sizeof(Type), &(list).count)

/* Makes a list that does not own its items reach to `item`, the one after its last. */
#define LIST_EXTEND(list, item) ((list).items = (item) - (list).count, (list).count++)

/* The queries give only servers in view, and tables that loader_add_tables has added. */
NEVER_NULL ServerState *loader_server(const Loader *loader, int64_t server_id);
NEVER_NULL Table *loader_table(const Loader *loader, int64_t server_id, int64_t relation_id);

/* Adds those that the present file's query `tables` gives by server_id and relation_id. */
void loader_add_tables(Loader *loader);

void load_read(Loader *loader);
void log_read(Loader *loader);
void samples_read(Loader *loader);

/* These fill the scope tables of their names. */
bool inferred_budgets_fill(Store *store, Error *error);
bool last_changes_fill(Store *store, Error *error);
bool latest_samples_fill(Store *store, Error *error);

/* These work out the members that no query gives. */
void load_judge(Load *load);
void log_judge(ServerState *server);
void samples_judge(ServerState *server);
void holders_judge(ServerState *server);
