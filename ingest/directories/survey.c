#include "ingest/directories/survey.h"

#include "ingest/paths.h"

#define COLD_DAYS_LIMIT 36500

bool shard_parse(Text text, Shard *shard)
{
    return text_to_integer(text_cut(&text, '/'), &shard->number)
           && text_to_integer(text, &shard->count) && shard->number >= 1
           && shard->number <= shard->count && shard->count <= SHARD_LIMIT;
}

int64_t survey_cold_days(const Config *config)
{
    int64_t days = config_integer(config, "site", "cold_days");
    double of_rule = 0;
    if (text_to_number(text_of(config_written(config, "rule cold-data", "cold_days")), &of_rule)) {
        days = (int64_t)CLAMP(of_rule, 0, COLD_DAYS_LIMIT);
    }
    return CLAMP(days, 0, COLD_DAYS_LIMIT);
}

static void large_directory_clear(gpointer directory)
{
    g_array_unref(((LargeDirectory *)directory)->shares);
}

Survey *survey_new(const char *root, int64_t time_us, Shard shard)
{
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){
        .time_us = time_us,
        .shard = shard,
        .fingerprint = UNKNOWN,
        .is_exact = true,
        .owners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .crowded = g_array_new(FALSE, FALSE, sizeof(CrowdedDirectory)),
        .gaps = g_array_new(FALSE, FALSE, sizeof(Gap)),
        .large = g_array_new(FALSE, FALSE, sizeof(LargeDirectory)),
        .sizes.cold_days = UNKNOWN,
        .capacity_bytes = UNKNOWN,
        .free_bytes = UNKNOWN,
        .texts = g_string_chunk_new(4 * KIB),
    };
    g_array_set_clear_func(survey->large, large_directory_clear);
    survey->root = text_keep(survey->texts, root);
    return survey;
}

void survey_free(Survey *survey)
{
    g_hash_table_unref(survey->owners);
    g_array_unref(survey->crowded);
    g_array_unref(survey->gaps);
    g_array_unref(survey->large);
    g_string_chunk_free(survey->texts);
    g_free(survey);
}

void survey_add_total(Survey *survey, OwnerTotal total)
{
    const char *key = text_of(total.user).data;
    OwnerTotal *sum = g_hash_table_lookup(survey->owners, key);
    if (sum == NULL) {
        sum = g_new0(OwnerTotal, 1);
        sum->user = text_keep(survey->texts, total.user);
        g_hash_table_insert(survey->owners, text_keep(survey->texts, key), sum);
    }
    sum->directories += total.directories;
    sum->entries += total.entries;
}

void survey_add_crowded(Survey *survey, CrowdedDirectory directory)
{
    directory.path = text_keep(survey->texts, directory.path);
    directory.user = text_keep(survey->texts, directory.user);
    g_array_append_val(survey->crowded, directory);
}

void survey_add_gap(Survey *survey, Gap gap)
{
    gap.path = text_keep(survey->texts, gap.path);
    gap.reason = text_keep(survey->texts, gap.reason);
    g_array_append_val(survey->gaps, gap);
}

void survey_add_large(Survey *survey, LargeDirectory directory)
{
    directory.path = text_keep(survey->texts, directory.path);
    directory.user = text_keep(survey->texts, directory.user);
    directory.shares = g_array_new(FALSE, FALSE, sizeof(OwnerShare));
    g_array_append_val(survey->large, directory);
}

void survey_add_share(Survey *survey, OwnerShare share)
{
    share.user = text_keep(survey->texts, share.user);
    g_array_append_val(g_array_index(survey->large, LargeDirectory, survey->large->len - 1).shares,
                       share);
}

Space survey_space(const Survey *survey)
{
    for (guint i = 0; i < survey->large->len; i++) {
        const LargeDirectory *directory = &g_array_index(survey->large, LargeDirectory, i);
        if (strcmp(directory->path, survey->root) == 0) {
            return large_directory_space(directory);
        }
    }
    return (Space){UNKNOWN, UNKNOWN};
}

Space large_directory_space(const LargeDirectory *directory)
{
    Space sum = {0, 0};
    for (guint i = 0; i < directory->shares->len; i++) {
        space_add(&sum, g_array_index(directory->shares, OwnerShare, i).space);
    }
    return sum;
}

void survey_excuse_report(Survey *survey, const char *top)
{
    for (guint i = survey->crowded->len; i-- > 0;) {
        Text path = text_of(g_array_index(survey->crowded, CrowdedDirectory, i).path);
        if (path_is_under(path, text_of(top))
            && (text_ends(path, "/users") || text_ends(path, "/groups"))) {
            g_array_remove_index(survey->crowded, i);
        }
    }
}

static int compare_large(const void *left, const void *right)
{
    return strcmp(((const LargeDirectory *)left)->path, ((const LargeDirectory *)right)->path);
}

static int compare_crowded(const void *left, const void *right)
{
    const CrowdedDirectory *a = left;
    const CrowdedDirectory *b = right;
    return a->entries == b->entries ? strcmp(a->path, b->path) : a->entries > b->entries ? -1 : 1;
}

static int compare_gaps(const void *left, const void *right)
{
    return strcmp(((const Gap *)left)->path, ((const Gap *)right)->path);
}

static int compare_owners(const void *left, const void *right)
{
    return g_strcmp0(((const OwnerTotal *)left)->user, ((const OwnerTotal *)right)->user);
}

void survey_sort(Survey *survey)
{
    g_array_sort(survey->crowded, compare_crowded);
    g_array_sort(survey->gaps, compare_gaps);
    g_array_sort(survey->large, compare_large);
}

GList *survey_owners(const Survey *survey)
{
    return g_list_sort(g_hash_table_get_values(survey->owners), compare_owners);
}
