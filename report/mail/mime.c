#include "report/mail/mime.h"

#include "core/text.h"
#include "report/mail/addresses.h"

#include <gmime/gmime.h>

#define LETTER_HEADER "X-Jobaudit-Letter"
#define RULES_HEADER "X-Jobaudit-Rules"
#define TRIAL_HEADER "X-Jobaudit-Trial"

/* GMime 3.0 has no cleanup functions of its own. */
typedef GMimeMessage MimeMessage;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MimeMessage, g_object_unref)
typedef GMimeStream MimeStream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MimeStream, g_object_unref)

static const GMimeAddressType recipient_types[] = {GMIME_ADDRESS_TYPE_TO, GMIME_ADDRESS_TYPE_CC,
                                                   GMIME_ADDRESS_TYPE_BCC};

static MimeStream *stream_of(GBytes *bytes)
{
    return g_mime_stream_mem_new_with_buffer(g_bytes_get_data(bytes, NULL),
                                             g_bytes_get_size(bytes));
}

static void add_part(GMimeMultipart *parent, gpointer part)
{
    g_mime_multipart_add(parent, part);
    g_object_unref(part);
}

static void set_content(GMimePart *part, MimeStream *stream)
{
    GMimeDataWrapper *content =
        g_mime_data_wrapper_new_with_stream(stream, GMIME_CONTENT_ENCODING_DEFAULT);
    g_mime_part_set_content(part, content);
    g_object_unref(content);
}

static GMimeTextPart *text_part(const char *subtype, const char *text)
{
    GMimeTextPart *part = g_mime_text_part_new_with_subtype(subtype);
    g_autoptr(MimeStream) stream = g_mime_stream_mem_new_with_buffer(text, strlen(text));
    set_content(GMIME_PART(part), stream);
    g_mime_text_part_set_charset(part, "utf-8");
    g_mime_object_encode(GMIME_OBJECT(part), GMIME_ENCODING_CONSTRAINT_7BIT);
    return part;
}

static GMimePart *image_part(const MimeImage *image)
{
    GMimePart *part = g_mime_part_new_with_type("image", "png");
    g_autoptr(MimeStream) stream = stream_of(image->png);
    set_content(part, stream);
    g_mime_part_set_content_encoding(part, GMIME_CONTENT_ENCODING_BASE64);
    g_mime_part_set_content_id(part, image->id.text);
    g_mime_object_set_disposition(GMIME_OBJECT(part), GMIME_DISPOSITION_INLINE);
    return part;
}

static void set_body(MimeMessage *message, const MimeContent *content)
{
    GMimeMultipart *body = g_mime_multipart_new_with_subtype("alternative");
    add_part(body, text_part("plain", content->text));
    GMimeMultipart *page = body;
    if (content->image_count > 0) {
        page = g_mime_multipart_new_with_subtype("related");
        g_mime_object_set_content_type_parameter(GMIME_OBJECT(page), "type", "text/html");
        add_part(body, page);
    }
    add_part(page, text_part("html", content->html));
    for (size_t i = 0; i < content->image_count; i++) {
        add_part(page, image_part(&content->images[i]));
    }
    g_mime_message_set_mime_part(message, GMIME_OBJECT(body));
    g_object_unref(body);
}

static void set_header(MimeMessage *message, const char *name, const char *value)
{
    g_mime_object_set_header(GMIME_OBJECT(message), name, value, "utf-8");
}

static void set_recipients(MimeMessage *message, const Letter *letter)
{
    g_auto(GStrv) addresses = g_strsplit(letter->to, ",", -1);
    for (char **address = addresses; *address != NULL; address++) {
        g_mime_message_add_mailbox(message, GMIME_ADDRESS_TYPE_TO, NULL, *address);
    }
    if (letter->is_trial) {
        set_header(message, TRIAL_HEADER, "yes");
    }
}

static void set_ledger_headers(MimeMessage *message, const Letter *letter)
{
    g_autofree char *name = g_uri_escape_string(letter->name, NULL, FALSE);
    g_autofree char *identity = g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s",
                                                letter_kind_name(letter->kind),
                                                letter->period.start, letter->period.end, name);
    set_header(message, LETTER_HEADER, g_strchomp(identity));
    g_autoptr(GString) rules = g_string_new(NULL);
    for (unsigned i = 0; i < letter->rules->len; i++) {
        g_string_append_c(rules, ' ');
        g_string_append_uri_escaped(rules, letter->rules->pdata[i], NULL, FALSE);
    }
    if (rules->len > 0) {
        set_header(message, RULES_HEADER, rules->str + 1);
    }
}

static void store_message(Letter *letter, MimeMessage *message)
{
    char *text = g_mime_object_to_string(GMIME_OBJECT(message), NULL);
    g_bytes_unref(letter->message);
    letter->message = g_bytes_new_take(text, strlen(text));
}

