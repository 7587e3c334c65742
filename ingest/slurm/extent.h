/* Finds where a record ends. sacct prints the newlines that users put in names, directories and
 * command lines, and what follows one can even be made to look like another record. */
#pragma once

#include "ingest/slurm/cutter.h"

/* In all of these, `text` begins at a line and holds whole lines, and the cutter's values are
 * spoilt. A length is that of whole lines, with their terminators. */

/* The length of the record that begins with a line that is not one by itself; 0 if no following
 * lines complete it. */
size_t extent_of_broken_record(Cutter *cutter, Text text);

/* The length of the lines that continue the last value of the record before them. */
size_t extent_of_continuation(Cutter *cutter, Text text);

/* The length of the titles, prompts and blank lines before a header that comes within a few lines;
 * false if none does. */
bool extent_of_preamble(Text text, size_t *length);

/* True if it holds nothing but white space and delimiters. */
bool line_is_blank(const Layout *layout, Text line);
