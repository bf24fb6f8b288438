/* What a store keeps for as long as its scope lasts. */
#include "store/internal.h"

#include "base/buffer.h"

void store_attach(Store *store, void *object, void (*release)(void *object))
{
    LIST_ADD(store->attachments) = (Attachment){object, release};
}

void *store_attachment(const Store *store, void (*release)(void *object))
{
    FOR_EACH(attachment, store->attachments)
        if (attachment->release == release)
            return attachment->object;
    return NULL;
}

void store_forget_scope(Store *store)
{
    /* The later ones are made from the earlier. */
    while (store->attachments.count > 0) {
        Attachment last = store->attachments.items[--store->attachments.count];
        last.release(last.object);
    }
    free(store->attachments.items);
    memset(&store->attachments, 0, sizeof store->attachments);
    FOR_EACH(kept, store->kept)
        sqlite3_finalize(kept->statement);
    free(store->kept.items);
    memset(&store->kept, 0, sizeof store->kept);
}

static sqlite3_stmt **kept_statement(Store *store, const char *key)
{
    FOR_EACH(kept, store->kept)
        if (kept->key == key)
            return &kept->statement;
    LIST_ADD(store->kept) = (KeptStatement){key, NULL};
    return &store->kept.items[store->kept.count - 1].statement;
}

bool store_query_often(Store *store, const char *sql, const Param *params, Rows **rows,
                       Error *error)
{
    sqlite3_stmt **kept = kept_statement(store, sql);
    bool ok = (*kept || store_prepare(store, sql, kept, error)) &&
              store_bind_params(store, *kept, params, error);
    *rows = ok ? store_rows(store, *kept, sqlite3_reset) : NULL;
    return ok;
}

static bool prepare_insert(Store *store, const char *table, const Param *row,
                           sqlite3_stmt **statement, Error *error)
{
    Buffer insert = {0};
    buffer_printf(&insert, "INSERT INTO %s ", table);
    size_t count = 0;
    for (; row[count].name; count++)
        buffer_printf(&insert, "%c%s", count == 0 ? '(' : ',', row[count].name);
    buffer_append_char(&insert, ')');
    bool ok = store_prepare_values(store, buffer_string(&insert), count, 1, statement, error);
    buffer_free(&insert);
    return ok;
}

bool store_insert(Store *store, const char *table, const Param *row, Error *error)
{
    sqlite3_stmt **kept = kept_statement(store, table);
    if (!*kept && !prepare_insert(store, table, row, kept, error))
        return false;
    for (int i = 0; row[i].name; i++)
        if (store_bind(*kept, i + 1, row[i].value) != SQLITE_OK)
            return store_fail(store, error);
    return store_step(store, *kept, error);
}
