#include "analyze/dialect/syntax.h"

Label size_label(int64_t bytes)
{
    int64_t mib = divide_up(bytes, MIB);
    bool is_whole_gib = mib % 1024 == 0;
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT "%c",
               is_whole_gib ? mib / 1024 : mib, is_whole_gib ? 'G' : 'M');
    return label;
}

Label clock_label(int64_t seconds)
{
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT ":%02d:%02d", seconds / HOUR_S,
               (int)(seconds % HOUR_S / MINUTE_S), (int)(seconds % MINUTE_S));
    return label;
}
