/* Finds where a record ends. sacct prints the newlines that users put in names, directories and
 * command lines, and what follows one can even be made to look like another record. */
#pragma once

#include "ingest/slurm/cutter.h"
#include "ingest/slurm/values.h"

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

/* Likewise within a table: false if one of its rows stands before the header. */
bool extent_of_next_preamble(Cutter *cutter, Text text, size_t *length);

/* The id that stands in its place in a delimited line, whatever the rest is. */
bool id_of_line(Cutter *cutter, Text line, SlurmId *id);

/* True for a shell's prompt, and for a line of nothing but white space and delimiters. */
bool line_is_filler(const SacctLayout *layout, Text line);
