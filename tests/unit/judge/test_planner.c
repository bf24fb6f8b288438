#include "made_up.h"

#include "advise/diagnose.h"
#include "advise/planner.h"
#include "advise/remedy.h"
#include "model/run_traits.h"

#define LIMIT GUC_AUTOVACUUM_VACUUM_COST_LIMIT
#define DELAY GUC_AUTOVACUUM_VACUUM_COST_DELAY
#define FACTOR GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR
#define WORKERS GUC_AUTOVACUUM_MAX_WORKERS
#define SERVERS 2000

static void free_all(ServerState *server, Planner *planner, FindingList findings)
{
    planner_free(planner);
    FOR_EACH(finding, findings)
        finding_free(*finding);
    free(findings.items);
    made_up_free(server);
}

static const char *action_of(const Finding *finding)
{
    const char *words;
    Error error;
    if (!finding_words(finding, "action", &words, &error))
        fail_msg("%s", error.message);
    return words;
}

static const char *sql_of(const Finding *finding)
{
    Buffer sql = {0};
    remedy_write(&sql, finding);
    buffer_append_char(&sql, '\n');
    return arena_adopt(finding->server->arena, buffer_take(&sql));
}

static double figure_of(const Finding *finding, const char *name)
{
    FOR_EACH(figure, finding->figures)
        if (strcmp(figure->name, name) == 0)
            return known_if(value_is_number(figure->value), figure->value.real);
    return NAN;
}

/*
 * Two findings propose a cost limit, and the second a delay too. Gives the limit that both end
 * with, or NaN if the second defers.
 */
static double reconcile(bool of_table, Direction first_way, double first, Direction second_way,
                        double second)
{
    static const char *const reasons[] = {"any"};
    static const Diagnosis earlier = {"throttled", reasons, 1, .precedence = 1},
                           later = {"overdue", reasons, 1, .precedence = 2};
    ServerState *server = made_up_server(17);
    const Table *table = of_table ? add_table(server, "shop.public.t") : NULL;
    Findings all = {.diagnosis = &earlier, .server = server};
    Finding *a = finding_add(&all, (Finding){0}, PARAMS(PARAM("limit", NAN)));
    all.diagnosis = &later;
    Finding *b = finding_add(&all, (Finding){0}, PARAMS(PARAM("limit", NAN)));
    finding_propose(a, first_way, LIMIT, table, first, "limit");
    finding_propose(b, LOWER, DELAY, NULL, 1, NULL);
    finding_propose(b, second_way, LIMIT, table, second, "limit");
    Planner *planner = planner_new(NULL, server, all.list);
    double limit = figure_of(b, "limit");
    assert_null(a->defers_to);
    assert_true(figure_of(a, "limit") == known_or(limit, first));
    assert_ptr_equal(b->defers_to, is_known(limit) ? NULL : a);
    assert_int_equal(is_known(planner_value(planner, DELAY)), is_known(limit));
    if (b->defers_to) {
        assert_string_equal(sql_of(b), "\n");
        assert_non_null(strstr(
            action_of(b), "for throttled changes autovacuum_vacuum_cost_limit in another way"));
    }
    free_all(server, planner, all.list);
    return limit;
}

static void no_remedy_waits_for_a_lock_that_a_finding_is_about(void **state)
{
    (void)state;
    static const char *const reasons[] = {"still-defeated"};
    static const Diagnosis diagnosis = {"lock-starved", reasons, 1, .precedence = 1};
    ServerState *server = made_up_server(17);
    Table *locked = add_table(server, "shop.pg_toast.pg_toast_20000"),
          *owner = add_table(server, "shop.public.t"), *other = add_table(server, "shop.public.u"),
          *parent = add_table(server, "shop.public.all");
    add_sample(server, owner, 1, 0)->row.owner_relation_id = parent->id;
    add_sample(server, locked, 1, 0)->row.relkind = RELKIND_TOAST;
    locked->sample->row.owner_relation_id = owner->id;
    Findings all = {.diagnosis = &diagnosis, .server = server};
    const Table *tables[] = {locked, owner, parent, other};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        Finding *finding =
            finding_add(&all, (Finding){.table = tables[i], .table_is_locked = i == 0},
                        PARAMS(PARAM("cancelled", 1), PARAM("skipped", 0)));
        finding_command(finding, "VACUUM", false);
        finding_propose(finding, RAISE, LIMIT, tables[i], 400, NULL);
    }
    Planner *planner = planner_new(NULL, server, all.list);
    FOR_EACH(at, all.list) {
        bool waits = (*at)->table != other;
        assert_int_equal((*at)->steps.items->by_hand, waits);
        assert_int_equal((*at)->proposals.items->by_hand, waits);
        assert_int_equal(strstr(action_of(*at), "Settle lock-starved first") != NULL, waits);
    }
    free_all(server, planner, all.list);
}

