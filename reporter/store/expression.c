#include "store/expression.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

bool expression_is_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number) &&
           text[strspn(text, "0123456789.eE+-")] == '\0';
}

static bool bind_variables(sqlite3_stmt *statement, const Pairs *variables, Error *error)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        const char *text = name ? pairs_get(variables, name + 1) : NULL;
        if (!text)
            return FAIL(error, "there is no variable %s", name ? name : "?");
        double number = 0;
        if (!expression_is_number(text, &number))
            sqlite3_bind_text(statement, i, text, -1, SQLITE_STATIC);
        else if (number == floor(number) && fabs(number) < 1e15)
            sqlite3_bind_int64(statement, i, (sqlite3_int64)number);
        else
            sqlite3_bind_double(statement, i, number);
    }
    return true;
}

static bool read_number(sqlite3_stmt *statement, double *result, Error *error)
{
    int type = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_type(statement, 0) : 0;
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return FAIL(error, "the result is not a number");
    *result = sqlite3_column_double(statement, 0);
    return true;
}

bool expression_evaluate(const char *expression, const Pairs *variables, double *result,
                         Error *error)
{
    sqlite3 *db = NULL;
    if (sqlite3_open(":memory:", &db) != SQLITE_OK)
        memory_exhausted();
    char *sql = xasprintf("SELECT (%s)", expression);
    sqlite3_stmt *statement = NULL;
    bool ok =
        sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK
            ? bind_variables(statement, variables, error) && read_number(statement, result, error)
            : FAIL(error, "%s", sqlite3_errmsg(db));
    if (!ok)
        error_context(error, "could not evaluate \"%s\"", expression);
    sqlite3_finalize(statement);
    sqlite3_close(db);
    free(sql);
    return ok;
}