void mime_write(Letter *letter, const MimeContent *content)
{
    g_autofree char *sender = mime_sender_address(content->from, NULL);
    g_autoptr(MimeMessage) message = g_mime_message_new(TRUE);
    set_header(message, "From", content->from);
    set_recipients(message, letter);
    g_mime_message_set_subject(message, content->subject, "utf-8");
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_mime_message_set_date(message, now);
    const char *at = strchr(sender, '@');
    g_autofree char *id = g_mime_utils_generate_message_id(at != NULL ? at + 1 : "localhost");
    g_mime_message_set_message_id(message, id);
    set_header(message, "Auto-Submitted", "auto-generated");
    set_ledger_headers(message, letter);
    set_body(message, content);
    store_message(letter, message);
}

static MimeMessage *parse(GBytes *bytes)
{
    g_mime_init();
    g_autoptr(MimeStream) stream = stream_of(bytes);
    GMimeParser *parser = g_mime_parser_new_with_stream(stream);
    MimeMessage *message = g_mime_parser_construct_message(parser, NULL);
    g_object_unref(parser);
    return message;
}

static Text header_of(MimeMessage *message, const char *name)
{
    return text_of(g_mime_object_get_header(GMIME_OBJECT(message), name));
}

static char *unescape(Text word)
{
    return g_uri_unescape_segment(word.data, word.data + word.length, NULL);
}

static Letter *letter_of(MimeMessage *message)
{
    Text identity = header_of(message, LETTER_HEADER);
    Text kind_name = text_word(&identity);
    Period period;
    bool has_period = text_to_integer(text_word(&identity), &period.start)
                      && text_to_integer(text_word(&identity), &period.end) && period.start >= 0
                      && period.start < period.end;
    g_autofree char *name = unescape(text_word(&identity));
    for (LetterKind kind = 0; has_period && name != NULL && kind < LETTER_KINDS; kind++) {
        if (text_is(kind_name, letter_kind_name(kind))) {
            return letter_new(kind, name, period);
        }
    }
    return NULL;
}

/* NULL unless it is one safe address. */
static const char *safe_address_at(InternetAddressList *list, int index)
{
    InternetAddress *entry = internet_address_list_get_address(list, index);
    const char *address = INTERNET_ADDRESS_IS_MAILBOX(entry)
                              ? internet_address_mailbox_get_addr(INTERNET_ADDRESS_MAILBOX(entry))
                              : "";
    return address_is_safe(address) ? address : NULL;
}

/* NULL if there is none, or if any is not safe. */
static char *recipients_of(MimeMessage *message)
{
    g_autoptr(GString) to = g_string_new(NULL);
    for (size_t type = 0; type < G_N_ELEMENTS(recipient_types); type++) {
        InternetAddressList *list = g_mime_message_get_addresses(message, recipient_types[type]);
        for (int i = 0; i < internet_address_list_length(list); i++) {
            const char *address = safe_address_at(list, i);
            if (address == NULL) {
                return NULL;
            }
            g_string_append_printf(to, ",%s", address);
        }
    }
    return to->len > 0 ? g_strdup(to->str + 1) : NULL;
}

Letter *mime_read(GBytes *bytes, GError **error)
{
    g_autoptr(MimeMessage) message = parse(bytes);
    Letter *letter = message != NULL ? letter_of(message) : NULL;
    if (letter == NULL) {
        failure(error, "this is not a preview that jobaudit wrote: it lacks " LETTER_HEADER);
        return NULL;
    }
    Text rules = header_of(message, RULES_HEADER);
    for (Text word = text_word(&rules); word.length > 0; word = text_word(&rules)) {
        g_ptr_array_add(letter->rules, unescape(word));
    }
    letter->is_trial = header_of(message, TRIAL_HEADER).length > 0;
    letter->to = recipients_of(message);
    letter->message = g_bytes_ref(bytes);
    return letter;
}

void mime_redirect(Letter *letter, const char *address)
{
    g_free(letter->to);
    letter->to = g_strdup(address);
    letter->is_trial = true;
    if (letter->message != NULL) {
        g_autoptr(MimeMessage) message = parse(letter->message);
        for (size_t type = 0; type < G_N_ELEMENTS(recipient_types); type++) {
            internet_address_list_clear(
                g_mime_message_get_addresses(message, recipient_types[type]));
        }
        set_recipients(message, letter);
        store_message(letter, message);
    }
}

char *mime_sender_address(const char *from, GError **error)
{
    g_mime_init();
    InternetAddressList *list = internet_address_list_parse(NULL, from);
    char *address = list != NULL && internet_address_list_length(list) == 1
                        ? g_strdup(safe_address_at(list, 0))
                        : NULL;
    g_clear_object(&list);
    if (address == NULL) {
        failure(error, "\"%s\" is not one sender, such as: Support <support@example.org>", from);
    }
    return address;
}
