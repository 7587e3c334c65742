/* Paths as records hold them: text, never looked up. */
#pragma once

#include "core/text.h"

/* Of an absolute path: "/a" for "/a/b", and "/" for "/a". */
static inline Text path_directory(Text path)
{
    const char *slash = memrchr(path.data, '/', path.length);
    return text_head(path, MAX((size_t)(slash - path.data), 1));
}

static inline bool path_is_under(Text path, Text directory)
{
    directory.length -= text_ends(directory, "/");
    return directory.length > 0 && text_equal(text_head(path, directory.length), directory)
           && text_starts(text_after(path, directory.length), "/");
}
