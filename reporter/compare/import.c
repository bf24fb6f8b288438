#include "compare/import.h"

#include <json.h>
#include <math.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/result_line.h"
#include "input/bytes/transcode.h"
#include "model/metric.h"
#include "store/expression.h"
#include "store/runs.h"

#define WORKLOAD "imported"
#define REP_KEY "rep"

enum {
    MOST_WARNINGS = 20,
    LARGEST_REP = 1000000000
};

typedef struct ResultsReader {
    const ImportOptions *options;
    const Notifier *notifier;
    Import *import;
    size_t line;
    size_t warnings;
    StringList keys;       /* of all lines */
    StringList first_keys; /* of the first result */
    StringList variants;   /* of all lines, malformed ones too */
    json_object *reps;     /* for each variant and parameters, the repetitions seen */
} ResultsReader;

static void warn(ResultsReader *reader, const char *problem, const char *outcome)
{
    if (++reader->warnings <= MOST_WARNINGS)
        notify(reader->notifier, NOTICE_WARNING, "%s:%zu: %s; %s", reader->options->label,
               reader->line, problem, outcome);
}

static void add_once(StringList *list, const char *text)
{
    if (!string_list_contains(list, text))
        string_list_add(list, text);
}

static const char *keep(Import *import, const char *text)
{
    string_list_add(&import->texts, text);
    return import->texts.items[import->texts.count - 1];
}

typedef enum KeyRole {
    ROLE_IGNORED,
    ROLE_VARIANT,
    ROLE_METRIC,
    ROLE_REP,
    ROLE_PARAMETER
} KeyRole;

static KeyRole role_of(const ImportOptions *options, const char *key)
{
    if (strcmp(key, options->variant_key) == 0)
        return ROLE_VARIANT;
    if (string_list_contains(&options->ignored, key))
        return ROLE_IGNORED;
    if (metric_is(key, METRIC_IMPORTED) || string_list_contains(&options->metrics, key))
        return ROLE_METRIC;
    return strcmp(key, REP_KEY) == 0 ? ROLE_REP : ROLE_PARAMETER;
}

/*
 * A value becomes a JSON number only if it is a plain decimal. 007 and the commit 1234e56 stay
 * text.
 */
static json_object *parameter_value(const char *text)
{
    const char *digits = text + (*text == '-');
    size_t whole = strspn(digits, "0123456789");
    size_t fraction = digits[whole] == '.' ? strspn(digits + whole + 1, "0123456789") : 0;
    bool is_number = whole > 0 && whole < 16 && (whole == 1 || *digits != '0') &&
                     digits[whole + (fraction > 0) + fraction] == '\0';
    return is_number ? json_object_new_double_s(strtod(text, NULL), text)
                     : json_object_new_string(text);
}

/*
 * The line's parameters as a JSON object. Keys are sorted, so that equal parameters give equal
 * text.
 */
static const char *read_params(ResultsReader *reader, const Pairs *fields)
{
    StringList keys = {0};
    for (size_t i = 0; i < pairs_count(fields); i++)
        if (role_of(reader->options, fields->names.items[i]) == ROLE_PARAMETER)
            string_list_add(&keys, fields->names.items[i]);
    string_list_sort(&keys);
    json_object *params = json_object_new_object();
    for (size_t i = 0; i < keys.count; i++)
        json_object_object_add(params, keys.items[i],
                               parameter_value(pairs_get(fields, keys.items[i])));
    const char *text =
        keep(reader->import, json_object_to_json_string_ext(params, JSON_C_TO_STRING_PLAIN));
    json_object_put(params);
    string_list_free(&keys);
    return text;
}

/*
 * Sets trial->rep. A malformed line uses up a repetition too, so that later lines still pair
 * correctly.
 */
static bool take_rep(ResultsReader *reader, const Pairs *fields, Trial *trial, Error *error)
{
    char *group = xasprintf("%s\n%s", trial->variant, trial->params);
    json_object *seen = json_object_object_get(reader->reps, group);
    if (!seen)
        json_object_object_add(reader->reps, group, seen = json_object_new_object());
    free(group);

    const char *given =
        role_of(reader->options, REP_KEY) == ROLE_REP ? pairs_get(fields, REP_KEY) : NULL;
    double rep = json_object_object_length(seen) + 1;
    if (given &&
        !(expression_is_number(given, &rep) && rep == floor(rep) && rep >= 0 && rep <= LARGEST_REP))
        return FAIL(error, REP_KEY "=%s is not a whole number", given);
    trial->rep = (int)rep;

    char number[16];
    snprintf(number, sizeof number, "%d", trial->rep);
    if (json_object_object_get_ex(seen, number, NULL))
        return FAIL(error,
                    "%s already has " REP_KEY " %s (--ignore " REP_KEY
                    " pairs the lines by their order)",
                    trial->variant, number);
    json_object_object_add(seen, number, NULL);
    return true;
}

