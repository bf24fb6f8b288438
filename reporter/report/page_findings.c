/* Like findings as one list: the worst one's remedy explains them all, and each row has its SQL. */
#include "output/html.h"
#include "report/page_parts.h"

enum {
    UNFOLDED_ROWS = 10
};

/* The sentences of `text` that `known` does not have. */
static void append_news(Buffer *out, const char *text, const char *known)
{
    while (*text != '\0') {
        const char *stop = strstr(text, ". ");
        size_t length = stop ? (size_t)(stop - text) + 1 : strlen(text);
        char *sentence = xstrndup(text, length);
        if (!strstr(known, sentence))
            buffer_printf(out, "%s%s", out->length > 0 ? " " : "", sentence);
        free(sentence);
        text += length + (stop != NULL);
    }
}

static void write_row(Page *page, const Rows *finding, const char *explained)
{
    FILE *out = page->document.out;
    html_fill(out,
              "<details id=\"finding-{rank}\"[ {open}]><summary><b>{subject}</b>"
              "[ index {index_name}:][ {harm}]</summary>\n"
              "[<p>{*evidence}]",
              finding);
    html_fill(out, "[ <a href=\"#{table_id}\">Open the table</a>]</p>\n", finding);
    Buffer news = {0};
    append_news(&news, rows_get(finding, "action").text, explained);
    if (news.length > 0)
        document_labelled(&page->document, "Remedy", news.data);
    buffer_free(&news);
    html_fill(out, "[<p><b>Prediction:</b> {*prediction}</p>\n]", finding);
    if (rows_get(finding, "statements").text)
        document_code(&page->document, rows_get(finding, "statements").text);
    fputs("</details>\n", out);
}

void page_write_findings(Page *page, RowSet *findings)
{
    FILE *out = page->document.out;
    Rows *finding = &findings->rows;
    const char *explained = "";
    while (rows_next(finding)) {
        int64_t number = rows_get(finding, "number").integer,
                shown = rows_get(finding, "shown").integer;
        if (number == 1) {
            explained = rows_get(finding, "action").text;
            html_fill(out,
                      "<article class=\"note {severity}\"><h3><span>{severity}</span> {title} "
                      "<small>{id}[, {several}]</small></h3>\n"
                      "<p><b>Remedy[ for {example}]:</b> {*action}</p>\n",
                      finding);
        }
        if (number == UNFOLDED_ROWS + 1)
            fprintf(out, "<details class=\"more\"><summary>%lld more</summary>\n",
                    (long long)(shown - UNFOLDED_ROWS));
        write_row(page, finding, explained);
        if (number == shown) {
            fputs(number > UNFOLDED_ROWS ? "</details>" : "", out);
            html_fill(out, "[<p class=\"remark\">{*left_out}</p>]</article>\n", finding);
        }
    }
}
