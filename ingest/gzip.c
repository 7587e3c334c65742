#include "ingest/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct Gzip {
    Input *compressed;
    z_stream stream;
    bool between_members;
};

Gzip *gzip_new(Input *compressed)
{
    Gzip *gzip = g_new0(Gzip, 1);
    gzip->compressed = compressed;
    if (inflateInit2(&gzip->stream, GZIP_WINDOW_BITS) != Z_OK) {
        g_error("out of memory");
    }
    return gzip;
}

void gzip_free(Gzip *gzip)
{
    inflateEnd(&gzip->stream);
    g_free(gzip);
}

static bool inflate_some(Gzip *gzip, Text bytes, GError **error)
{
    z_stream *stream = &gzip->stream;
    /* Tapes and some copying tools pad a file with zeros. */
    if (gzip->between_members && bytes.data[0] == '\0') {
        input_skip(gzip->compressed, 1);
        return true;
    }
    stream->next_in = (const Bytef *)bytes.data;
    stream->avail_in = (uInt)bytes.length;
    int result = inflate(stream, Z_NO_FLUSH);
    input_skip(gzip->compressed, bytes.length - stream->avail_in);
    gzip->between_members = result == Z_STREAM_END;
    if (result == Z_STREAM_END) {
        result = inflateReset(stream);
    }
    return result == Z_OK
           || failure(error, "the gzip data is damaged (%s)",
                      stream->msg != NULL ? stream->msg : zError(result));
}

gssize gzip_read(void *source, char *buffer, size_t capacity, GError **error)
{
    Gzip *gzip = source;
    gzip->stream.next_out = (Bytef *)buffer;
    gzip->stream.avail_out = (uInt)capacity;
    while (gzip->stream.avail_out == capacity) {
        Text bytes = input_peek(gzip->compressed, 1);
        if (bytes.length == 0) {
            return input_check(gzip->compressed, error)
                           && (gzip->between_members
                               || failure(error, "the gzip data is cut short"))
                       ? 0
                       : -1;
        }
        if (!inflate_some(gzip, bytes, error)) {
            return -1;
        }
    }
    return (gssize)(capacity - gzip->stream.avail_out);
}
