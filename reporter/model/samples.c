#include "model/samples.h"

const Column server_sample_columns[] = {
#define SERVER(type, name, source) COLUMN(ServerSample, name),
#include "model/samples.def"
    {0}};

const Column database_sample_columns[] = {
#define DATABASE(type, name, source) COLUMN(DatabaseSample, name),
#include "model/samples.def"
    {0}};

static const char *const relkinds[] = {"", "r", "m", "t", "p", NULL};

#define READ_INTEGER COLUMN
#define READ_REAL COLUMN
#define READ_ID COLUMN
#define READ_FLAG COLUMN
#define READ_TEXT COLUMN
#define READ_RELKIND(Type, member) ENUM_COLUMN(Type, member, relkinds)

const Column relation_sample_columns[] = {
#define RELATION(type, name, source) READ_##type(RelationSample, name),
#include "model/samples.def"
    {0}};

const Column index_sample_columns[] = {
#define INDEX(type, name, source) COLUMN(IndexSample, name),
#include "model/samples.def"
    {0}};

const Column wait_sample_columns[] = {
#define WAIT(type, name, source) COLUMN(WaitSample, name),
#include "model/samples.def"
    {0}};

const Column horizon_sample_columns[] = {
#define HORIZON(type, name, source) COLUMN(HorizonSample, name),
#include "model/samples.def"
    {0}};

#define SQL_INTEGER "INTEGER"
#define SQL_REAL "REAL"
#define SQL_ID "INTEGER"
#define SQL_FLAG "INTEGER"
#define SQL_TEXT "TEXT"
#define SQL_RELKIND "TEXT"

const SampleColumn declared_sample_columns[] = {
#define SERVER(type, name, source) {"server_sample", #name, SQL_##type, #source},
#define DATABASE(type, name, source) {"database_sample", #name, SQL_##type, #source},
#define RELATION(type, name, source) {"relation_sample", #name, SQL_##type, #source},
#define INDEX(type, name, source) {"index_sample", #name, SQL_##type, #source},
#define PROGRESS(type, name, source) {"progress_sample", #name, SQL_##type, #source},
#define WAIT(type, name, source) {"wait_sample", #name, SQL_##type, #source},
#define HORIZON(type, name, source) {"horizon_sample", #name, SQL_##type, #source},
#include "model/samples.def"
    {0}};
