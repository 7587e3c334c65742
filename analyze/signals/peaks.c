#include "analyze/signals/peaks.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

static int by_value(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(const double *rates, size_t count)
{
    g_autoptr(GArray) sampled = g_array_new(false, false, sizeof(double));
    for (size_t bin = 0; bin < count; bin++) {
        if (!isnan(rates[bin])) {
            g_array_append_vals(sampled, &rates[bin], 1);
        }
    }
    g_array_sort(sampled, by_value);
    return sampled->len > 0 ? g_array_index(sampled, double, (sampled->len - 1) / 2) : 0;
}

/* A slope lasts while the load does not rise, or has stayed above half of the peak. */
static bool is_on_slope(double rate, double nearer_rate, double peak_rate)
{
    return rate <= nearer_rate || (nearer_rate > peak_rate / 2 && !isnan(rate));
}

static void take_slopes(const double *rates, size_t count, size_t peak, bool *is_taken)
{
    is_taken[peak] = true;
    for (size_t bin = peak; bin > 0 && is_on_slope(rates[bin - 1], rates[bin], rates[peak]);) {
        is_taken[--bin] = true;
    }
    for (size_t bin = peak;
         bin + 1 < count && is_on_slope(rates[bin + 1], rates[bin], rates[peak]);) {
        is_taken[++bin] = true;
    }
}

Peaks peaks_find(const double *rates, size_t count)
{
    Peaks peaks = {.usual = median(rates, count)};
    g_autofree bool *is_taken = g_new0(bool, count + 1);
    while (peaks.count < PEAK_LIMIT) {
        size_t highest = count;
        for (size_t bin = 0; bin < count; bin++) {
            if (!is_taken[bin] && rates[bin] > (highest < count ? rates[highest] : 0)) {
                highest = bin;
            }
        }
        if (highest == count || (peaks.count > 0 && rates[highest] < 2 * peaks.usual)) {
            break;
        }
        peaks.bins[peaks.count++] = highest;
        take_slopes(rates, count, highest, is_taken);
    }
    return peaks;
}
