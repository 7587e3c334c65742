#include "analyze/rules/subjects.h"

struct Subjects {
    const Census *census;
    Findings *findings;
    Statement *lookup;
    GHashTable *known; /* its answers so far */
};

Subjects *subjects_new(Store *store, const Census *census, Findings *findings, GError **error)
{
    Statement *lookup = statement_new(store, "rules/subject", error);
    if (lookup == NULL) {
        return NULL;
    }
    Subjects *subjects = g_new(Subjects, 1);
    *subjects = (Subjects){census, findings, lookup,
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return subjects;
}

void subjects_free(Subjects *subjects)
{
    sqlite3_finalize(subjects->lookup);
    g_hash_table_unref(subjects->known);
    g_free(subjects);
}

static Subject own_subject(Subjects *subjects, const RuleQuery *row, Subject otherwise)
{
    return (Subject){
        .cluster =
            findings_keep(subjects->findings, rule_query_text(row, "cluster", otherwise.cluster)),
        .user = findings_keep(subjects->findings, rule_query_text(row, "user", otherwise.user)),
        .queue = findings_keep(subjects->findings, rule_query_text(row, "queue", otherwise.queue)),
        .group =
            findings_keep(subjects->findings, rule_query_text(row, "group_name", otherwise.group)),
        .qos = findings_keep(subjects->findings, rule_query_text(row, "qos", otherwise.qos)),
    };
}

/* Every rule asks after every user, so the answers are kept. NULL on failure. */
static const Subject *known_subject(Subjects *subjects, const char *workload, const char *cluster,
                                    const char *user, GError **error)
{
    g_autofree char *key =
        g_strjoin("\x1f", text_of(workload).data, text_of(cluster).data, text_of(user).data, NULL);
    Subject *subject = g_hash_table_lookup(subjects->known, key);
    if (subject != NULL) {
        return subject;
    }
    Statement *row = subjects->lookup;
    statement_bind_text(row, ":workload", text_of(workload));
    statement_bind_text(row, ":cluster", text_of(cluster));
    statement_bind_text(row, ":user", text_of(user));
    if (statement_step(row, error) != STEP_ROW) {
        return NULL;
    }
    subject = g_new(Subject, 1);
    *subject = (Subject){
        .cluster = findings_keep(subjects->findings, row_string(row, "cluster")),
        .queue = findings_keep(subjects->findings, row_string(row, "queue")),
        .user = findings_keep(subjects->findings, row_string(row, "user")),
        .group = findings_keep(subjects->findings, row_string(row, "group_name")),
        .qos = findings_keep(subjects->findings, row_string(row, "qos")),
    };
    sqlite3_reset(row);
    g_hash_table_insert(subjects->known, g_steal_pointer(&key), subject);
    return subject;
}

bool subjects_read(Subjects *subjects, const RuleQuery *row, const Run *run, Subject *subject,
                   GError **error)
{
    const char *public_id = rule_query_text(row, "workload", NULL);
    if (run != NULL && public_id != NULL) {
        const Workload *workload = census_workload(subjects->census, run->workload);
        *subject = own_subject(subjects, row,
                               (Subject){workload->queue->cluster->name, workload->queue->name,
                                         workload->user, run->context->group,
                                         run_usual_context(workload)->qos});
        return true;
    }
    const char *cluster = rule_query_text(row, "cluster", NULL);
    const char *user = rule_query_text(row, "user", NULL);
    const Subject *known = known_subject(subjects, public_id, cluster, user, error);
    if (known != NULL) {
        *subject = own_subject(subjects, row, *known);
    }
    return known != NULL;
}
