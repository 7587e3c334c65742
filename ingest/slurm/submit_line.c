#include "ingest/slurm/submit_line.h"

#include "ingest/command_line.h"

#define UUID_LENGTH 36

typedef enum {
    PROGRAM_OTHER,
    PROGRAM_SBATCH,
    PROGRAM_SRUN,
    PROGRAM_SALLOC,
} Program;

typedef struct {
    Program program;
    Submission given; /* `line` is what follows the options */
    uint32_t flags;
    bool wraps;
    bool asks_for_gpus;
} Options;

static Program take_program(Text *line)
{
    Text word = text_word(line);
    const char *slash = word.length > 0 ? memrchr(word.data, '/', word.length) : NULL;
    word = text_after(word, slash != NULL ? (size_t)(slash - word.data) + 1 : 0);
    return text_is(word, "sbatch")   ? PROGRAM_SBATCH
           : text_is(word, "srun")   ? PROGRAM_SRUN
           : text_is(word, "salloc") ? PROGRAM_SALLOC
                                     : PROGRAM_OTHER;
}

bool submit_line_is_plausible(Text line)
{
    return take_program(&line) != PROGRAM_OTHER;
}

static bool takes_no_value(Text option)
{
    static const char *const names[] = {
        "--parsable",   "--exclusive", "--requeue",    "--no-requeue",   "--pty",
        "--hold",       "--wait",      "--quiet",      "--verbose",      "--oversubscribe",
        "--overcommit", "--x11",       "--no-kill",    "--get-user-env", "--contiguous",
        "--unbuffered", "--label",     "--spread-job", "--preserve-env", "--use-min-nodes",
        "--no-shell",   "--nice",      "--exact",      "--overlap",      "--ignore-pbs",
    };
    if (option.length == 2) {
        return option.data[1] != '\0' && strchr("EHIKOQWXZklsuv", option.data[1]) != NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (text_is(option, names[i])) {
            return true;
        }
    }
    return false;
}

static void note_option(Options *options, Text option, Text value)
{
    if (text_is(option, "--mem") || text_starts(option, "--mem-per-")) {
        options->flags |= text_is(value, "0") ? JOB_MEM_DEFAULT : JOB_MEM_CHOSEN;
        options->flags |= text_is(option, "--mem-per-cpu") ? JOB_MEM_PER_CORE : 0;
    } else if (text_is(option, "-t") || text_is(option, "--time")) {
        options->flags |= JOB_TIME_CHOSEN;
    } else if (text_is(option, "--exclusive")) {
        /* With =user or =mcs the job gets only the CPUs that it asked for. */
        options->flags |= value.length == 0 ? JOB_EXCLUSIVE : 0;
    } else if (text_is(option, "--pty")) {
        options->flags |= JOB_INTERACTIVE;
    } else if (text_is(option, "-o") || text_is(option, "--output")) {
        options->given.stdout_path = value;
    } else if (text_is(option, "-e") || text_is(option, "--error")) {
        options->given.stderr_path = value;
    } else if (text_is(option, "--comment")) {
        options->given.comment = value;
    } else if (text_is(option, "-G") || text_starts(option, "--gpus")
               || (text_is(option, "--gres") && text_contains(value, "gpu"))) {
        options->asks_for_gpus = true;
    }
}

/* Stops at the script or the wrapped command, whose own options mean other things. */
static Options read_options(Text line, Text job_name)
{
    Options options = {.program = take_program(&line)};
    while (options.program != PROGRAM_OTHER && !options.wraps) {
        options.given.line = line;
        Text value = text_word(&line);
        if (!text_starts(value, "-") || text_is(value, "--")) {
            break;
        }
        Text option = text_head(value, 2);
        const char *word_end = value.data + value.length;
        if (text_is(option, "--")) {
            option = text_cut(&value, '=');
        } else {
            value = text_after(value, 2);
        }
        options.wraps = text_is(option, "--wrap");
        if (option.data + option.length == word_end && !takes_no_value(option)
            && !text_starts(line, " -")) {
            value = text_word(&line);
        }
        /* The quotes around a name with spaces are gone, but the name is known. */
        if ((text_is(option, "-J") || text_is(option, "--job-name")) && value.length > 0
            && job_name.length > value.length) {
            Text from_name = {value.data, value.length + line.length};
            if (text_equal(text_head(from_name, job_name.length), job_name)) {
                line = text_after(from_name, job_name.length);
            }
        }
        note_option(&options, option, value);
    }
    return options;
}

