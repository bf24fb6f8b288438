/* Compression, detected from content. */
#pragma once

#include "input/bytes/window.h"

typedef struct Codec Codec;

/* NULL if `head` starts no stream that we know. */
const Codec *codec_detect(Slice head);
const char *codec_name(const Codec *codec);

/* Reads all the members of the stream. Takes over the window. */
NEVER_NULL Source *codec_open(const Codec *codec, Window *compressed);
