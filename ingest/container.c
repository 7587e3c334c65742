#include "ingest/container.h"

#include "ingest/gzip.h"

#include <archive.h>
#include <archive_entry.h>

#define TAR_BLOCK_BYTES 512
#define ZIP64_END_BYTES 76

typedef struct archive LibArchive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LibArchive, archive_read_free)

typedef struct {
    const ContainerKind *kind;
    Input *input;
    size_t lent_bytes; /* of the input's window, to libarchive */
    LibArchive *archive;
    int64_t members;
} Unpacking;

struct ContainerKind {
    const char *name;
    size_t magic_offset;
    Text magic;
    int (*enable)(LibArchive *archive); /* NULL for gzip */

    /* Set for an archive: libarchive takes one that is cut between two members for whole. */
    bool (*has_end)(Unpacking *unpacking);
};

static bool tar_has_end(Unpacking *unpacking)
{
    LibArchive *archive = unpacking->archive;
    return archive_filter_bytes(archive, 0) - archive_read_header_position(archive)
           >= TAR_BLOCK_BYTES;
}

/* What a zip file ends with, before a comment. Its integers are little-endian. */
typedef struct __attribute__((packed)) {
    char magic[4];
    char disks[6];
    uint16_t members;
    uint32_t directory_bytes;
    uint32_t directory_offset;
    uint16_t comment_bytes;
} ZipEnd;

/* Read as a stream, a member with a damaged header is passed over, and so is a second zip file. */
static bool zip_has_end(Unpacking *unpacking)
{
    Text tail = input_history(unpacking->input);
    ZipEnd end;
    size_t from_end = sizeof end;
    while (from_end <= tail.length
           && !text_starts(text_after(tail, tail.length - from_end), "PK\5\6")) {
        from_end++;
    }
    if (from_end > tail.length) {
        return false;
    }
    memcpy(&end, tail.data + tail.length - from_end, sizeof end);
    int64_t gap = input_offset(unpacking->input) - (int64_t)from_end
                  - GUINT32_FROM_LE(end.directory_offset) - GUINT32_FROM_LE(end.directory_bytes);
    return (end.members == UINT16_MAX || GUINT16_FROM_LE(end.members) == unpacking->members)
           && (end.directory_offset == UINT32_MAX || gap == 0 || gap == ZIP64_END_BYTES);
}

/* Tar files that were joined with cat are read to the last one. */
static int enable_tar(LibArchive *archive)
{
    archive_read_support_format_tar(archive);
    return archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
}

static const ContainerKind kinds[] = {
    {"gzip", 0, {"\x1f\x8b", 2}, NULL, NULL},
    {"bzip2", 0, {"BZh", 3}, archive_read_support_filter_bzip2, NULL},
    {"xz", 0, {"\3757zXZ", 5}, archive_read_support_filter_xz, NULL},
    {"zstd", 0, {"\x28\xb5\x2f\xfd", 4}, archive_read_support_filter_zstd, NULL},
    {"zstd", 0, {"\x50\x2a\x4d\x18", 4}, archive_read_support_filter_zstd, NULL}, /* pzstd's */
    {"zip", 0, {"PK\3\4", 4}, archive_read_support_format_zip_streamable, zip_has_end},
    {"zip", 0, {"PK\5\6", 4}, archive_read_support_format_zip_streamable, zip_has_end},
    {"tar", 257, {"ustar\0", 6}, enable_tar, tar_has_end},
    {"tar", 257, {"ustar  \0", 8}, enable_tar, tar_has_end},
};

const ContainerKind *container_detect(Input *input)
{
    Text head = input_peek(input, TAR_BLOCK_BYTES);
    for (const ContainerKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (text_equal(text_head(text_after(head, kind->magic_offset), kind->magic.length),
                       kind->magic)) {
            return kind;
        }
    }
    return NULL;
}

