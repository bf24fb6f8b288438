#include "twin/describe.h"

#include "base/embedded.h"
#include "script/template.h"
#include "twin/scale.h"

typedef LIST(Param) Figures;

static void add_figures(Figures *figures, const Param *params)
{
    for (; params && params->name; params++)
        LIST_ADD(*figures) = *params;
}

static void add_twin(Figures *figures, const Twin *twin)
{
    TwinTotals totals = twin_totals(twin);
    TwinScale scale = twin->scale;
    double naptime_s = server_setting(twin->server, GUC_AUTOVACUUM_NAPTIME);
    const Param *own = PARAMS(
        PARAM("major", (double)twin->server->major), PARAM("period_s", round(twin->period_s)),
        PARAM("tables", (double)twin->tables.count), PARAM("idle", (double)twin->idle.count),
        PARAM("databases", (double)twin->databases.count),
        PARAM("several", (double)(twin->databases.count > 1)),
        PARAM("size_bytes", totals.bytes / scale.shrink),
        PARAM("row_rate", ceil(totals.rows_per_s * scale.speed_up / scale.shrink)),
        PARAM("holds", (double)twin->holds.count), PARAM("holders", (double)twin->holders),
        PARAM("checkpoints", (double)twin_scripts_checkpoints(twin)),
        PARAM("shrink", known_if(scale.shrink > 1, scale.shrink)),
        PARAM("speed_up", known_if(scale.speed_up > 1, scale.speed_up)),
        PARAM("outruns_naptime", (double)(scale.speed_up > naptime_s)),
        PARAM("naptime_s", naptime_s), PARAM("assumed", totals.assumed_tables),
        PARAM("assumed_table", totals.most_assumed ? totals.most_assumed->table->name.shown : NULL),
        PARAM("by_hand", totals.hand_vacuumed_tables), PARAM("unread", twin->unread_databases));
    add_figures(figures, own);
}

bool twin_write_paragraphs(const Twin *twin, const char *const *keys, const Param *more,
                           Document *document, Error *error)
{
    Figures figures = {0};
    if (twin)
        add_twin(&figures, twin);
    add_figures(&figures, more);
    LIST_ADD(figures) = (Param){0};
    bool ok = true;
    for (; ok && *keys; keys++) {
        Buffer text = {0};
        ok = template_fill(embedded_text("reporter/twin/twin.txt"), "sentence", *keys,
                           figures.items, &text, error);
        if (ok && text.length > 0)
            document_paragraph(document, text.data);
        buffer_free(&text);
    }
    free(figures.items);
    return ok;
}
