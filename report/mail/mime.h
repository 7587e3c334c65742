/* Letters as MIME messages. This is the one place where headers are written. A message carries its
 * letter's kind, name, period and rules in X-Jobaudit headers, so that a preview can be sent later.
 */
#pragma once

#include "report/mail/letter.h"

typedef struct {
    Label id; /* the HTML refers to it as cid:ID */
    GBytes *png;
} MimeImage;

typedef struct {
    const char *from; /* "NAME <ADDRESS>" or an address */
    const char *subject;
    const char *text;
    const char *html;
    const MimeImage *images;
    size_t image_count;
} MimeContent;

/* Sets the letter's message. */
void mime_write(Letter *letter, const MimeContent *content);

/* The letter in a message that `mime_write` made, with whatever recipients it has now. */
Letter *mime_read(GBytes *bytes, GError **error);

/* Makes the letter a trial that goes to `address` alone. */
void mime_redirect(Letter *letter, const char *address);

/* The bare address in a sender such as "NAME <ADDRESS>". Free with g_free. */
char *mime_sender_address(const char *from, GError **error);
