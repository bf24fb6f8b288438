/* One row of each table of samples, as samples.def declares them. */
#pragma once

#include "base/columns.h"

/* pg_class.relkind. That of a dropped table is unknown. */
typedef enum RelationKind {
    RELKIND_UNKNOWN,
    RELKIND_TABLE,
    RELKIND_MATVIEW,
    RELKIND_TOAST,
    RELKIND_PARTITIONED,
} RelationKind;

#define SAMPLE_INTEGER double
#define SAMPLE_REAL double
#define SAMPLE_ID int64_t
#define SAMPLE_FLAG bool
#define SAMPLE_TEXT const char *
#define SAMPLE_RELKIND RelationKind
#define SAMPLE_MEMBER(type, name, source) SAMPLE_##type name;

typedef struct ServerSample {
#define SERVER SAMPLE_MEMBER
#include "model/samples.def"
} ServerSample;

typedef struct DatabaseSample {
#define DATABASE SAMPLE_MEMBER
#include "model/samples.def"
} DatabaseSample;

typedef struct RelationSample {
#define RELATION SAMPLE_MEMBER
#include "model/samples.def"
} RelationSample;

typedef struct IndexSample {
#define INDEX SAMPLE_MEMBER
#include "model/samples.def"
} IndexSample;

typedef struct WaitSample {
#define WAIT SAMPLE_MEMBER
#include "model/samples.def"
} WaitSample;

typedef struct HorizonSample {
#define HORIZON SAMPLE_MEMBER
#include "model/samples.def"
} HorizonSample;

extern const Column server_sample_columns[], database_sample_columns[], relation_sample_columns[],
    index_sample_columns[], wait_sample_columns[], horizon_sample_columns[];

/* A line of samples.def. */
typedef struct SampleColumn {
    const char *table, *name, *sql_type, *source;
} SampleColumn;

/* Of all these tables. It ends with `{0}`. */
extern const SampleColumn declared_sample_columns[];
