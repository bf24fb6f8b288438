/* What a log tells about vacuum: reports and events. All text is borrowed UTF-8. */
#pragma once

#include <stdint.h>

#include "base/slice.h"

/* Stands for any number that is not known. */
#define UNKNOWN INT64_MIN

typedef enum Field {
#define FIELD(name, column, kind) FIELD_##name,
#include "model/fields.def"
#undef FIELD
    FIELD_COUNT
} Field;

typedef enum FieldKind {
    KIND_COUNT, /* one that is printed negative has wrapped around, and is unknown */
    KIND_SIGNED,
    KIND_DECIMAL, /* held in thousandths */
} FieldKind;

#define DECIMAL_SCALE 1000

typedef struct FieldInfo {
    const char *column;
    FieldKind kind;
} FieldInfo;

extern const FieldInfo field_info[FIELD_COUNT];

typedef enum LogTimeBasis {
    LOG_TIME_UNKNOWN,
    LOG_TIME_STATED,        /* the log leaves no doubt */
    LOG_TIME_ASSUMED,       /* its zone or year is our guess */
    LOG_TIME_IN_GIVEN_ZONE, /* its zone is the one that the user named */
} LogTimeBasis;

/* Of the fraction in the server's own times. */
#define SERVER_DIGITS 3

typedef struct LogTime {
    LogTimeBasis basis;
    int digits; /* of the fraction of a second */
    int64_t us;
    int64_t wall_s; /* if assumed or settled: the clock's reading, which no guess affects */
} LogTime;

/* With the server, this tells one fact from another. */
typedef struct Origin {
    LogTime logged;
    int64_t pid;
    uint64_t identity; /* equal for one message, whatever its format, language or wrapper */
} Origin;

/* The values of this enum and the next are stored. */
typedef enum Operation {
    OPERATION_VACUUM,
    OPERATION_ANALYZE,
    OPERATION_VACUUM_FULL,
    OPERATION_COUNT
} Operation;

typedef enum IndexOutcome {
    INDEX_NOT_NEEDED,
    INDEX_NEEDED,
    INDEX_BYPASSED,
    INDEX_BYPASSED_BY_FAILSAFE,
} IndexOutcome;

#define OLDEST_MAJOR 9
#define NEWEST_MAJOR 19

typedef struct MajorRange {
    int min, max;
} MajorRange;

typedef struct Report {
    Origin origin;
    Operation operation;
    bool automatic;
    MajorRange majors;
    Slice relation;
    Slice indexes;       /* JSON, as the table `report` describes it; may be empty */
    Slice unknown_lines; /* may be empty */
    int64_t figures[FIELD_COUNT];
} Report;

/* A slice without data is unknown. The table `event` describes the kinds. */
typedef struct Event {
    Origin origin;
    const char *kind;
    Slice relation, name, value;
} Event;

typedef enum Rewound {
    REWOUND_REPORTS,
    REWOUND_EVENTS,
} Rewound;

/* Takes each kind of fact in the order of the log. Their text is valid during the call. */
typedef struct FactSink {
    void (*report)(void *context, const Report *report);
    void (*event)(void *context, const Event *event);
    /* The log has jumped back in time, so what follows may be a second copy of what came before. */
    void (*rewind)(void *context, Rewound rewound);
    void *context;
} FactSink;

/* Both are stored, so what they hash must never change. */
uint64_t report_identity(const Report *report);
uint64_t event_identity(const Event *event);
