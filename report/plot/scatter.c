#include "report/plot/scatter.h"

#include "report/values.h"

#include <math.h>

#define HEIGHT 250
#define MOST_DECADES 7
#define HIGHEST_PCT 125.0 /* whatever is higher is drawn here */
#define EDGE_PCT 4.0      /* of room for the points at both ends of the scale */

/* The axes' corners, as fractions of the image from its lower left. */
#define LEFT 0.115
#define RIGHT 0.965
#define BOTTOM 0.17
#define TOP 0.9

typedef struct {
    const char *key;
    const char *title;
} Measure;

static bool has_point(const json_t *user, const Measure *measure)
{
    return values_number(user, "core_hours") > 0 && values_number(user, measure->key) >= 0;
}

static json_t *find_points(const json_t *users, const Measure *measure)
{
    json_t *points = json_array();
    for (size_t i = 0; i < json_array_size(users); i++) {
        json_t *user = json_array_get(users, i);
        if (has_point(user, measure)) {
            /* The rows come largest first, and the largest should lie on top. */
            json_array_insert_new(points, 0,
                                  json_pack("{sO sf sf}", "row", user, "value_pct",
                                            values_number(user, measure->key), "decade",
                                            log10(values_number(user, "core_hours"))));
        }
    }
    return points;
}

/* Gives the script's values. */
static json_t *place_points(json_t *points, const Measure *measure)
{
    double first = INFINITY;
    double last = -INFINITY;
    for (size_t i = 0; i < json_array_size(points); i++) {
        double decade = values_number(json_array_get(points, i), "decade");
        first = fmin(first, floor(decade));
        last = fmax(last, floor(decade) + 1);
    }
    first = fmax(first, last - MOST_DECADES);
    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_array_get(points, i);
        double x = fmax(values_number(point, "decade"), first);
        double y = fmin(values_number(point, "value_pct"), HIGHEST_PCT);
        double across = LEFT + (RIGHT - LEFT) * (x - first) / (last - first);
        double up = BOTTOM + (TOP - BOTTOM) * (y + EDGE_PCT) / (HIGHEST_PCT + 2 * EDGE_PCT);
        json_auto_t *place =
            json_pack("{sf sf sf sf}", "x", x, "y", y, "left", 100 * across, "top", 100 * (1 - up));
        json_object_update(point, place);
    }
    return json_pack("{sO ss sf sf sf sf s[ffff]}", "points", points, "measure", measure->title,
                     "first", first, "last", last, "highest", HIGHEST_PCT, "edge", EDGE_PCT,
                     "margins", LEFT, RIGHT, BOTTOM, TOP);
}

json_t *scatter_plot_add(Plots *plots, const json_t *users, GError **error)
{
    static const Measure measures[] = {
        {"cpu_pct", "CPU efficiency"},
        {"memory_pct", "Memory efficiency"},
        {"completed_pct", "Share of jobs completed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        json_auto_t *points = find_points(users, &measures[i]);
        if (json_array_size(points) > 0) {
            json_auto_t *values = place_points(points, &measures[i]);
            size_t left_out = json_array_size(users) - json_array_size(points);
            json_object_set_new(values, "left_out", json_integer((json_int_t)left_out));
            json_t *plot = plots_add(plots, "plot/scatter.gp", values, HEIGHT, error);
            json_object_update(plot, values);
            return plot;
        }
    }
    return json_null();
}
