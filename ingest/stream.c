#include "ingest/stream.h"

#include "ingest/container.h"

#define CONTAINER_DEPTH_LIMIT 8

typedef struct {
    Ingest *ingest;
    const Stream *outer;
} Visit;

bool is_hidden_name(const char *name)
{
    const char *slash = strrchr(name, '/');
    return (slash != NULL ? slash[1] : name[0]) == '.';
}

static bool turn_down(Ingest *ingest, const Stream *stream, const char *why, GError **error)
{
    if (stream->is_named) {
        return failure(error, "%s", why);
    }
    report_say(load_report(ingest, stream->name, INPUT_PASSED_OVER), "passed over: %s", why);
    return true;
}

static bool is_utf16(Text head)
{
    if (text_starts(head, "\xff\xfe") || text_starts(head, "\xfe\xff")) {
        return true;
    }
    /* With no byte order mark, every other byte of ASCII text is 0. */
    size_t checked = 16;
    for (size_t i = 0; i < checked && head.length >= checked; i++) {
        if ((head.data[i] == '\0') != ((head.data[0] == '\0') == (i % 2 == 0))) {
            return false;
        }
    }
    return head.length >= checked;
}

static bool is_binary(Text head)
{
    return memchr(head.data, '\0', head.length) != NULL;
}

/* As spreadsheets on a Mac end their lines. */
static bool has_bare_crs(Text head)
{
    return !text_contains(head, "\n") && text_contains(head, "\r") && !is_binary(head);
}

static const char *why_unknown(Text head)
{
    if (is_binary(head)) {
        return "it is not text, nor compressed or packed with gzip, bzip2, xz, zstd, tar or zip";
    }
    return "it is not in a format that jobaudit knows; a sacct dump with no header needs --columns";
}

static bool note_cluster(void *state, const Job *job, int64_t line G_GNUC_UNUSED, GError **error)
{
    GString *cluster = state;
    if (job->cluster.length > 0) {
        g_string_printf(cluster, "%.*s", TEXT_ARGS(job->cluster));
    } else if (cluster->len == 0) {
        g_string_assign(cluster, scheduler_name(job->scheduler));
    }
    return failure(error, "one job is enough");
}

static void ignore_reject(void *state G_GNUC_UNUSED, int64_t line G_GNUC_UNUSED,
                          const char *reason G_GNUC_UNUSED)
{
}

static void ignore_skip(void *state G_GNUC_UNUSED)
{
}

static void ignore_checkpoint(void *state G_GNUC_UNUSED, int64_t offset G_GNUC_UNUSED,
                              int64_t line G_GNUC_UNUSED)
{
}

/* The section of the configuration for the cluster of the first job. Free with g_free. */
static char *find_section(const Stream *stream, Text head, const ReadOptions *options)
{
    static const Sink sink = {note_cluster, NULL, ignore_reject, ignore_skip, ignore_checkpoint};
    g_auto(GStrv) sections = config_sections(options->config, "cluster");
    g_autoptr(GString) cluster = g_string_new(options->cluster);
    if (sections[0] != NULL && stream->format->writer == NULL) {
        g_autoptr(Input) input = input_new_memory(head);
        g_autoptr(GError) ignored = NULL;
        stream->format->read(&(Reading){input, stream->name, options, &sink, cluster,
                                        .head = {stream->head, stream->head_bytes}},
                             &ignored);
    }
    return cluster->len > 0 ? config_cluster_section(cluster->str) : g_strdup("site");
}

static bool read_records(Ingest *ingest, Stream *stream, Text head, ReadOptions options,
                         GError **error)
{
    g_autofree char *section = find_section(stream, head, &options);
    const char *zone_name = ingest->options->timezone;
    g_autoptr(GTimeZone) zone = zone_new(
        zone_name != NULL ? zone_name : config_text(ingest->config, section, "timezone"), error);
    options.section = section;
    options.zone = zone;
    RecordSource source = {stream->input,
                           stream->name,
                           stream->format,
                           &options,
                           stream->may_commit,
                           &stream->bookmarks,
                           {stream->head, stream->head_bytes}};
    return zone != NULL && records_load(ingest, &source, error);
}

