#include "ingest/directories/survey.h"

bool shard_parse(Text text, Shard *shard)
{
    return text_to_integer(text_cut(&text, '/'), &shard->number)
           && text_to_integer(text, &shard->count) && shard->number >= 1
           && shard->number <= shard->count && shard->count <= SHARD_LIMIT;
}

static char *keep(Survey *survey, const char *string)
{
    return string != NULL ? g_string_chunk_insert_const(survey->texts, string) : NULL;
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
        .texts = g_string_chunk_new(4 * KIB),
    };
    survey->root = keep(survey, root);
    return survey;
}

void survey_free(Survey *survey)
{
    g_hash_table_unref(survey->owners);
    g_array_unref(survey->crowded);
    g_array_unref(survey->gaps);
    g_string_chunk_free(survey->texts);
    g_free(survey);
}

void survey_add_total(Survey *survey, OwnerTotal total)
{
    const char *key = text_of(total.user).data;
    OwnerTotal *sum = g_hash_table_lookup(survey->owners, key);
    if (sum == NULL) {
        sum = g_new0(OwnerTotal, 1);
        sum->user = keep(survey, total.user);
        g_hash_table_insert(survey->owners, keep(survey, key), sum);
    }
    sum->directories += total.directories;
    sum->entries += total.entries;
}

void survey_add_crowded(Survey *survey, CrowdedDirectory directory)
{
    directory.path = keep(survey, directory.path);
    directory.user = keep(survey, directory.user);
    g_array_append_val(survey->crowded, directory);
}

void survey_add_gap(Survey *survey, Gap gap)
{
    gap.path = keep(survey, gap.path);
    gap.reason = keep(survey, gap.reason);
    g_array_append_val(survey->gaps, gap);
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
}

GList *survey_owners(const Survey *survey)
{
    return g_list_sort(g_hash_table_get_values(survey->owners), compare_owners);
}
