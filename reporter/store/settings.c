#include "store/settings.h"

#include "base/embedded.h"
#include "base/timestamp.h"
#include "store/internal.h"
#include "store/relations.h"

static bool store_one(Store *store, Relations *relations, Value server_id, Value source_id,
                      const Setting *setting, Error *error)
{
    int64_t relation_id = 0;
    return (!setting->relation ||
            relations_id(relations, slice_of(setting->relation), &relation_id, error)) &&
           store_run(
               store, embedded_text("schemas/store/put-setting.sql"),
               PARAMS({"server", server_id}, {"source", source_id},
                      {"relation", setting->relation ? value_integer(relation_id) : NULL_VALUE},
                      {"name", value_text(setting->kind->name)},
                      {"value", value_real(setting->value)},
                      {"origin", value_text(setting_origin_name(setting->origin))},
                      {"place", value_text(setting->place)},
                      {"now", value_integer(timestamp_now_us())}),
               error);
}

static bool store_all(Store *store, Value server_id, Value source_id, const SettingList *settings,
                      Error *error)
{
    if (!store_begin(store, error))
        return false;
    changes_of_server(&store->changes, server_id.integer)->settings = true;
    bool ok = true;
    /* A database's options were read whole, so one that is missing now has been reset. */
    for (size_t i = 0; ok && i < settings->databases.count; i++)
        ok = store_run(
            store,
            "DELETE FROM given_setting WHERE server_id = :server AND origin = 'db' AND relation_id "
            "IN (SELECT id FROM relation WHERE instr(name, :database || '.') = 1)",
            PARAMS({"server", server_id}, {"database", value_text(settings->databases.items[i])}),
            error);
    Relations *relations = relations_new(store);
    for (size_t i = 0; ok && i < settings->count; i++)
        ok = store_one(store, relations, server_id, source_id, &settings->items[i], error);
    relations_free(relations);
    return store_end(store, ok, error);
}

bool store_source_settings(Store *store, int64_t source_id, const SettingList *settings,
                           Error *error)
{
    Value server_id;
    return settings->count == 0 ||
           (store_query_number(store, "SELECT server_id FROM source WHERE id = :source",
                               PARAMS({"source", value_integer(source_id)}), &server_id, error) &&
            store_all(store, server_id, value_integer(source_id), settings, error));
}

bool store_server_settings(Store *store, int64_t server_id, const SettingList *settings,
                           Error *error)
{
    return store_all(store, value_integer(server_id), NULL_VALUE, settings, error);
}
