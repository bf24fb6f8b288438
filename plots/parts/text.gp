# How wide a text is, and how to make it fit. Widths are in columns.

#: layout
# gnuplot cannot measure text. These are the pixels of DejaVu Sans, the widest of the usual fonts, at size 12.
glyph_px(c) = strstrt("abdeghnopquvxy0123456789", c) ? 7.6 : strstrt(" .,:;'!|()[]/-fijlrtI", c) ? 4.5 \
            : strstrt("cksz_*?", c) ? 6.6 : strstrt("mwMW%@#+=<>~^…", c) ? 11.9 : 9.3
columns_of(text) = in_text ? strlen(text) : (sum [glyph_at = 1:strlen(text)] glyph_px(text[glyph_at:glyph_at])) / CHARACTER_PX
bold_room(columns) = in_text ? columns : columns / 1.17

# The end of a name says more than its start.
shortened(text, count) = text[1:count / 3].(in_text ? "~" : "…").text[strlen(text) - count + count / 3 + 2:]
shortened_to(text, columns, count) = count < 4 || columns_of(shortened(text, count)) <= columns \
    ? shortened(text, count) : shortened_to(text, columns, count - 1)
fit(text, columns) = columns_of(text) <= columns + 1e-6 ? text \
    : shortened_to(text, columns, int(1.0 * strlen(text) * columns / columns_of(text)) + 1)

# In a picture, a text that is too wide takes a second line, if it has a space to break at.
last_space(text, from) = from < 1 || text[from:from] eq " " ? from : last_space(text, from - 1)
broken_at(text, columns, at) = at < 2 ? fit(text, columns) : fit(text[1:at - 1], columns)."\n".fit(text[at + 1:], columns)
two_lines(text, columns) = in_text || columns_of(text) <= columns ? fit(text, columns) \
    : broken_at(text, columns, last_space(text, int(0.95 * strlen(text) * columns / columns_of(text))))
