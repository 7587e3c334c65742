#include "analyze/summary/workload_table.h"

#include "analyze/summary/census_tables.h"

#define ID_COLUMN 0
#define NO_ROW UINT32_MAX
#define FULL_SCAN (-1)

typedef union {
    double number;
    const char *text;
} WorkloadCell;

typedef struct {
    char *name;
    bool is_text;
    bool is_integer;
    const RowField *field;
    WorkloadCell *cells;

    /* An index, made when it is first asked for: chains of the rows that have one value. */
    GHashTable *first_rows; /* value -> 1 + row */
    uint32_t *next_rows;
    uint32_t first_null_row;
} WorkloadColumn;

struct WorkloadTable {
    char *declaration;
    WorkloadColumn *columns;
    int column_count;
    uint32_t row_count;
    uint32_t capacity;
    bool is_in_order; /* of the ids, from the first reading on */
};

typedef struct {
    sqlite3_vtab_cursor base;
    WorkloadTable *table;
    const uint32_t *next_rows; /* NULL in a full scan */
    uint32_t row;
} WorkloadCursor;

WorkloadTable *workload_table_new(Store *store, size_t likely_rows, GError **error)
{
    g_autoptr(Statement) model = statement_new(store, "summary/workload_columns", error);
    if (model == NULL) {
        return NULL;
    }
    WorkloadTable *table = g_new0(WorkloadTable, 1);
    table->column_count = sqlite3_column_count(model);
    table->columns = g_new0(WorkloadColumn, (size_t)table->column_count);
    table->capacity = (uint32_t)likely_rows + 1;
    GString *declaration = g_string_new("CREATE TABLE x (");
    for (int i = 0; i < table->column_count; i++) {
        const char *type = sqlite3_column_decltype(model, i);
        table->columns[i] = (WorkloadColumn){
            .name = g_strdup(sqlite3_column_name(model, i)),
            .is_text = strcmp(type, "TEXT") == 0,
            .is_integer = strcmp(type, "INTEGER") == 0,
            .cells = g_new(WorkloadCell, table->capacity),
        };
        g_string_append_printf(declaration, "%s%s %s", i > 0 ? ", " : "", table->columns[i].name,
                               type);
    }
    table->declaration = g_string_free(g_string_append_c(declaration, ')'), FALSE);
    return table;
}

void workload_table_free(WorkloadTable *table)
{
    for (WorkloadColumn *column = table->columns; column < table->columns + table->column_count;
         column++) {
        g_free(column->name);
        g_free(column->cells);
        g_free(column->next_rows);
        g_clear_pointer(&column->first_rows, g_hash_table_unref);
    }
    g_free(table->declaration);
    g_free(table->columns);
    g_free(table);
}

static const RowField *field_for(const WorkloadColumn *column, const RowField *field)
{
    while (field->column != NULL && strcmp(field->column, column->name) != 0) {
        field++;
    }
    g_assert(field->column != NULL && column->is_text == (field->type == FIELD_TEXT));
    return field;
}

static WorkloadCell cell_of(const RowField *field, const void *row)
{
    const void *member = (const char *)row + field->offset;
    switch (field->type) {
    case FIELD_NUMBER:
        return (WorkloadCell){.number = *(const double *)member};
    case FIELD_INTEGER:
        return (WorkloadCell){.number = (double)*(const int64_t *)member};
    case FIELD_FLAG:
        return (WorkloadCell){.number = *(const bool *)member};
    default:
        return (WorkloadCell){.text = *(const char *const *)member};
    }
}

void workload_table_add(WorkloadTable *table, const RowField *fields, const void *row)
{
    g_assert(!table->is_in_order);
    bool grows = table->row_count == table->capacity;
    table->capacity += grows ? table->capacity / 2 + 1 : 0;
    for (WorkloadColumn *column = table->columns; column < table->columns + table->column_count;
         column++) {
        if (column->field == NULL) {
            column->field = field_for(column, fields);
        }
        if (grows) {
            column->cells = g_renew(WorkloadCell, column->cells, table->capacity);
        }
        column->cells[table->row_count] = cell_of(column->field, row);
    }
    table->row_count++;
}

static int by_id(gconstpointer left, gconstpointer right, gpointer ids)
{
    double a = ((const WorkloadCell *)ids)[*(const uint32_t *)left].number;
    double b = ((const WorkloadCell *)ids)[*(const uint32_t *)right].number;
    return (a > b) - (a < b);
}

/* Then GROUP BY id needs no sorting, and a scan reads each column from end to end. */
static void order_rows(WorkloadTable *table)
{
    g_autofree uint32_t *order = g_new(uint32_t, table->capacity);
    for (uint32_t row = 0; row < table->row_count; row++) {
        order[row] = row;
    }
    g_qsort_with_data(order, (int)table->row_count, sizeof *order, by_id,
                      table->columns[ID_COLUMN].cells);
    WorkloadCell *spare = g_new(WorkloadCell, table->capacity);
    for (int i = 0; i < table->column_count; i++) {
        WorkloadCell *cells = table->columns[i].cells;
        for (uint32_t row = 0; row < table->row_count; row++) {
            spare[row] = cells[order[row]];
        }
        table->columns[i].cells = spare;
        spare = cells;
    }
    g_free(spare);
    table->is_in_order = true;
}

