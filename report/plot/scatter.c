#include "report/plot/scatter.h"

#include "core/values.h"

#include <math.h>

#define MOST_DECADES 7

/* The grid, whose rows count up from 0%. Those who use more than they were granted lie apart. */
#define COLUMNS 44
#define ROW_PCT 4
#define FULL_ROW (100 / ROW_PCT)
#define OVERLOADED_ROW (FULL_ROW + 3)
#define ROWS (OVERLOADED_ROW + 2)
#define MOST_COLUMNS_MOVED 3
#define MOST_ROWS_MOVED 2

/* In pixels. */
#define CELL 9
#define LEFT_MARGIN 62
#define BOTTOM_MARGIN 54
#define TOP_MARGIN 30

typedef struct {
    const char *key;
    const char *title;
    bool can_be_overloaded;
} ScatterMeasure;

typedef struct {
    int column;
    int row;
} GridCell;

typedef struct {
    const ScatterMeasure *measure;
    double first_decade;
    double last_decade;
    int rows;
    bool is_taken[COLUMNS][ROWS];
} ScatterGrid;

static bool has_point(const json_t *user, const ScatterMeasure *measure)
{
    return values_number(user, "core_hours") > 0 && values_number(user, measure->key) >= 0;
}

static bool is_overloaded(const json_t *user, const ScatterMeasure *measure)
{
    return measure->can_be_overloaded && values_number(user, "is_overloaded") > 0;
}

/* Gives the number of users that have a point. */
static size_t fit_axes(ScatterGrid *grid, const json_t *users)
{
    size_t count = 0;
    grid->first_decade = INFINITY;
    grid->last_decade = -INFINITY;
    grid->rows = FULL_ROW + 1;
    for (size_t i = 0; i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        if (has_point(user, grid->measure)) {
            double decade = floor(log10(values_number(user, "core_hours")));
            grid->first_decade = fmin(grid->first_decade, decade);
            grid->last_decade = fmax(grid->last_decade, decade + 1);
            grid->rows = is_overloaded(user, grid->measure) ? ROWS : grid->rows;
            count++;
        }
    }
    grid->first_decade = fmax(grid->first_decade, grid->last_decade - MOST_DECADES);
    return count;
}

static GridCell own_cell(const ScatterGrid *grid, const json_t *user)
{
    double across = (log10(values_number(user, "core_hours")) - grid->first_decade)
                    / (grid->last_decade - grid->first_decade);
    double value_pct = fmin(values_number(user, grid->measure->key), 100);
    return (GridCell){
        .column = (int)lround(fmax(across, 0) * (COLUMNS - 1)),
        .row =
            is_overloaded(user, grid->measure) ? OVERLOADED_ROW : (int)lround(value_pct / ROW_PCT),
    };
}

static bool is_free(const ScatterGrid *grid, GridCell cell)
{
    return cell.column >= 0 && cell.column < COLUMNS && cell.row >= 0 && cell.row < grid->rows
           && !grid->is_taken[cell.column][cell.row];
}

/* Moves `cell` to the nearest that is free, if there is one. A step sideways misleads less than one
 * up or down, and none crosses 100%. */
static bool take_cell(ScatterGrid *grid, GridCell *cell)
{
    GridCell own = *cell;
    int least_cost = INT_MAX;
    for (int across = -MOST_COLUMNS_MOVED; across <= MOST_COLUMNS_MOVED; across++) {
        for (int up = -MOST_ROWS_MOVED; up <= MOST_ROWS_MOVED; up++) {
            GridCell near = {own.column + across, own.row + up};
            int cost = across * across + 2 * up * up;
            if (cost < least_cost && is_free(grid, near)
                && (near.row > FULL_ROW) == (own.row > FULL_ROW)) {
                least_cost = cost;
                *cell = near;
            }
        }
    }
    grid->is_taken[cell->column][cell->row] = true;
    return least_cost < INT_MAX;
}

static int height_of(const ScatterGrid *grid)
{
    return BOTTOM_MARGIN + grid->rows * CELL + TOP_MARGIN;
}

static json_t *place_points(ScatterGrid *grid, const json_t *users)
{
    json_t *points = json_array();
    for (size_t i = 0; i < json_array_size(users); i++) {
        json_t *user = json_array_get(users, i);
        if (!has_point(user, grid->measure)) {
            continue;
        }
        GridCell cell = own_cell(grid, user);
        if (take_cell(grid, &cell)) {
            double left = LEFT_MARGIN + (cell.column + 0.5) * CELL;
            double top = TOP_MARGIN + (grid->rows - cell.row - 0.5) * CELL;
            json_array_append_new(points, json_pack("{sO sf si si sf sf}", "row", user, "value_pct",
                                                    values_number(user, grid->measure->key), "x",
                                                    cell.column, "y", cell.row, "left",
                                                    100 * left / PLOT_WIDTH, "top",
                                                    100 * top / height_of(grid)));
        }
    }
    return points;
}

static json_t *add_plot(Plots *plots, ScatterGrid *grid, const json_t *users, size_t measured,
                        GError **error)
{
    double height = height_of(grid);
    json_t *points = place_points(grid, users);
    json_auto_t *values = json_pack(
        "{so ss sI sI sf sf sf sf si si si si sf sf}", "points", points, "measure",
        grid->measure->title, "unmeasured", (json_int_t)(json_array_size(users) - measured),
        "crowded_out", (json_int_t)(measured - json_array_size(points)), "first_decade",
        grid->first_decade, "last_decade", grid->last_decade, "cell_width",
        100.0 * CELL / PLOT_WIDTH, "cell_height", 100 * CELL / height, "columns", COLUMNS, "rows",
        grid->rows, "row_size", ROW_PCT, "overloaded_row", OVERLOADED_ROW, "left_margin",
        1.0 * LEFT_MARGIN / PLOT_WIDTH, "bottom_margin", BOTTOM_MARGIN / height);
    json_t *plot = plots_add(plots, "plot/scatter.gp", values, height_of(grid), error);
    json_object_update(plot, values);
    return plot;
}

json_t *scatter_plot_add(Plots *plots, const json_t *users, GError **error)
{
    static const ScatterMeasure measures[] = {
        {"cpu_pct", "CPU efficiency", true},
        {"memory_pct", "Memory efficiency", false},
        {"completed_pct", "Share of jobs completed", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++) {
        ScatterGrid grid = {.measure = &measures[i]};
        size_t measured = fit_axes(&grid, users);
        if (measured > 0) {
            return add_plot(plots, &grid, users, measured, error);
        }
    }
    return json_null();
}
