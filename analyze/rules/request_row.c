#include "analyze/rules/request_row.h"

static Scheduler scheduler_named(const char *name)
{
    Scheduler scheduler = SCHEDULER_SWF;
    while (scheduler >= SCHEDULER_SLURM && g_strcmp0(scheduler_name(scheduler), name) != 0) {
        scheduler--;
    }
    return scheduler;
}

FixRequest request_row_read(Statement *row)
{
    return (FixRequest){
        .scheduler = scheduler_named(statement_string(row, REQUEST_SCHEDULER)),
        .flags = (uint32_t)known_or(statement_integer(row, REQUEST_FLAGS), 0),
        .sizes = {statement_integer(row, REQUEST_CORES), statement_integer(row, REQUEST_MEM_BYTES),
                  statement_integer(row, REQUEST_WALL_S)},
        .nodes = statement_integer(row, REQUEST_NODES),
        .tasks = statement_integer(row, REQUEST_TASKS),
        .gpus = statement_integer(row, REQUEST_GPUS),
        .processes = statement_string(row, REQUEST_STEM),
        .pe = statement_string(row, REQUEST_PE),
        .resources = statement_string(row, REQUEST_RESOURCES),
        .mem_resource = statement_string(row, REQUEST_MEM_RESOURCE),
    };
}