static gpointer id_key(int64_t id)
{
    return GSIZE_TO_POINTER((uint64_t)id);
}

static uint32_t first_row_with(const WorkloadColumn *column, gconstpointer key)
{
    return key == NULL ? column->first_null_row
                       : GPOINTER_TO_UINT(g_hash_table_lookup(column->first_rows, key)) - 1;
}

/* Each chain is in the order of the ids. */
static void index_column(const WorkloadTable *table, WorkloadColumn *column)
{
    column->first_rows =
        column->is_text ? g_hash_table_new(g_str_hash, g_str_equal) : g_hash_table_new(NULL, NULL);
    column->next_rows = g_new(uint32_t, table->row_count);
    column->first_null_row = NO_ROW;
    for (uint32_t row = table->row_count; row-- > 0;) {
        WorkloadCell cell = column->cells[row];
        gpointer key = column->is_text ? (gpointer)cell.text : id_key((int64_t)cell.number);
        column->next_rows[row] = first_row_with(column, key);
        if (key == NULL) {
            column->first_null_row = row;
        } else {
            g_hash_table_insert(column->first_rows, key, GUINT_TO_POINTER(row + 1));
        }
    }
}

static WorkloadTable *table_of(const sqlite3_vtab *table)
{
    return census_held(((const CensusTable *)table)->holder)->table;
}

static int table_connect(sqlite3 *connection, void *holder, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **result,
                         char **message G_GNUC_UNUSED)
{
    return census_table_connect(connection, holder, census_held(holder)->table->declaration,
                                result);
}

/* About how many rows have one value of the column; 0 if it has no index. */
static int rows_per_value(const WorkloadColumn *column)
{
    static const struct {
        const char *name;
        int rows;
    } indexes[] = {{"id", 1}, {"workload", 2}, {"user", 20}, {"name", 40}, {"group_name", 200}};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++) {
        if (strcmp(indexes[i].name, column->name) == 0) {
            return indexes[i].rows;
        }
    }
    return 0;
}

static int table_plan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    int best = -1;
    plan->idxNum = FULL_SCAN;
    plan->estimatedRows = 100000;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *term = &plan->aConstraint[i];
        bool is_equality =
            term->op == SQLITE_INDEX_CONSTRAINT_EQ || term->op == SQLITE_INDEX_CONSTRAINT_IS;
        if (!term->usable || !is_equality || term->iColumn < 0
            || g_ascii_strcasecmp(sqlite3_vtab_collation(plan, i), "BINARY") != 0) {
            continue;
        }
        int rows = rows_per_value(&table_of(table)->columns[term->iColumn]);
        if (rows > 0 && rows < plan->estimatedRows) {
            best = i;
            plan->idxNum = term->iColumn;
            plan->estimatedRows = rows;
        }
    }
    if (best >= 0) {
        plan->aConstraintUsage[best].argvIndex = 1;
    }
    plan->estimatedCost = (double)plan->estimatedRows;
    plan->orderByConsumed =
        plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == ID_COLUMN && !plan->aOrderBy[0].desc;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    WorkloadCursor *cursor = g_new0(WorkloadCursor, 1);
    cursor->table = table_of(table);
    if (!cursor->table->is_in_order) {
        order_rows(cursor->table);
    }
    *result = &cursor->base;
    return SQLITE_OK;
}

static int cursor_search(sqlite3_vtab_cursor *base, int search, const char *text G_GNUC_UNUSED,
                         int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    WorkloadCursor *cursor = (WorkloadCursor *)base;
    if (search == FULL_SCAN) {
        cursor->next_rows = NULL;
        cursor->row = 0;
        return SQLITE_OK;
    }
    WorkloadColumn *column = &cursor->table->columns[search];
    if (column->first_rows == NULL) {
        index_column(cursor->table, column);
    }
    cursor->next_rows = column->next_rows;
    cursor->row =
        first_row_with(column, column->is_text ? (gconstpointer)sqlite3_value_text(arguments[0])
                                               : id_key(sqlite3_value_int64(arguments[0])));
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    WorkloadCursor *cursor = (WorkloadCursor *)base;
    cursor->row = cursor->next_rows != NULL ? cursor->next_rows[cursor->row] : cursor->row + 1;
    return SQLITE_OK;
}

static int cursor_is_done(sqlite3_vtab_cursor *base)
{
    const WorkloadCursor *cursor = (const WorkloadCursor *)base;
    return cursor->row >= cursor->table->row_count;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
    const WorkloadCursor *cursor = (const WorkloadCursor *)base;
    const WorkloadColumn *column = &cursor->table->columns[index];
    WorkloadCell cell = column->cells[cursor->row];
    if (column->is_text) {
        sqlite3_result_text(context, cell.text, -1, SQLITE_STATIC);
    } else if (column->is_integer) {
        census_table_give_integer(context, cell.number);
    } else {
        sqlite3_result_double(context, cell.number);
    }
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = ((const WorkloadCursor *)base)->row;
    return SQLITE_OK;
}

const sqlite3_module workload_table_module = {
    .xConnect = table_connect,
    .xDisconnect = census_table_disconnect,
    .xBestIndex = table_plan,
    .xOpen = cursor_open,
    .xClose = census_table_close_cursor,
    .xFilter = cursor_search,
    .xNext = cursor_next,
    .xEof = cursor_is_done,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};