/* Only with no script can the want of an option be seen. After --wrap more may follow. */
static uint32_t default_flags(const Options *options)
{
    if (options->program == PROGRAM_OTHER
        || (options->program == PROGRAM_SBATCH && !options->wraps)) {
        return 0;
    }
    Text rest = options->given.line;
    bool memory = (options->flags & JOB_MEM_CHOSEN) != 0 || text_contains(rest, " --mem");
    bool time = (options->flags & JOB_TIME_CHOSEN) != 0 || text_contains(rest, " --time")
                || text_contains(rest, " -t");
    return (memory ? 0 : JOB_MEM_DEFAULT) | (time ? 0 : JOB_TIME_DEFAULT);
}

static bool is_under(Text path, Text directory)
{
    directory.length -= text_ends(directory, "/");
    return directory.length > 0 && text_equal(text_head(path, directory.length), directory)
           && text_starts(text_after(path, directory.length), "/");
}

/* The part that is the same for every job: it ends before any pattern such as %j. */
static Text directory_of(Text path)
{
    Text fixed = text_cut(&path, '%');
    const char *slash = memrchr(fixed.data, '/', fixed.length);
    return text_head(fixed, MAX((size_t)(slash - fixed.data), 1));
}

static void describe_output(Text stdout_path, Text stderr_path, Job *job)
{
    Text paths[] = {stdout_path, stderr_path.length > 0 ? stderr_path : stdout_path};
    size_t discarded = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (text_is(paths[i], "/dev/null") || text_is(paths[i], "none")) {
            discarded++;
        } else if (text_starts(paths[i], "/") && !is_under(paths[i], job->workdir)) {
            job->output_dir = job->output_dir.length > 0 ? job->output_dir : directory_of(paths[i]);
        } else if (paths[i].length > 0) {
            job->flags |= JOB_OUTPUT_IN_WORKDIR;
        }
    }
    job->flags |= discarded == G_N_ELEMENTS(paths) ? JOB_OUTPUT_DISCARDED : 0;
}

/* Snakemake's Slurm plugin names all the jobs of a run with one UUID, and gives the rule in a
 * comment such as "rule_align_wildcards_sample1". */
static void describe_workflow(Text line, Text comment, Job *job)
{
    Text name = job->name;
    if (text_starts(name, "nf-") || text_ends(line, ".command.run")) {
        job->flags |= JOB_NEXTFLOW;
    } else if (text_starts(name, "snakejob.") || text_starts(name, "smk-")
               || text_contains(line, "snakemake --snakefile")
               || text_contains(line, "/.snakemake/")) {
        job->flags |= JOB_SNAKEMAKE;
    }
    if (text_starts(comment, "rule_") && name.length >= UUID_LENGTH
        && name.data[name.length - 13] == '-' && name.data[name.length - 28] == '-') {
        Text rule = text_after(comment, strlen("rule_"));
        const char *end = memmem(rule.data, rule.length, "_wildcards", strlen("_wildcards"));
        job->stem = text_head(rule, end != NULL ? (size_t)(end - rule.data) : rule.length);
        job->flags |= JOB_SNAKEMAKE;
    }
}

static Text either(Text first, Text second)
{
    return first.length > 0 ? first : second;
}

void submission_describe(const Submission *submission, Job *job)
{
    Options options = read_options(submission->line, job->name);
    job->flags |= options.flags | default_flags(&options);
    /* Open OnDemand names its desktops and notebooks so. */
    if (options.program == PROGRAM_SALLOC || text_starts(job->name, "sys/dashboard/")) {
        job->flags |= JOB_INTERACTIVE;
    }
    if (command_line_is_mining(submission->line)) {
        job->flags |= JOB_MINER_ARGUMENTS;
    }
    /* A site can leave GPUs out of its accounting. */
    if (options.asks_for_gpus && job->gpus == 0) {
        job->gpus = UNKNOWN;
    }
    Text stdout_path = either(submission->stdout_path, options.given.stdout_path);
    if (stdout_path.length == 0 && options.wraps && !text_contains(options.given.line, " -o")
        && !text_contains(options.given.line, " --output")) {
        stdout_path = text_of("slurm-%j.out");
    }
    describe_output(stdout_path, either(submission->stderr_path, options.given.stderr_path), job);
    describe_workflow(submission->line, either(submission->comment, options.given.comment), job);
}