static void a_setting_goes_as_far_as_any_finding_asks(void **state)
{
    (void)state;
    assert_true(reconcile(false, RAISE, 400, RAISE, 1000) == 1000);
    assert_true(reconcile(false, RAISE, 1000, RAISE, 400) == 1000);
    assert_true(reconcile(false, LOWER, 100, LOWER, 50) == 50);
    assert_true(reconcile(false, LOWER, 50, LOWER, 100) == 50);
    assert_true(reconcile(true, REPLACE, 400, RAISE, 400) == 400);
}

static void any_other_conflict_defers_the_whole_later_remedy(void **state)
{
    (void)state;
    assert_false(is_known(reconcile(false, RAISE, 400, LOWER, 100)));
    assert_false(is_known(reconcile(false, REPLACE, 400, REPLACE, 1000)));
    assert_false(is_known(reconcile(false, REPLACE, 400, RAISE, 1000)));
    assert_false(is_known(reconcile(true, RAISE, 400, RAISE, 1000)));
}

/* Who proposes more memory, on a server that has 1 MB of it for a large table. */
static void assert_memory_is_raised_by(const char *id, bool shows_in_log)
{
    ServerState *server = made_up_server(16);
    server->settings.of[GUC_MAINTENANCE_WORK_MEM].value = 1024;
    Table *table = add_table(server, "shop.public.t");
    RelationSample *row = &add_sample(server, table, 2e7, 0)->row;
    row->index_pages = row->n_tup_upd = row->n_tup_del = 1000;
    if (shows_in_log) {
        Run *run = add_notable(server, table, TRAIT_INDEX_PASSES);
        run->dead_work = 4e6;
        run->index_scans = 23;
    }
    made_up_judge(server);
    FindingList findings = diagnose_all(server);
    int proposers = 0;
    FOR_EACH(finding, findings)
        FOR_EACH(proposal, (*finding)->proposals)
            if (proposal->change.setting == GUC_AUTOVACUUM_WORK_MEM) {
                assert_string_equal((*finding)->diagnosis->id, id);
                proposers++;
            }
    assert_int_equal(proposers, 1);
    free_all(server, NULL, findings);
}

static void a_harmful_setting_is_not_named_again_once_its_harm_has_come(void **state)
{
    (void)state;
    assert_memory_is_raised_by("harmful-settings", false);
    assert_memory_is_raised_by("low-memory", true);
}

static unsigned short seed[3];

static bool one_in(long count)
{
    return nrand48(seed) % count == 0;
}

static double pick(const double *values, size_t count)
{
    return values[(size_t)nrand48(seed) % count];
}

#define PICK(...) pick((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static bool predict_anything(const Table *table, ChangeList changes, TablePrediction *prediction)
{
    (void)table;
    (void)changes;
    prediction->observed_per_hour = 60;
    prediction->vacuums_per_hour.likely = PICK(1, 30);
    prediction->peak_dead_tuples.likely = PICK(1e4, 1.1e4, 1e6);
    return !one_in(5);
}

static void add_logged_troubles(ServerState *server, Table *table)
{
    BudgetKind kind =
        table_rules(table->settings, server->major).balanced ? BUDGET_SHARED : BUDGET_OWN;
    RunSums *slow = add_sums(server, table, 1);
    slow->longest.budget_kind = kind;
    slow->longest.budget_per_s = table_rules(table->settings, server->major).budget_per_s;
    slow->longest.limited_by = one_in(3) ? LIMITED_BY_THROTTLE : LIMITED_BY_CPU;
    slow->longest.duration_ms = slow->total_ms = PICK(1e3, 1e3, 1e6);
    slow->longest.cost = slow->total_cost = 100 * slow->total_ms;
    slow->longest.busy_ms = 0;
    if (one_in(3)) { /* needless runs */
        RunSums *idle = add_sums(server, table, 10);
        idle->removed_little = true;
        idle->index_scanning = 10;
        idle->total_dead_work = 100;
        idle->first_tuples_remain = idle->last_tuples_remain = 1e6;
        idle->total_tuples_remain = 1e7;
    }
    if (one_in(2)) { /* a late trigger, and maybe too little memory */
        Run *run = add_notable(server, table, TRAIT_REMOVED_MUCH | TRAIT_INDEX_PASSES);
        run->automatic = !one_in(4);
        run->dead_work = PICK(3e5, 2e7, 4e8);
        run->tuples_remain = 5 * run->dead_work;
        run->index_scans = PICK(1, 3);
    }
}

