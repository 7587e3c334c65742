#include "cli/command.h"

extern const Command run_command;
extern const Command ingest_command;
extern const Command scan_command;
extern const Command analyze_command;
extern const Command report_command;
extern const Command mail_command;
extern const Command ack_command;
extern const Command query_command;
extern const Command job_command;
extern const Command advise_command;
extern const Command replay_command;
extern const Command status_command;
extern const Command prune_command;

/* In the order of the help. */
const Command *const command_table[] = {
    &run_command,    &ingest_command,
    &scan_command,   &analyze_command,
    &report_command, &mail_command,
    &ack_command,    &query_command,
    &job_command,    &advise_command,
    &replay_command, &status_command,
    &prune_command,  NULL,
};
