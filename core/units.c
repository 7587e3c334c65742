#include "core/units.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static Label with_decimals(double value, int decimals)
{
    Label label;
    size_t end = (size_t)snprintf(label.text, sizeof label.text, "%.*f", decimals, value);
    while (label.text[end - 1] == '0') {
        end--;
    }
    label.text[label.text[end - 1] == '.' ? end - 1 : end] = '\0';
    return label;
}

static Label with_commas(double value)
{
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%.0f", fabs(value));
    Label label = {""};
    char *out = label.text;
    if (value < 0) {
        *out++ = '-';
    }
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) {
            *out++ = ',';
        }
        *out++ = digits[i];
    }
    return label;
}

Label human_number(double value)
{
    if (!(fabs(value) < 1e18)) {
        Label label;
        snprintf(label.text, sizeof label.text, "%.3g", value);
        return label;
    }
    return fabs(value) >= 100 ? with_commas(value) : with_decimals(value, fabs(value) < 1 ? 2 : 1);
}

static Label with_unit(double value, const char *unit)
{
    Label label = human_number(value);
    g_strlcat(label.text, unit, sizeof label.text);
    return label;
}

Label human_bytes(double bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 1023.5 && unit + 1 < G_N_ELEMENTS(units); unit++) {
        bytes /= 1024;
    }
    return with_unit(bytes, units[unit]);
}

Label human_duration(double seconds)
{
    if (fabs(seconds) < MINUTE_S) {
        return with_unit(seconds, " s");
    }
    if (fabs(seconds) < HOUR_S) {
        return with_unit(seconds / MINUTE_S, " min");
    }
    if (fabs(seconds) < 2 * DAY_S) {
        return with_unit(seconds / HOUR_S, " h");
    }
    return with_unit(seconds / DAY_S, " d");
}
