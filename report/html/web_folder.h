/* The folder that a report is written to, which may hold other people's files too.
 *
 * Its subfolder .jobaudit lists the files that are ours; no other is replaced or deleted. Nothing
 * that a reader can see changes before `web_folder_commit`. Paths are relative to the folder. */
#pragma once

#include "core/error.h"
#include "core/text.h"

typedef struct WebFolder WebFolder;

/* Whether a report has been written there. */
bool web_folder_exists(const char *path);

/* Makes the folder if need be, and waits for any other writer. */
WebFolder *web_folder_open(const char *path, GError **error);

/* Forgets whatever was not committed. */
void web_folder_close(WebFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebFolder, web_folder_close)

/* Our files as the last commit left them. Borrowed. */
const GPtrArray *web_folder_files(const WebFolder *folder);

/* One of our files as the last commit left it, or NULL. Free with g_free. */
char *web_folder_read(const WebFolder *folder, const char *path, GError **error);

/* Fails if a file that is not ours is in the way. */
bool web_folder_write(WebFolder *folder, const char *path, Text content, GError **error);

/* Has one of our files deleted, unless it is written again. */
void web_folder_retire(WebFolder *folder, const char *path);

/* Puts the files in place in the order of their writing, then deletes the retired ones. */
bool web_folder_commit(WebFolder *folder, GError **error);