static void add_sampled_troubles(ServerState *server, Table *table)
{
    add_sample(server, table, 1e5, PICK(0, 6e4, 6e4));
    if (one_in(4)) {
        PolledRun *run = add_polled_run(server, table, 100);
        run->asleep_share = 0.9;
        run->automatic = !one_in(3);
    }
}

/* What ALTER DATABASE has set, if anything. */
static const Settings *pick_database_settings(ServerState *server)
{
    if (!one_in(3))
        return NULL;
    Settings *settings = arena_new(server->arena, sizeof *settings);
    *settings = settings_none();
    settings->of[GUC_VACUUM_COST_LIMIT].value = PICK(NAN, 10, 50, 1000);
    settings->of[GUC_VACUUM_COST_DELAY].value = PICK(NAN, 1, 50);
    settings->of[GUC_MAINTENANCE_WORK_MEM].value = PICK(NAN, 1024);
    for (Guc guc = 0; guc < SETTING_COUNT; guc++)
        settings->of[guc].set_for = SET_FOR_DATABASE;
    return settings;
}

static ServerState *make_troubled_server(void)
{
    static const char *const names[] = {"shop.public.a", "shop.public.b", "shop.public.c",
                                        "shop.pg_toast.pg_toast_20000"};
    ServerState *server = made_up_server((int)PICK(13, 15, 17, 18));
    bool sampled = !one_in(3), assumed = !sampled && one_in(2);
    for (Guc guc = 0; guc < SETTING_COUNT; guc++)
        server->settings.of[guc].assumed = assumed;
    if (!assumed) {
        set_if_given(server, LIMIT, PICK(0, 0, 100, 3000, 10000));
        set_if_given(server, DELAY, PICK(0, 0, 20, -1));
        set_if_given(server, FACTOR, PICK(0, 0.001, 0.02));
        set_if_given(server, WORKERS, PICK(0, 10));
        set_if_given(server, GUC_VACUUM_COST_DELAY, PICK(0, 10));
        set_if_given(server, GUC_AUTOVACUUM_NAPTIME, PICK(0, 0, 900));
        set_if_given(server, GUC_MAINTENANCE_WORK_MEM, PICK(0, 1048576));
        set_if_given(server, GUC_AUTOVACUUM_WORK_MEM, PICK(0, 0, 1024));
    }
    server->load.recent_saturated_s = PICK(0, 3000);
    const Settings *of_database = assumed ? NULL : pick_database_settings(server);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Table *table = add_table(server, names[i]);
        table->settings.worker = of_database;
        if (one_in(5))
            set_option(server, table, LIMIT, 300);
        if (one_in(4))
            set_option(server, table, FACTOR, PICK(0.001, 0.8));
        if (one_in(5))
            set_option(server, table, GUC_AUTOVACUUM_VACUUM_THRESHOLD, 1e6);
        if (one_in(8))
            set_option(server, table, GUC_AUTOVACUUM_ENABLED, 0);
        add_logged_troubles(server, table);
        if (sampled)
            add_sampled_troubles(server, table);
    }
    if (sampled) {
        server->samples->saturated_share = PICK(0, 1, 1);
        server->samples->window_polled_s = PICK(5, 60);
        set_answer(server, "due_since", (Answer){.at = {AGO(3000), NAN, NAN}});
        if (server->major <= 15 && one_in(5))
            add_holder(server, HOLDER_SETTING, "vacuum_defer_cleanup_age", 100)->row.first_seen_us =
                AGO(60);
    }
    set_predictor(predict_anything);
    made_up_judge(server);
    return server;
}

/* How often the servers gave the planner something to resolve. */
typedef struct Tally {
    int shared, went_further, deferred, hog_has_own_budget, hog_waits, nothing_gains, undone;
} Tally;

