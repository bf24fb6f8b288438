/*
 * SQL functions with which the files of schemas/diagnoses build their remedies:
 *
 *   alter_system(name, number)            ALTER SYSTEM SET name = '64MB'; and a newline
 *   raise_setting(name, number, assumed)  the same, but if the present value is only assumed, it
 *   lower_setting(name, number, assumed)  runs only where it does raise, or lower, the setting
 *   on_table('VACUUM', relation)          these are described in model/statement.h
 *   set_options(relation, 'a = 1')
 *   takes_options(relation)
 *   table_oid(relation)
 *   in_database(relation)
 *   literal(text), identifier(text)
 *   remedy_text('find-horizon')           the text of schemas/remedies/find-horizon.sql
 *   commented(sql)                        as a comment, for a step that destroys or blocks
 *   sql_comment(text)                     printable, wrapped, and each line begun with --
 *   counted(3, 'table')                   3 tables
 *
 * Each text is NULL if an argument is NULL.
 */
#pragma once

#include "store/store.h"

bool advice_functions_register(Store *store, Error *error);