static bool visit_content(InputRead read, void *source, const char *member, MemberVisitor visit,
                          void *state, GError **error)
{
    g_autoptr(Input) content = input_new(read, source);
    g_autoptr(GError) problem = NULL;
    bool visited = visit(state, content, member, &problem);
    if (!input_drain(content, error)) {
        return false;
    }
    if (!visited) {
        g_propagate_error(error, g_steal_pointer(&problem));
    }
    return visited;
}

static la_ssize_t lend_bytes(LibArchive *archive G_GNUC_UNUSED, void *state, const void **bytes)
{
    Unpacking *unpacking = state;
    input_skip(unpacking->input, unpacking->lent_bytes);
    Text window = input_peek(unpacking->input, 1);
    unpacking->lent_bytes = window.length;
    *bytes = window.data;
    return (la_ssize_t)window.length;
}

static bool fail_damaged(const Unpacking *unpacking, GError **error)
{
    const char *detail = archive_error_string(unpacking->archive);
    return input_check(unpacking->input, error)
           && failure(error, "the %s data is damaged or cut short (%.*s)", unpacking->kind->name,
                      TEXT_ARGS(text_trim(text_of(detail != NULL ? detail : "it ends too soon"))));
}

static gssize read_member(void *source, char *buffer, size_t capacity, GError **error)
{
    Unpacking *unpacking = source;
    la_ssize_t count = archive_read_data(unpacking->archive, buffer, capacity);
    return count >= 0 || fail_damaged(unpacking, error) ? count : -1;
}

static const char *member_name(struct archive_entry *entry)
{
    const char *name = archive_entry_pathname(entry);
    return name != NULL ? name : "(unreadable name)";
}

static bool unpack_members(Unpacking *unpacking, MemberVisitor visit, void *state, GError **error)
{
    bool is_archive = unpacking->kind->has_end != NULL;
    struct archive_entry *entry;
    int result;
    /* A warning is about a name or an attribute that does not suit the locale. */
    while ((result = archive_read_next_header(unpacking->archive, &entry)) == ARCHIVE_OK
           || result == ARCHIVE_WARN) {
        unpacking->members++;
        if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != NULL) {
            continue;
        }
        if (archive_entry_is_encrypted(entry)) {
            return failure(error, "the archive is encrypted: unpack it first");
        }
        if (!visit_content(read_member, unpacking, is_archive ? member_name(entry) : NULL, visit,
                           state, error)) {
            return false;
        }
    }
    if (result != ARCHIVE_EOF) {
        return fail_damaged(unpacking, error);
    }
    if (!input_drain(unpacking->input, error)) {
        return false;
    }
    /* The bzip2 filter stops without a word at bytes that it does not know. */
    bool is_whole =
        is_archive ? unpacking->kind->has_end(unpacking)
                   : archive_filter_bytes(unpacking->archive, -1) == input_offset(unpacking->input);
    return is_whole || failure(error, "the %s data is damaged or cut short", unpacking->kind->name);
}

bool container_unpack(const ContainerKind *kind, Input *input, MemberVisitor visit, void *state,
                      GError **error)
{
    if (kind->enable == NULL) {
        g_autoptr(Gzip) gzip = gzip_new(input);
        return visit_content(gzip_read, gzip, NULL, visit, state, error);
    }
    g_autoptr(LibArchive) archive = archive_read_new();
    Unpacking unpacking = {.kind = kind, .input = input, .archive = archive};
    kind->enable(archive);
    if (kind->has_end == NULL) {
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
    }
    if (archive_read_open(archive, &unpacking, NULL, lend_bytes, NULL) != ARCHIVE_OK) {
        return fail_damaged(&unpacking, error);
    }
    /* With too few bytes for the filter to bid on, they would be passed through as they are. */
    if (kind->has_end == NULL && archive_filter_count(archive) < 2) {
        return fail_damaged(&unpacking, error);
    }
    return unpack_members(&unpacking, visit, state, error);
}