static bool load_plain(Ingest *ingest, Stream *stream, GError **error)
{
    const IngestOptions *given = ingest->options;
    ReadOptions options = {given->cluster, given->columns, config_zone(ingest->config),
                           ingest->config, "site"};
    if (text_starts(input_peek(stream->input, strlen(BYTE_ORDER_MARK)), BYTE_ORDER_MARK)) {
        input_skip(stream->input, strlen(BYTE_ORDER_MARK));
    }
    Text head = text_head(input_peek(stream->input, FORMAT_HEAD_BYTES), FORMAT_HEAD_BYTES);
    if (!input_check(stream->input, error)) {
        return false;
    }
    if (has_bare_crs(stream->format != NULL ? (Text){stream->head, stream->head_bytes} : head)) {
        input_end_lines_at_cr(stream->input);
        bytes_replace(stream->head, stream->head_bytes, '\r', '\n');
    }
    if (stream->format != NULL) {
        return read_records(ingest, stream, head, options, error);
    }
    if (head.length < FORMAT_HEAD_BYTES && text_trim(head).length == 0) {
        InputReport *report = load_report(ingest, stream->name, INPUT_READ);
        report->format = "empty";
        report_say(report, "it is empty");
        return true;
    }
    if (is_utf16(head)) {
        return turn_down(ingest, stream,
                         "it is UTF-16 text: convert it with \"iconv -f UTF-16 -t UTF-8\"", error);
    }
    const Format *format =
        given->type != NULL ? format_find(given->type) : format_detect(head, &options);
    if (format == NULL || format->refusal != NULL) {
        return turn_down(ingest, stream, format != NULL ? format->refusal : why_unknown(head),
                         error);
    }
    stream->format = format;
    stream->head_bytes = MIN(head.length, sizeof stream->head);
    memcpy(stream->head, head.data, stream->head_bytes);
    return read_records(ingest, stream, head, options, error);
}

static bool load_member(Ingest *ingest, void *stream, GError **error)
{
    return stream_load(ingest, stream, error);
}

static bool visit_member(void *state, Input *content, const char *member, GError **error)
{
    const Visit *visit = state;
    const Stream *outer = visit->outer;
    Stream inner = {content, outer->name, outer->is_named, .depth = outer->depth + 1};
    if (member == NULL) {
        return stream_load(visit->ingest, &inner, error);
    }
    if (is_hidden_name(member)) {
        return true;
    }
    g_autofree char *name =
        g_strconcat(outer->name, "/", member + (g_str_has_prefix(member, "./") ? 2 : 0), NULL);
    inner.name = name;
    inner.is_named = false;
    return load_unit(visit->ingest, name, load_member, &inner, error);
}

/* Both kinds of workbook are zip archives, whose first members have fixed names. */
static bool is_workbook(Input *input)
{
    Text head = text_head(input_peek(input, 4 * KIB), 4 * KIB);
    return text_starts(head, "PK")
           && (text_contains(head, "[Content_Types].xml") || text_contains(head, "_rels/.rels")
               || text_contains(head, "docProps/app.xml") || text_contains(head, "xl/worksheets/")
               || text_contains(head, "application/vnd.oasis.opendocument"));
}

bool stream_load(Ingest *ingest, Stream *stream, GError **error)
{
    const ContainerKind *kind = stream->format == NULL ? container_detect(stream->input) : NULL;
    if (kind == NULL) {
        return load_plain(ingest, stream, error);
    }
    if (stream->depth == CONTAINER_DEPTH_LIMIT) {
        return failure(error, "archives are nested deeper than the limit of %d",
                       CONTAINER_DEPTH_LIMIT);
    }
    if (is_workbook(stream->input)) {
        return turn_down(ingest, stream, "it is a spreadsheet or a document: save it as CSV",
                         error);
    }
    guint first = ingest->reports->len;
    if (!container_unpack(kind, stream->input, visit_member, &(Visit){ingest, stream}, error)) {
        return false;
    }
    guint reports = ingest->reports->len - first;
    if (reports == load_count_reports(ingest, first, INPUT_PASSED_OVER)
        && (stream->is_named || reports == 0)) {
        report_say(
            load_report(ingest, stream->name, stream->is_named ? INPUT_FAILED : INPUT_PASSED_OVER),
            "it holds nothing that jobaudit reads");
    }
    return true;
}
