/* Letters as .eml files in a folder, for the admin to read, edit or delete. */
#pragma once

#include "report/mail/letter.h"

/* Writes a file such as user-user01.eml for each letter, and removes the previews of earlier calls,
 * so that none is sent by mistake. Other files stay. */
bool previews_write(const char *folder, const GPtrArray *letters, GError **error);

/* The letters in every .eml file of the folder, which must all be about one period. */
GPtrArray *previews_read(const char *folder, GError **error);
