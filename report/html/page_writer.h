/* Turns pages' values into files. It draws, renders and writes one batch on a thread of its own,
 * while the caller reads the next from the database. */
#pragma once

#include "core/config.h"
#include "report/html/archive.h"
#include "report/plot/plots.h"

typedef struct PageWriter PageWriter;

/* The arguments are borrowed. The caller leaves `folder` and `warnings` alone until
 * `page_writer_wait`. `heading` has the values that every page shares. */
PageWriter *page_writer_new(const Config *config, WebFolder *folder, const Archive *archive,
                            json_t *heading, GPtrArray *warnings, GError **error);

/* Waits for a batch that is still being written. */
void page_writer_free(PageWriter *writer);

/* Waits for the batch before, and begins this one. Takes over `pages`, a list of {home, template,
 * values}, and the `plots` that they queued, even if it fails. */
bool page_writer_start(PageWriter *writer, json_t *pages, Plots *plots, GError **error);

bool page_writer_wait(PageWriter *writer, GError **error);

/* Gives an index.html to a home that has other periods, and got none from this one. Call it after
 * `page_writer_wait`. */
bool page_writer_add_index(PageWriter *writer, const char *home, GError **error);
