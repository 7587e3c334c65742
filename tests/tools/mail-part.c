/* Usage: mail-part FILE WHAT. Prints, decoded, a message's "headers", its "outline" of parts, or
 * its first part of a type such as "text/html". Fails if there is no such part. */
#include <gmime/gmime.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *what;
    bool is_found;
} Search;

static void visit(GMimeObject *parent G_GNUC_UNUSED, GMimeObject *part, gpointer data)
{
    Search *search = data;
    g_autofree char *type = g_mime_content_type_get_mime_type(g_mime_object_get_content_type(part));
    if (strcmp(search->what, "outline") == 0) {
        const char *id = g_mime_object_get_content_id(part);
        printf("%s%s%s\n", type, id != NULL ? " " : "", id != NULL ? id : "");
        search->is_found = true;
    } else if (!search->is_found && strcmp(search->what, type) == 0 && GMIME_IS_PART(part)) {
        GMimeStream *out = g_mime_stream_pipe_new(fileno(stdout));
        g_mime_stream_pipe_set_owner(GMIME_STREAM_PIPE(out), FALSE);
        g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(GMIME_PART(part)), out);
        g_object_unref(out);
        search->is_found = true;
    }
}

static void print_headers(GMimeMessage *message)
{
    GMimeHeaderList *headers = g_mime_object_get_header_list(GMIME_OBJECT(message));
    for (int i = 0; i < g_mime_header_list_get_count(headers); i++) {
        GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
        printf("%s: %s\n", g_mime_header_get_name(header), g_mime_header_get_value(header));
    }
}

int main(int argc, char **argv)
{
    g_mime_init();
    GMimeStream *file = argc == 3 ? g_mime_stream_file_open(argv[1], "r", NULL) : NULL;
    if (file == NULL) {
        perror("mail-part");
        return 2;
    }
    GMimeParser *parser = g_mime_parser_new_with_stream(file);
    GMimeMessage *message = g_mime_parser_construct_message(parser, NULL);
    Search search = {argv[2], false};
    if (message != NULL && strcmp(search.what, "headers") == 0) {
        print_headers(message);
        search.is_found = true;
    } else if (message != NULL) {
        g_mime_message_foreach(message, visit, &search);
    }
    g_clear_object(&message);
    g_object_unref(parser);
    g_object_unref(file);
    return search.is_found ? 0 : 1;
}
