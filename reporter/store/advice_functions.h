/*
 * SQL functions with which the files of schemas/diagnoses word their evidence and remedies:
 *
 *   counted(3, 'table')                 3 tables
 *   sql_comment(text)                   printable, wrapped, and each line begun with --
 *   alter_system(name, number)          ALTER SYSTEM SET name = '64MB'; and a newline
 *   on_table('VACUUM', relation)        see model/statement.h
 *   set_options(relation, 'a = 1')      likewise
 *
 * Each gives NULL if an argument is NULL.
 */
#pragma once

#include "store/store.h"

bool advice_functions_register(Store *store, Error *error);
