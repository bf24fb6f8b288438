#include "output/html.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "base/embedded.h"
#include "output/prose.h"
#include "output/table.h"

#define STYLE "schemas/output/page.css"
#define SCRIPT "schemas/output/page.js"

static void write_hash(FILE *out, const char *text)
{
    unsigned char digest[SHA256_DIGEST_LENGTH], base64[2 * SHA256_DIGEST_LENGTH];
    if (!SHA256((const unsigned char *)text, strlen(text), digest))
        memory_exhausted();
    EVP_EncodeBlock(base64, digest, sizeof digest);
    fprintf(out, "'sha256-%s'", (const char *)base64);
}

void html_write_head(FILE *out, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "base-uri 'none'; form-action 'none'; img-src data:; style-src ",
          out);
    write_hash(out, embedded_text(STYLE));
    fputs("; script-src ", out);
    write_hash(out, embedded_text(SCRIPT));
    /* Without an icon, a browser would ask the server for one. */
    fputs("\">\n<link rel=\"icon\" href=\"data:,\">\n<title>", out);
    html_write_text(out, title);
    fprintf(
        out,
        "</title>\n<style>%s</style>\n<script type=\"module\" async>%s</script>\n</head>\n<body>\n",
        embedded_text(STYLE), embedded_text(SCRIPT));
}

void html_write_foot(FILE *out)
{
    fputs("</body>\n</html>\n", out);
}

void html_write_text(FILE *out, const char *text)
{
    table_write_sentence(out, slice_of(text), TABLE_HTML);
}

void html_write_prose(FILE *out, const char *text)
{
    for (const char *at = text; (at = strpbrk(at, "`; "));) {
        size_t command = prose_command_length(at), length = command + prose_aside_length(at);
        if (length == 0) {
            at++;
            continue;
        }
        table_write_sentence(out, slice_between(text, at), TABLE_HTML);
        if (command > 0) {
            fputs("<code>", out);
            table_write_sentence(out, (Slice){at + 1, command - 2}, TABLE_HTML);
            fputs("</code>", out);
        }
        text = at += length;
    }
    html_write_text(out, text);
}

/* The value that the {NAME} or {*NAME} at `at` stands for. */
static Value placeholder_value(const char *at, const Rows *row)
{
    char name[32];
    at += at[1] == '*' ? 2 : 1;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(at, "}"), at);
    return rows_get(row, name);
}

static bool lacks_value(const char *block, const Rows *row)
{
    for (const char *at = block; *at != ']'; at++)
        if (*at == '{' && placeholder_value(at, row).type == VALUE_NULL)
            return true;
    return false;
}

void html_fill(FILE *out, const char *markup, const Rows *row)
{
    for (const char *at = markup; *at != '\0'; at++) {
        if (*at == '{') {
            Value value = placeholder_value(at, row);
            if (value.text)
                (at[1] == '*' ? html_write_prose : html_write_text)(out, value.text);
            else if (value.type == VALUE_INTEGER)
                fprintf(out, "%" PRId64, value.integer);
            at += strcspn(at, "}");
        } else if (*at == '[' && lacks_value(at, row)) {
            at += strcspn(at, "]");
        } else if (*at != '[' && *at != ']') {
            fputc(*at, out);
        }
    }
}