#define REQUIRE(holds, finding)                                                                    \
    do {                                                                                           \
        if (!(holds))                                                                              \
            fail_msg("not %s:\n%s\n%s", #holds, action_of(finding), sql_of(finding));              \
    } while (0)

static void check_proposal(const Finding *finding, const Proposal *proposal, FindingList all,
                           Tally *tally)
{
    const Change *change = &proposal->change;
    SettingLayers layers = change->table ? change->table->settings
                                         : (SettingLayers){.server = &finding->server->settings};
    SettingValue now = table_setting(layers, change->setting);
    if (!now.assumed && !change->of_session && proposal->direction != REPLACE)
        REQUIRE(proposal->direction == RAISE ? change->value >= now.value
                                             : change->value <= now.value,
                finding);
    if (proposal->figure)
        REQUIRE(figure_of(finding, proposal->figure) == change->value, finding);
    if (same_text(finding->diagnosis->id, "throttled")) {
        bool is_limit = change->setting == LIMIT || change->setting == GUC_VACUUM_COST_LIMIT;
        REQUIRE(figure_of(finding, is_limit ? "new_cost_limit" : "new_cost_delay_ms") ==
                    change->value,
                finding);
    }
    if (change->setting == GUC_AUTOVACUUM_WORK_MEM || change->setting == GUC_MAINTENANCE_WORK_MEM)
        REQUIRE(known_or(figure_of(finding, "new_memory_bytes") / 1024, change->value) ==
                    change->value,
                finding);
    FOR_EACH(rival, all)
        FOR_EACH(other, (*rival)->proposals)
            if (other->change.setting == change->setting && other->change.table == change->table &&
                other->change.of_session == change->of_session) {
                REQUIRE(other->change.value == change->value, finding);
                REQUIRE(other->direction == proposal->direction || other->direction == REPLACE ||
                            proposal->direction == REPLACE,
                        finding);
                tally->shared += (*rival)->diagnosis != finding->diagnosis;
            }
}

/* This reads the SQL, so that it also sees a change that is no proposal. */
static void check_undo(const Finding *finding, Tally *tally)
{
    const char *sql = sql_of(finding), *undo = strstr(sql, "-- To undo");
    for (const char *at = strstr(sql, "SET "); at && (!undo || at < undo);
         at = strstr(at + 1, "SET ")) {
        const char *name = at + strlen("SET ");
        name += *name == '(';
        char *setting = xstrndup(name, strcspn(name, " "));
        REQUIRE(undo && strstr(undo, setting), finding);
        free(setting);
        tally->undone++;
    }
    REQUIRE(undo || !strstr(sql, "set_config"), finding);
    FOR_EACH(proposal, finding->proposals)
        REQUIRE(undo && strstr(undo, guc_name(proposal->change.setting)), finding);
}

static void check_finding(const Planner *planner, const Finding *finding, FindingList all,
                          Tally *tally)
{
    bool raises_budget = planner_raises_shared_budget(planner);
    FOR_EACH(proposal, finding->proposals)
        check_proposal(finding, proposal, all, tally);
    check_undo(finding, tally);
    if (finding->defers_to) {
        REQUIRE(finding->proposals.count == 0 && finding->defers_to->proposals.count > 0, finding);
        FOR_EACH(figure, finding->figures)
            REQUIRE(strncmp(figure->name, "new_", 4) != 0 || figure->value.type == VALUE_NULL,
                    finding);
        tally->deferred++;
    }
    if (same_text(finding->diagnosis->id, "budget-hog")) {
        REQUIRE(finding->proposals.count == 0 || !raises_budget, finding);
        tally->hog_has_own_budget += finding->proposals.count > 0;
        tally->hog_waits += raises_budget && figure_of(finding, "others_wait") > 0;
    }
    if (strstr(action_of(finding), "No setting would gain much")) {
        REQUIRE(!raises_budget && !is_known(planner_value(planner, WORKERS)), finding);
        tally->nothing_gains++;
    }
    /* It asks for twice the limit, unless an earlier finding has asked for more. */
    tally->went_further +=
        same_text(finding->diagnosis->id, "workers-saturated") &&
        figure_of(finding, "new_cost_limit") > 2 * finding->server->load.auto_limit;
    double limit = figure_of(finding, "new_cost_limit"),
           delay_ms = figure_of(finding, "new_cost_delay_ms");
    REQUIRE(!(fabs(figure_of(finding, "new_budget_per_s") - budget_per_s(limit, delay_ms)) > 1),
            finding);
}

static void a_servers_remedies_never_contradict_each_other(void **state)
{
    (void)state;
    Tally tally = {0};
    for (int i = 0; i < SERVERS; i++) {
        ServerState *server = make_troubled_server();
        FindingList findings = diagnose_all(server);
        Planner *planner = planner_new(NULL, server, findings);
        FOR_EACH(finding, findings)
            check_finding(planner, *finding, findings, &tally);
        free_all(server, planner, findings);
    }
    const int counts[] = {
        tally.shared,    tally.went_further,  tally.deferred, tally.hog_has_own_budget,
        tally.hog_waits, tally.nothing_gains, tally.undone};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_in_range(counts[i], 1, INT32_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_remedy_waits_for_a_lock_that_a_finding_is_about),
        cmocka_unit_test(a_setting_goes_as_far_as_any_finding_asks),
        cmocka_unit_test(any_other_conflict_defers_the_whole_later_remedy),
        cmocka_unit_test(a_harmful_setting_is_not_named_again_once_its_harm_has_come),
        cmocka_unit_test(a_servers_remedies_never_contradict_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
