/* Reads the vacuum settings from a postgresql.conf and the files that it includes. */
#pragma once

#include "base/notice.h"
#include "model/setting.h"

/*
 * Reads `path`, or postgresql.conf if that is a folder, then postgresql.auto.conf from the data
 * directory as the server would. An error names the file and the line.
 */
bool conf_read(const char *path, SettingList *settings, const Notifier *notifier, Error *error);
