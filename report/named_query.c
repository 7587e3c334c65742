#include "report/named_query.h"

#include "core/resource.h"

#define FOLDER "sql/queries/"
#define SUFFIX ".sql"

const char *named_query_find(const char *name)
{
    g_autofree char *path = g_strconcat(FOLDER, name, SUFFIX, NULL);
    return resource_text(path);
}

char *named_query_header(const char *query, const char *key)
{
    g_autofree char *mark = g_strdup_printf("-- %s:", key);
    for (Text rest = text_of(query); text_starts(rest, "--");) {
        Text line = text_cut(&rest, '\n');
        if (text_starts(line, mark)) {
            return text_copy(text_trim(text_after(line, strlen(mark))));
        }
    }
    return NULL;
}

void named_query_list(const TableOutput *output)
{
    Table *table = table_new(output, (const char *const[]){"name", "summary", NULL});
    for (const Resource *file = NULL; (file = resource_next(FOLDER, file)) != NULL;) {
        const char *file_name = file->path + strlen(FOLDER);
        g_autofree char *name = g_strndup(file_name, strlen(file_name) - strlen(SUFFIX));
        g_autofree char *summary = named_query_header(file->text, "summary");
        table_add_text(table, name);
        table_add_text(table, summary);
    }
    table_finish(table);
}
