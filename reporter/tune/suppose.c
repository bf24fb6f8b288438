#include "tune/suppose.h"

static void scale_footprint(Footprint *footprint, double factor)
{
    footprint->dying_rows *= factor;
    footprint->written_rows *= factor;
    footprint->dead_pages *= factor;
    footprint->changed_pages *= factor;
    footprint->dead_items *= factor;
}

void model_suppose(Model *model, ChangeList changes)
{
    ChangedSettings changed = changed_settings_new(model->server, changes.items, changes.count);
    ServerState *server = &model->supposed_server;
    int sampled_major = model->major;
    *server = *model->server;
    server->settings = changed.settings;
    server->major = changed_major(&changed, server->major);
    server->oldest_major = changed_major(&changed, server->oldest_major);
    model->server = server;
    model->major = changed_major(&changed, model->major);
    model->charges =
        table_rules((SettingLayers){.server = &server->settings}, model->major).charges;
    model->write_rate = changed.write_rate;
    /* The sessions that write more also read more, which pushes pages out of the cache sooner. */
    for (Guess guess = 0; guess < GUESSES; guess++)
        model->caches[guess].cached_s /= changed.write_rate;
    FOR_EACH(table, model->tables) {
        simulated_scale_writes(&table->steady, changed.write_rate);
        if (sampled_major < FIRST_RELALLFROZEN)
            table->steady.unfrozen_share = table->forecast->unfrozen_from_18;
        for (Guess guess = 0; guess < GUESSES; guess++)
            scale_footprint(&table->costs[guess].footprint, changed.write_rate);
    }
    changed_settings_free(&changed);
}