static bool read_metrics(const ResultsReader *reader, const Pairs *fields, Trial *trial,
                         Error *error)
{
    size_t results = 0;
    for (size_t i = 0; i < pairs_count(fields); i++) {
        const char *key = fields->names.items[i];
        const char *text = fields->values.items[i];
        double value;
        if (role_of(reader->options, key) != ROLE_METRIC)
            continue;
        if (!expression_is_number(text, &value))
            return FAIL(error, "%s=%s is not a number such as 1234.5, with no unit and no comma",
                        key, text);
        if (value < 0 && metric_is(key, METRIC_IMPORTED))
            return FAIL(error, "%s=%s is negative", key, text);
        trial_measure(trial, key, value);
        results += strcmp(key, "load_avg") != 0;
    }
    return results > 0 || FAIL(error, "no key is a metric (--metric KEY makes one)");
}

static const char *choose_main_metric(const ImportOptions *options, Trial *trial)
{
    const char *choices[] = {"cpu_ms_per_vacuum",
                             options->metrics.count > 0 ? options->metrics.items[0] : "",
                             "autovacuum_cpu_ms_per_vacuum",
                             "cost_ratio",
                             "cancel_ms",
                             "autovacuum_cpu_s",
                             "server_cpu_s",
                             "wall_ms_per_vacuum",
                             "duration_ms",
                             "latency_ms"};
    trial_derive(trial);
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (!isnan(trial_value(trial, choices[i])))
            return choices[i];
    return NULL;
}

/* Warns of a line that lacks keys of the first result: it may have been cut short. */
static void check_complete(ResultsReader *reader, const Pairs *fields)
{
    for (size_t i = 0; reader->import->count == 0 && i < pairs_count(fields); i++)
        if (role_of(reader->options, fields->names.items[i]) != ROLE_IGNORED)
            string_list_add(&reader->first_keys, fields->names.items[i]);
    StringList missing = {0};
    for (size_t i = 0; i < reader->first_keys.count; i++)
        if (!pairs_get(fields, reader->first_keys.items[i]))
            string_list_add(&missing, reader->first_keys.items[i]);
    if (missing.count > 0) {
        char *names = string_list_join(&missing, ", ");
        char *problem = xasprintf("no %s, which the first result has", names);
        warn(reader, problem, "kept as it is");
        free(problem);
        free(names);
    }
    string_list_free(&missing);
}

/* `well_formed` is false if the line failed to parse; `error` then already says why. */
static bool add_trial(ResultsReader *reader, const Pairs *fields, bool well_formed, Error *error)
{
    Import *import = reader->import;
    const char *variant = pairs_get(fields, reader->options->variant_key);
    if (!variant || !*variant)
        return well_formed && FAIL(error, "no %s= names the variant", reader->options->variant_key);
    add_once(&reader->variants, variant);

    Error later_error;
    Trial trial = {.workload = WORKLOAD,
                   .variant = keep(import, variant),
                   .params = read_params(reader, fields)};
    if (!take_rep(reader, fields, &trial, well_formed ? error : &later_error) || !well_formed ||
        !read_metrics(reader, fields, &trial, error)) {
        trial_free(&trial);
        return false;
    }
    check_complete(reader, fields);
    trial.main_metric = choose_main_metric(reader->options, &trial);
    import->trials = xgrow(import->trials, &import->capacity, import->count + 1, sizeof trial);
    import->trials[import->count++] = trial;
    return true;
}

static bool looks_like_result(const ResultsReader *reader, const Pairs *fields)
{
    for (size_t i = 0; i < pairs_count(fields); i++) {
        KeyRole role = role_of(reader->options, fields->names.items[i]);
        if (role == ROLE_VARIANT || role == ROLE_METRIC)
            return true;
    }
    return false;
}

static void read_line(ResultsReader *reader, Slice line)
{
    slice_consume(&line, UTF8_BOM);
    line = slice_trim(line);
    if (line.length == 0 || line.data[0] == '#')
        return;
    Pairs fields = {0};
    Error problem;
    bool well_formed = result_line_parse(line, &fields, &problem);
    for (size_t i = 0; i < pairs_count(&fields); i++)
        add_once(&reader->keys, fields.names.items[i]);
    if (!looks_like_result(reader, &fields) && (well_formed || reader->import->count == 0)) {
        warn(reader, "not a result", "skipped");
    } else if (!add_trial(reader, &fields, well_formed, &problem)) {
        warn(reader, problem.message, "left out");
        reader->import->malformed++;
    }
    pairs_free(&fields);
}

