/* Handing a letter to the site's sendmail program, with no shell in between. */
#pragma once

#include "report/mail/letter.h"

/* The arguments that every letter shares, from a command such as "msmtp -a site" and the sender's
 * bare address. Fails if there is no such program. Free with g_strfreev. */
GStrv sendmail_arguments(const char *command, const char *sender, GError **error);

/* The error holds the last line that the program printed. */
bool sendmail_deliver(GStrv arguments, int64_t deadline_s, const Letter *letter, GError **error);
