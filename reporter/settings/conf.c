#include "settings/conf.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/file.h"

/* PostgreSQL has the same limit. */
enum {
    DEEPEST_INCLUDE = 10
};

#define AUTO_CONF "postgresql.auto.conf"

typedef struct ConfReader {
    /* The server judges only a setting's last line (ProcessConfigFileInternal in guc.c). */
    char *texts[SETTING_COUNT], *locations[SETTING_COUNT];
    char *data_directory, *log_timezone;
    int depth;
    bool has_lines;
} ConfReader;

static bool read_file(ConfReader *reader, const char *path, Error *error);

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Resolves `name` against the folder of `file`, as the server does for includes. */
static char *path_beside(const char *file, const char *name)
{
    const char *slash = strrchr(file, '/');
    if (name[0] == '/' || !slash)
        return xstrdup(name);
    return xasprintf("%.*s/%s", (int)(slash - file), file, name);
}

static Slice take_word(Slice *line, const char *punctuation)
{
    size_t length = 0;
    for (; length < line->length; length++) {
        unsigned char c = (unsigned char)line->data[length];
        if (!isalnum(c) && c < 0x80 && (c == '\0' || !strchr(punctuation, c)))
            break;
    }
    Slice word = {line->data, length};
    *line = slice_trim(slice_skip(*line, length));
    return word;
}

/* Takes what follows an opening quote, up to and with the closing one. */
static bool take_quoted(Slice *line, Buffer *value)
{
    while (line->length > 0) {
        if (slice_consume(line, SLICE("'")) && !slice_starts_with(*line, SLICE("'")))
            return true;
        if (line->length > 1)
            slice_consume(line, SLICE("\\"));
        buffer_append_char(value, line->data[0]);
        *line = slice_skip(*line, 1);
    }
    return false;
}

static bool is_blank(Slice line)
{
    line = slice_trim(line);
    return line.length == 0 || line.data[0] == '#';
}

/* All that follows one in a comment would be lost without a word. */
static bool has_bare_cr(Slice line)
{
    line = slice_trim(line);
    return memchr(line.data, '\r', line.length) != NULL;
}

/* The message never quotes the line, which may hold a password. */
static bool split_line(Slice line, Buffer *name, Buffer *value, Error *error)
{
    if (has_bare_cr(line)) {
        error_set(error, "a line ends in a bare CR, which PostgreSQL does not take for a line end");
        error_hint(error, "Save the file with LF or CRLF line ends, as `tr '\\r' '\\n'` does.");
        return false;
    }
    line = slice_trim(line);
    const char *odd = ascii_find(line, SLICE(NO_BREAK_SPACE));
    if (odd && strcspn(line.data, "'#") > (size_t)(odd - line.data)) {
        error_set(error, "the line has a no-break space, as text copied from a web page may");
        error_hint(error, "Type a plain space in its place.");
        return false;
    }
    buffer_append(name, take_word(&line, "_."));
    slice_consume(&line, SLICE("="));
    line = slice_trim(line);
    const char *fault = NULL;
    if (name->length == 0 || isdigit((unsigned char)name->data[0]))
        fault = "the line does not start with a setting's name";
    else if (is_blank(line))
        fault = "the value is missing";
    else if (!slice_consume(&line, SLICE("'")))
        buffer_append(value, take_word(&line, "_.-+:/"));
    else if (!take_quoted(&line, value))
        fault = "the closing quote is missing";
    if (!fault && !is_blank(line))
        fault = "there is more text after the value";
    if (!fault)
        return true;
    error_set(error, "%s", fault);
    error_hint(error, "Write name = value, in single quotes if the value has spaces.");
    return false;
}

static bool read_folder(ConfReader *reader, const char *path, Error *error)
{
    DIR *folder = opendir(path);
    if (!folder) {
        file_error(error, "read the folder", path);
        return false;
    }
    StringList files = {0};
    for (struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && slice_ends_with(slice_of(entry->d_name), SLICE(".conf")))
            string_list_adopt(&files, xasprintf("%s/%s", path, entry->d_name));
    closedir(folder);
    string_list_sort(&files);
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = is_folder(files.items[i]) || read_file(reader, files.items[i], error);
    string_list_free(&files);
    return ok;
}

