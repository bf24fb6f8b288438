/* Parses the argument of --set: NAME=VALUE, or DATABASE.SCHEMA.TABLE:OPTION=VALUE. */
#pragma once

#include "model/setting.h"

/* Adds the setting. An unknown name or a bad value fails as wrong usage. */
bool assignment_add(SettingList *settings, const char *assignment, Error *error);