static bool check_keys(const ResultsReader *reader, Error *error)
{
    const ImportOptions *options = reader->options;
    if (reader->import->count == 0) {
        char *keys = string_list_join(&reader->keys, ", ");
        error_set(error, "\"%s\" holds no result line", options->label);
        if (*keys)
            error_detail(error, "Its keys are: %s.", keys);
        error_hint(error,
                   "A line looks like `%s=base server_cpu_s=25.2 vacuums=15522`. --variant-key "
                   "names the key of the variant, and --metric a metric of your own.",
                   options->variant_key);
        free(keys);
        return false;
    }
    for (size_t i = 0; i < options->metrics.count; i++)
        if (!suggest_check("key", options->metrics.items[i], &reader->keys, error)) {
            error_context(error, "--metric");
            return false;
        }
    return true;
}

/*
 * Lists the baseline, then the other variants in the order first seen. A variant that only
 * malformed lines name is left out.
 */
static bool list_variants(const ResultsReader *reader, Error *error)
{
    Import *import = reader->import;
    const char *baseline = reader->options->baseline;
    StringList present = {0};
    for (size_t i = 0; i < import->count; i++)
        add_once(&present, import->trials[i].variant);
    bool known = !baseline || suggest_check("baseline", baseline, &present, error);
    if (known && baseline)
        string_list_add(&import->variants, baseline);
    for (size_t i = 0; i < reader->variants.count; i++)
        if (string_list_contains(&present, reader->variants.items[i]))
            add_once(&import->variants, reader->variants.items[i]);
    string_list_free(&present);
    return known;
}

/* Stores the number of malformed lines, so that `compare` shows it too. */
static void record_losses(const ResultsReader *reader)
{
    size_t malformed = reader->import->malformed;
    if (malformed > 0)
        trial_note(&reader->import->trials[0], TRIAL_FACT_WARNING, "import",
                   "%zu malformed line%s of \"%s\" left out", malformed, PLURAL(malformed),
                   reader->options->label);
}

static bool read_lines(ResultsReader *reader, int fd, Error *error)
{
    Fault fault = {0};
    atomic_uint_fast64_t consumed = 0;
    Buffer encoding = {0};
    Scanner *scanner = scanner_open(source_of_descriptor(fd, &consumed, &fault));
    transcode(&scanner, &encoding);
    Slice line;
    for (bool cut; scanner_take_line(scanner, &line, &cut);) {
        reader->line++;
        if (cut) {
            warn(reader, "too long for a result", "skipped");
            scanner_skip_line(scanner);
        } else {
            read_line(reader, line);
        }
    }
    scanner_close(scanner);
    buffer_free(&encoding);
    if (!fault.raised)
        return true;
    *error = fault.error;
    error_context(error, "\"%s\"", reader->options->label);
    return false;
}

bool import_read(int fd, const ImportOptions *options, const Notifier *notifier, Import *import,
                 Error *error)
{
    ResultsReader reader = {.options = options,
                            .notifier = notifier,
                            .import = import,
                            .reps = json_object_new_object()};
    bool ok = read_lines(&reader, fd, error);
    if (reader.warnings > MOST_WARNINGS)
        notify(notifier, NOTICE_WARNING, "%s: and %zu more such lines", options->label,
               reader.warnings - MOST_WARNINGS);
    ok = ok && check_keys(&reader, error) && list_variants(&reader, error);
    if (ok)
        record_losses(&reader);
    json_object_put(reader.reps);
    string_list_free(&reader.keys);
    string_list_free(&reader.first_keys);
    string_list_free(&reader.variants);
    return ok;
}

bool import_store(Store *store, Import *import, const char *command, int64_t *run_id, Error *error)
{
    if (!store_begin(store, error))
        return false;
    bool ok = runs_begin(store, "import", command, NULL, run_id, error);
    for (size_t i = 0; ok && i < import->variants.count; i++)
        ok = runs_add_variant(store, *run_id, import->variants.items[i], error);
    for (size_t i = 0; ok && i < import->count; i++)
        ok = runs_save_trial(store, *run_id, &import->trials[i], NULL, error);
    return store_end(store, ok && runs_finish(store, *run_id, error), error);
}

void import_free(Import *import)
{
    for (size_t i = 0; i < import->count; i++)
        trial_free(&import->trials[i]);
    free(import->trials);
    string_list_free(&import->variants);
    string_list_free(&import->texts);
    *import = (Import){0};
}
