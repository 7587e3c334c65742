/* condor_history -json and -jsonl. */
#include "ingest/condor/job_ad.h"
#include "ingest/format.h"
#include "ingest/json_records.h"

#define EXPRESSION_START "/Expr("
#define EXPRESSION_END ")/"

typedef struct {
    Reading *reading;
    Ad *ad;
    GString *lines;
} AdJsonReader;

static int append_dumped(const char *bytes, size_t length, void *lines)
{
    g_string_append_len(lines, bytes, (gssize)length);
    return 0;
}

static void append_attribute(GString *lines, const char *name, const json_t *value)
{
    Text text = json_text(value);
    bool is_expression = text_starts(text, EXPRESSION_START) && text_ends(text, EXPRESSION_END)
                         && !text_contains(text, "\n");
    if (json_is_string(value) && !is_expression) {
        ad_append_string(lines, text_of(name), text);
        return;
    }
    g_string_append(g_string_append(lines, name), " = ");
    if (is_expression) {
        text = text_after(text, strlen(EXPRESSION_START));
        g_string_append_len(lines, text.data, (gssize)(text.length - strlen(EXPRESSION_END)));
    } else if (json_is_null(value)) {
        g_string_append(lines, "undefined");
    } else {
        json_dump_callback(value, append_dumped, lines, JSON_ENCODE_ANY);
    }
    g_string_append_c(lines, '\n');
}

static bool take_record(void *state, json_t *object, int64_t line, GError **error)
{
    AdJsonReader *reader = state;
    g_string_truncate(reader->lines, 0);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        append_attribute(reader->lines, name, value);
    }
    ad_parse(reader->ad, (Text){reader->lines->str, reader->lines->len});
    return job_ad_submit(reader->ad, reader->reading, line, error);
}

static bool json_ads_read(Reading *reading, GError **error)
{
    g_autoptr(Ad) ad = ad_new(reading->options);
    g_autoptr(GString) lines = g_string_new(NULL);
    AdJsonReader reader = {reading, ad, lines};
    return json_records_read(reading, NULL, take_record, &reader, error);
}

/* What the tools print when no job matches. */
static bool is_empty_list(Text json)
{
    size_t length = 0;
    while (length < json.length && strchr("[] \r\n", json.data[length]) != NULL) {
        length++;
    }
    return length == json.length && text_contains(json, "]");
}

static Bid json_ads_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Text json = json_records_start(head);
    bool names_jobs =
        text_contains(json, "\"ClusterId\"") || text_contains(json, "\"GlobalJobId\"");
    return names_jobs || is_empty_list(json) ? BID_LIKELY : BID_NONE;
}

const Format condor_json_format = {
    .name = "condor-json",
    .bid = json_ads_bid,
    .read = json_ads_read,
};
