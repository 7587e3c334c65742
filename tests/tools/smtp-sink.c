/* Usage: smtp-sink DIR. An SMTP server on loopback, which prints its port and ends with its parent.
 * Message N is kept in DIR/N.eml, and its MAIL and RCPT commands are added to DIR/envelopes. It
 * refuses a recipient while there is a file DIR/refuse-ADDRESS. */
#include "core/text.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

static int listen_on_loopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (server < 0 || bind(server, (struct sockaddr *)&address, size) != 0 || listen(server, 8) != 0
        || getsockname(server, (struct sockaddr *)&address, &size) != 0) {
        return -1;
    }
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    return server;
}

/* SMTP allows a line 1,000 bytes, so a longer one ends the connection. */
typedef char Line[1001];

static bool read_line(FILE *client, Line line)
{
    if (fgets(line, sizeof(Line), client) == NULL || !g_str_has_suffix(line, "\r\n")) {
        return false;
    }
    line[strlen(line) - 2] = '\0';
    return true;
}

static bool keep_message(FILE *client, const char *envelope, int number)
{
    g_autoptr(GString) message = g_string_new(NULL);
    Line line;
    while (read_line(client, line)) {
        if (strcmp(line, ".") != 0) {
            g_string_append_printf(message, "%s\n", line + (line[0] == '.'));
            continue;
        }
        g_autofree char *path = g_strdup_printf("%d.eml", number);
        FILE *log = fopen("envelopes", "a");
        if (log == NULL) {
            return false;
        }
        fprintf(log, "%s\n", envelope);
        return fclose(log) == 0 && g_file_set_contents(path, message->str, -1, NULL);
    }
    return false;
}

static bool is_refused(const char *command)
{
    Text rest = text_of(command);
    text_cut(&rest, '<');
    Text address = text_cut(&rest, '>');
    g_autofree char *path = g_strdup_printf("refuse-%.*s", TEXT_ARGS(address));
    return access(path, F_OK) == 0;
}

static void serve(FILE *client, int *messages)
{
    g_autoptr(GString) envelope = g_string_new(NULL);
    Line line;
    dprintf(fileno(client), "220 sink\r\n");
    while (read_line(client, line)) {
        const char *reply = "250 ok";
        if (g_str_has_prefix(line, "MAIL ")) {
            g_string_assign(envelope, line);
        } else if (g_str_has_prefix(line, "RCPT ")) {
            g_string_append_printf(envelope, " %s", line);
            reply = is_refused(line) ? "550 no such mailbox" : reply;
        } else if (strcmp(line, "DATA") == 0) {
            dprintf(fileno(client), "354 go on\r\n");
            reply = keep_message(client, envelope->str, ++*messages) ? reply : "554 not kept";
        } else if (strcmp(line, "QUIT") == 0) {
            reply = "221 bye";
        }
        dprintf(fileno(client), "%s\r\n", reply);
    }
}

int main(int argc, char **argv)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGPIPE, SIG_IGN);
    int server = argc == 2 && chdir(argv[1]) == 0 ? listen_on_loopback() : -1;
    int messages = 0;
    for (FILE *client = NULL; (client = fdopen(accept(server, NULL, NULL), "r")) != NULL;) {
        serve(client, &messages);
        fclose(client);
    }
    perror("smtp-sink");
    return 1;
}
