#include "report/table_aligned.h"

#include "core/text.h"
#include "core/zone.h"

/* One long text must not push every other row's columns off the screen. */
#define WIDEST_PADDING 60

typedef struct {
    const char *name;
    size_t width;
    bool is_numeric;
} AlignedColumn;

struct AlignedTable {
    AlignedColumn *columns;
    size_t column_count;
    GPtrArray *cells; /* of printable text; the first row is the heading */
    GTimeZone *zone;
};

static size_t display_width(const char *text)
{
    size_t width = 0;
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + (size_t)g_unichar_iswide(c);
    }
    return width;
}

static bool holds_times(const char *name)
{
    return g_str_has_suffix(name, "_time") || strcmp(name, "period_start") == 0
           || strcmp(name, "period_end") == 0;
}

/* "6,057.50": a bill is checked to the cent. */
static char *money_text(double sum)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    GString *text = g_string_new(g_ascii_formatd(digits, sizeof digits, "%.2f", sum));
    gssize first_digit = text->str[0] == '-';
    for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > first_digit; at -= 3) {
        g_string_insert_c(text, at, ',');
    }
    return g_string_free(text, FALSE);
}

static char *number_text(const Cell *cell, const char *name, GTimeZone *zone)
{
    if (g_str_has_suffix(name, "_bytes")) {
        return g_strdup(human_bytes(cell->number).text);
    }
    if (g_str_has_suffix(name, "_s")) {
        return g_strdup(human_duration(cell->number).text);
    }
    if (g_str_has_suffix(name, "_pct")) {
        return g_strconcat(human_number(cell->number).text, "%", NULL);
    }
    if (strcmp(name, "cost") == 0) {
        return money_text(cell->number);
    }
    if (cell->kind == CELL_NUMBER) {
        return g_strdup(human_number(cell->number).text);
    }
    return holds_times(name) ? g_strdup(zone_format(zone, cell->integer, "%F %T").text)
                             : g_strdup_printf("%" G_GINT64_FORMAT, cell->integer);
}

AlignedTable *aligned_table_new(GStrv names, GTimeZone *zone)
{
    AlignedTable *table = g_new0(AlignedTable, 1);
    table->column_count = g_strv_length(names);
    table->columns = g_new0(AlignedColumn, table->column_count);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    table->zone = zone;
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].name = names[i];
        aligned_table_add(table, &(Cell){.kind = CELL_TEXT, .text = names[i]});
    }
    return table;
}

void aligned_table_add(AlignedTable *table, const Cell *cell)
{
    AlignedColumn *column = &table->columns[table->cells->len % table->column_count];
    char *text = NULL;
    if (cell->kind == CELL_UNKNOWN) {
        text = g_strdup("-");
    } else if (cell->kind == CELL_TEXT) {
        text = text_printable(text_of(cell->text));
    } else {
        text = number_text(cell, column->name, table->zone);
        column->is_numeric = !holds_times(column->name);
    }
    size_t width = MIN(display_width(text), WIDEST_PADDING);
    column->width = MAX(column->width, width);
    g_ptr_array_add(table->cells, text);
}

void aligned_table_finish(AlignedTable *table, FILE *stream)
{
    for (size_t i = 0; i < table->cells->len; i++) {
        const AlignedColumn *column = &table->columns[i % table->column_count];
        const char *text = g_ptr_array_index(table->cells, i);
        int padding = (int)(column->width - MIN(display_width(text), column->width));
        fprintf(stream, "%*s%s", column->is_numeric ? padding : 0, "", text);
        if ((i + 1) % table->column_count == 0) {
            fputc('\n', stream);
        } else {
            fprintf(stream, "%*s  ", column->is_numeric ? 0 : padding, "");
        }
    }
    g_ptr_array_unref(table->cells);
    g_free(table->columns);
    g_free(table);
}
