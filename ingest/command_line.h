/* What is taken from a job's command line. The line itself can hold secrets and is never kept. */
#pragma once

#include "core/text.h"

/* True if it holds an argument that only coin miners take. */
bool command_line_is_mining(Text command_line);
