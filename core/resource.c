#include "core/resource.h"

#include <string.h>

const char *resource_text(const char *path)
{
    const Resource *resource = resource_next(path, NULL);
    return resource != NULL && strcmp(resource->path, path) == 0 ? resource->text : NULL;
}

const Resource *resource_next(const char *prefix, const Resource *previous)
{
    const Resource *resource = previous != NULL ? previous + 1 : resource_table;
    while (resource->path != NULL && !g_str_has_prefix(resource->path, prefix)) {
        resource++;
    }
    return resource->path != NULL ? resource : NULL;
}
