/* A full screen of text that is replaced now and then, in the manner of top. */
#pragma once

#include "base/buffer.h"

/* Appends the lines to show, for a screen of that width. */
typedef void ScreenContents(void *context, size_t width, Buffer *lines);

typedef struct Screen Screen;

/* NULL unless standard input and output are a terminal that can do this. */
Screen *screen_open(ScreenContents *contents, void *context);

/* Gives the terminal back as it was. */
void screen_close(Screen *screen);

/* Asks for the contents again, and shows them. */
void screen_update(Screen *screen);

/* Shows printable text in the bottom line, until the next. */
void screen_tell(Screen *screen, const char *text);

/* Answers keys and resizes for that long, or until a signal. False once the user has quit. */
bool screen_wait(Screen *screen, double seconds);