/* Acts on one line of `file`. `location` is "FILE:LINE", which is stored with a setting. */
static bool apply(ConfReader *reader, const char *file, const char *location, const char *name,
                  const char *value, Error *error)
{
    char *path = path_beside(file, value);
    bool ok = true;
    if (strcasecmp(name, "include") == 0) {
        ok = read_file(reader, path, error);
    } else if (strcasecmp(name, "include_if_exists") == 0) {
        ok = access(path, F_OK) != 0 || read_file(reader, path, error);
    } else if (strcasecmp(name, "include_dir") == 0) {
        ok = read_folder(reader, path, error);
    } else if (strcasecmp(name, "data_directory") == 0) {
        free(reader->data_directory);
        reader->data_directory = xstrdup(path);
    } else if (strcasecmp(name, "log_timezone") == 0) {
        free(reader->log_timezone);
        reader->log_timezone = xstrdup(value);
    } else if (setting_kind(name)) {
        size_t index = setting_index(setting_kind(name));
        free(reader->texts[index]);
        free(reader->locations[index]);
        reader->texts[index] = xstrdup(value);
        reader->locations[index] = xstrdup(location);
    }
    free(path);
    return ok;
}

static bool read_file(ConfReader *reader, const char *path, Error *error)
{
    if (reader->depth > DEEPEST_INCLUDE) {
        error_set(error, "includes nest more than %d deep", DEEPEST_INCLUDE);
        error_hint(error, "Check whether \"%s\" includes itself.", path);
        return false;
    }
    Buffer contents = {0};
    bool ok = file_read(path, &contents, error);
    Slice rest = buffer_slice(&contents);
    if (ok && memchr(rest.data, '\0', rest.length)) {
        ok = FAIL(error, "\"%s\" holds NUL bytes, so it is not a configuration file", path);
        error_hint(error, "If it was saved as UTF-16, save it as UTF-8.");
    }
    reader->depth++;
    size_t number = 1;
    for (Slice line; ok && slice_split(&rest, '\n', &line); number++) {
        if (is_blank(line) && !has_bare_cr(line))
            continue;
        reader->has_lines = true;
        Buffer name = {0}, value = {0};
        char *location = xasprintf("%s:%zu", path, number);
        ok = split_line(line, &name, &value, error) &&
             apply(reader, path, location, buffer_string(&name), buffer_string(&value), error);
        if (!ok)
            error_context(error, "%s", location);
        free(location);
        buffer_free(&name);
        buffer_free(&value);
    }
    reader->depth--;
    buffer_free(&contents);
    return ok;
}

/*
 * Reads postgresql.auto.conf. A copy beside the main file is preferred: if the files were copied
 * from another machine, data_directory may name some other server's folder here.
 */
static bool read_auto_conf(ConfReader *reader, const char *main_file, const Notifier *notifier,
                           Error *error)
{
    char *path = path_beside(main_file, AUTO_CONF);
    if (access(path, F_OK) != 0 && reader->data_directory) {
        free(path);
        path = xasprintf("%s/" AUTO_CONF, reader->data_directory);
    }
    bool ok = true;
    if (access(path, R_OK) == 0)
        ok = strcmp(path, main_file) == 0 || read_file(reader, path, error);
    else if (reader->data_directory || errno != ENOENT)
        notify(notifier, NOTICE_WARNING,
               "could not read \"%s\" (%s), so values set by ALTER SYSTEM are missing: put a copy "
               "beside \"%s\", or use --db",
               path, strerror(errno), main_file);
    free(path);
    return ok;
}

bool conf_read(const char *path, SettingList *settings, const Notifier *notifier, Error *error)
{
    ConfReader reader = {0};
    char *file = is_folder(path) ? xasprintf("%s/postgresql.conf", path) : xstrdup(path);
    settings->whole_conf = true;
    bool ok = read_file(&reader, file, error) && read_auto_conf(&reader, file, notifier, error);
    if (ok && !reader.has_lines)
        notify(notifier, NOTICE_WARNING,
               "\"%s\" sets nothing, so all settings count as their defaults. Check that it is the "
               "server's whole file",
               file);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (ok && reader.texts[i] &&
            !(ok = setting_list_add(settings, NULL, setting_at(i)->name, reader.texts[i],
                                    SETTING_FROM_CONF, reader.locations[i], error)))
            error_context(error, "%s", reader.locations[i]);
        free(reader.texts[i]);
        free(reader.locations[i]);
    }
    free(reader.data_directory);
    settings->log_timezone = reader.log_timezone;
    free(file);
    return ok;
}
