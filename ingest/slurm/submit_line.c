#include "ingest/slurm/submit_line.h"

#include "ingest/command_line.h"
#include "ingest/launcher.h"
#include "ingest/paths.h"

#define UUID_LENGTH 36

typedef enum {
    PROGRAM_OTHER,
    PROGRAM_SBATCH,
    PROGRAM_SRUN,
    PROGRAM_SALLOC,
} Program;

typedef struct {
    Program program;
    SlurmSubmission given; /* `line` is what follows the options */
    WordList *resources;
    Text mem_resource;
    uint64_t flags;
    bool wraps;
} SubmitOptions;

/* The options that shape a request, which a fix may have to replace. */
static const struct {
    const char *name;
    char letter;
} resource_options[] = {
    {"--nodes", 'N'},
    {"--ntasks", 'n'},
    {"--cpus-per-task", 'c'},
    {"--gpus", 'G'},
    {"--mem", 0},
    {"--mem-per-cpu", 0},
    {"--mem-per-gpu", 0},
    {"--ntasks-per-node", 0},
    {"--tasks-per-node", 0},
    {"--ntasks-per-socket", 0},
    {"--ntasks-per-core", 0},
    {"--ntasks-per-gpu", 0},
    {"--cpus-per-gpu", 0},
    {"--mincpus", 0},
    {"--gres", 0},
    {"--gpus-per-node", 0},
    {"--gpus-per-task", 0},
    {"--gpus-per-socket", 0},
    {"--exclusive", 0},
};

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

static void note_resource(SubmitOptions *options, Text option, Text value)
{
    for (size_t i = 0; option.length >= 2 && i < G_N_ELEMENTS(resource_options); i++) {
        if (option.length == 2 ? option.data[1] == resource_options[i].letter
                               : option.data[2] == resource_options[i].name[2]
                                     && text_is(option, resource_options[i].name)) {
            word_list_add(options->resources, ' ', text_of(resource_options[i].name), value);
            return;
        }
    }
}

static bool asks_for_gpus(Text option, Text value)
{
    bool names_gpus = text_is(option, "-G") || text_starts(option, "--gpus")
                      || (text_is(option, "--gres") && text_contains(value, "gpu"));
    return names_gpus && !text_is(value, "0") && !text_ends(value, ":0");
}

static void note_option(SubmitOptions *options, Text option, Text value)
{
    note_resource(options, option, value);
    if (text_is(option, "--mem") || text_starts(option, "--mem-per-")) {
        options->mem_resource = text_after(option, strlen("--"));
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
    } else if (asks_for_gpus(option, value)) {
        options->flags |= JOB_GPUS_ASKED;
    } else if (text_is(option, "--gres")
               && (text_contains(value, "shard") || text_starts(value, "mps"))) {
        options->flags |= JOB_GPU_SHARED;
    }
}

/* The components of a heterogeneous job have their options between colons. */
static Text from_component(Text options, const Job *job)
{
    int64_t component = (job->flags & JOB_HET_COMPONENT) != 0 ? job->task : 0;
    for (; component > 0 && options.length > 0; component--) {
        const char *colon = memmem(options.data, options.length, " : ", 3);
        options =
            text_after(options, colon != NULL ? (size_t)(colon - options.data) + 2 : SIZE_MAX);
    }
    return options;
}

/* Stops at the script or the wrapped command, whose own options mean other things. */
static SubmitOptions read_options(Text line, const Job *job, WordList *resources)
{
    SubmitOptions options = {.program = take_program(&line), .resources = resources};
    Text job_name = job->name;
    line = from_component(line, job);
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
static uint64_t default_flags(const SubmitOptions *options)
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

/* The part that is the same for every job: it ends before any pattern such as %j. */
static Text directory_of(Text path)
{
    return path_directory(text_cut(&path, '%'));
}

static void describe_output(Text stdout_path, Text stderr_path, Job *job)
{
    Text paths[] = {stdout_path, stderr_path.length > 0 ? stderr_path : stdout_path};
    size_t discarded = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (text_is(paths[i], "/dev/null") || text_is(paths[i], "none")) {
            discarded++;
        } else if (text_starts(paths[i], "/") && !path_is_under(paths[i], job->workdir)) {
            job->output_dir = job->output_dir.length > 0 ? job->output_dir : directory_of(paths[i]);
        } else if (paths[i].length > 0) {
            job->flags |= JOB_OUTPUT_IN_WORKDIR;
        }
    }
    job->flags |= discarded == G_N_ELEMENTS(paths) ? JOB_OUTPUT_DISCARDED : 0;
}

/* Snakemake's Slurm plugin names all the jobs of a run with one UUID, and gives the rule in a
 * comment such as "rule_align_wildcards_sample1". */
static void describe_snakemake_rule(Text comment, Job *job)
{
    Text name = job->name;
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

void submission_describe(const SlurmSubmission *submission, WordList *resources, Job *job)
{
    resources->length = 0;
    SubmitOptions options = read_options(submission->line, job, resources);
    job->resources = word_list_text(resources);
    job->mem_resource = options.mem_resource;
    job->flags |= (options.flags & ~(uint64_t)(JOB_GPUS_ASKED | JOB_GPU_SHARED))
                  | default_flags(&options)
                  | (options.program == PROGRAM_SALLOC ? JOB_INTERACTIVE : 0)
                  | (command_line_is_mining(submission->line) ? JOB_MINER_ARGUMENTS : 0);
    /* A site can leave GPUs out of its accounting. */
    if (job->gpus <= 0 && (options.flags & (JOB_GPUS_ASKED | JOB_GPU_SHARED)) != 0) {
        job->flags |= options.flags;
        job->gpus = UNKNOWN;
    }
    Text stdout_path = either(submission->stdout_path, options.given.stdout_path);
    if (stdout_path.length == 0 && options.wraps && !text_contains(options.given.line, " -o")
        && !text_contains(options.given.line, " --output")) {
        stdout_path = text_of("slurm-%j.out");
    }
    describe_output(stdout_path, either(submission->stderr_path, options.given.stderr_path), job);
    launcher_describe(submission->line, job);
    describe_snakemake_rule(either(submission->comment, options.given.comment), job);
}
