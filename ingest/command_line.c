#include "ingest/command_line.h"

bool command_line_is_mining(Text command_line)
{
    return text_contains(command_line, "stratum+tcp://")
           || text_contains(command_line, "stratum+ssl://")
           || text_contains(command_line, "--donate-level");
}
