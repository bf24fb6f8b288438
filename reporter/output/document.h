/*
 * Headings, prose, tables and pictures, as text, Markdown or one self-contained HTML page. All text
 * is escaped here, so callers pass users' names as they are.
 */
#pragma once

#include "output/table.h"

typedef struct Document {
    FILE *out;
    TableFormat format;
    size_t limit; /* the most rows of a table, or 0 */
    bool started; /* the next block needs a blank line before it */
    bool in_note;
} Document;

/* CSV and JSON hold rows alone: of what follows, only the beginning and the end apply to them. */
static inline bool document_is_for_people(const Document *document)
{
    return !table_is_for_programs(document->format);
}

/* Only a page shows the title, and needs the ending. */
void document_begin(Document *document, const char *title);
void document_end(Document *document);

void document_heading(Document *document, const char *text);
void document_paragraph(Document *document, const char *text);

/* A paragraph that starts with a word of ours, unless `label` is NULL. */
void document_labelled(Document *document, const char *label, const char *text);

/* Lines to be pasted, which are never wrapped. */
void document_code(Document *document, const char *lines);

/* Leaves the rows for the caller to close. */
void document_table(Document *document, Rows *rows);

/* The blocks between these two belong together. The label is a lower-case word of ours. */
void document_begin_note(Document *document, const char *label, const char *title);
void document_end_note(Document *document);

/* `svg` is a whole SVG file of our own making. For a page only. */
void document_figure(Document *document, Slice svg, const char *description);
