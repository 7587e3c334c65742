#include "ingest/reader_values.h"

#include "core/hostlist.h"

bool field_count(Text text, int64_t *count)
{
    return text.length > 0 && g_ascii_isdigit(text.data[0]) && text_to_integer(text, count)
           && *count < INT64_C(1) << 56;
}

bool is_plausible_time(int64_t time)
{
    return time >= INT64_C(631152000) && time < INT64_C(7258118400);
}

char *field_host(Text host)
{
    Text name = host_short_name(host);
    return name.length > 0 ? g_ascii_strdown(name.data, (gssize)name.length) : g_strdup("");
}
