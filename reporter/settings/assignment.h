/* NAME=VALUE, or DATABASE.SCHEMA.TABLE:OPTION=VALUE, as --set takes them. */
#pragma once

#include "model/setting.h"

/* A name that we do not follow is an error of usage, like a bad value. */
bool assignment_add(SettingList *settings, const char *assignment, Error *error);
