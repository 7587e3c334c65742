#include "ingest/sge/submit_line.h"

#include "ingest/command_line.h"
#include "ingest/paths.h"

typedef struct {
    Text output;
    Text errors;
    bool joined;
} QsubStreams;

static bool is_one_of(Text word, const char *choices)
{
    for (Text rest = text_of(choices); rest.length > 0;) {
        if (text_equal(text_cut(&rest, ' '), word)) {
            return true;
        }
    }
    return false;
}

static void note_typed_resources(Text list, Job *job)
{
    while (list.length > 0) {
        Text request = text_cut(&list, ',');
        Text name = text_cut(&request, '=');
        if (text_is(name, "h_rt") && is_known(job->wall_req_s)) {
            job->flags |= JOB_TIME_CHOSEN;
        } else if (name.length > 0 && text_equal(name, job->mem_resource)) {
            job->flags |= JOB_MEM_CHOSEN;
        }
    }
}

/* Stops at the script, whose own arguments may look like qsub's. */
static QsubStreams read_options(Text rest, Job *job)
{
    QsubStreams streams = {0};
    for (Text option = text_word(&rest); text_starts(option, "-"); option = text_word(&rest)) {
        if (is_one_of(option, "-cwd -V -terse -hard -soft -clear -notify -h -verbose -noshell")) {
            continue;
        }
        Text value = text_word(&rest);
        if (text_is(option, "-l")) {
            note_typed_resources(value, job);
        } else if (text_is(option, "-o")) {
            streams.output = value;
        } else if (text_is(option, "-e")) {
            streams.errors = value;
        } else if (text_is(option, "-j")) {
            streams.joined = text_starts(value, "y");
        } else if (text_is(option, "-wd") && job->workdir.length == 0 && text_starts(value, "/")) {
            job->workdir = value;
        } else if (text_is(option, "-pe") || text_is(option, "-binding")) {
            Text after = rest;
            bool has_second = text_is(option, "-pe") || is_one_of(value, "env pe set");
            text_word(&after);
            rest = has_second ? after : rest;
        }
    }
    return streams;
}

static void note_stream(Text path, Job *job)
{
    if (path.length == 0 || text_is(path, "/dev/null")) {
        return;
    }
    if (text_starts(path, "/") && !path_is_under(path, job->workdir)) {
        job->output_dir = job->output_dir.length > 0 ? job->output_dir : path_directory(path);
    } else if (!text_starts(path, "$") && !text_starts(path, "~") && !text_contains(path, ":")) {
        job->flags |= JOB_OUTPUT_IN_WORKDIR;
    }
}

void sge_submit_line_apply(Text line, Job *job)
{
    if (command_line_is_mining(line)) {
        job->flags |= JOB_MINER_ARGUMENTS;
    }
    Text command = text_word(&line);
    if (text_ends(command, "qlogin") || text_ends(command, "qsh") || text_ends(command, "qrsh")) {
        job->flags |= JOB_INTERACTIVE;
    }
    QsubStreams streams = read_options(line, job);
    streams.errors = streams.joined ? streams.output : streams.errors;
    note_stream(streams.output, job);
    note_stream(streams.errors, job);
    if (text_is(streams.output, "/dev/null") && text_is(streams.errors, "/dev/null")) {
        job->flags |= JOB_OUTPUT_DISCARDED;
    }
}
