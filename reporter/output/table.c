#include "output/table.h"

#include <stdint.h>

#include "output/html_table.h"
#include "output/records.h"
#include "output/text_table.h"

void table_write(FILE *out, Rows *rows, TableStyle style)
{
    style.limit = style.limit > 0 ? style.limit : SIZE_MAX;
    if (style.format == TABLE_CSV)
        records_write_csv(out, rows, style.limit);
    else if (style.format == TABLE_JSON)
        records_write_json(out, rows, style.limit);
    else if (style.format == TABLE_HTML)
        html_table_write(out, rows, style);
    else
        text_table_write(out, rows, style);
}
