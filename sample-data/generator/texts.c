#include "sample-data/generator/writers.h"

JobTexts job_texts(const Writer *writer, const MadeJob *job)
{
    static const char *const fields[] = {"chem",    "physics", "genomics",
                                         "climate", "neuro",   "materials"};
    const Habit *habit = job->habit;
    JobTexts texts;
    g_snprintf(texts.user, sizeof texts.user, "user%02d", habit->user);
    g_snprintf(texts.host, sizeof texts.host, "node%03d", job->node);

    size_t group = (size_t)((habit->user - 1) / 2 % writer->groups);
    if (group < G_N_ELEMENTS(fields)) {
        g_strlcpy(texts.group, fields[group], sizeof texts.group);
    } else {
        g_snprintf(texts.group, sizeof texts.group, "lab%03zu", group);
    }

    guint32 token = (guint32)job->raw_number * 2654435761U; /* odd, so no two are alike */
    if (g_str_has_prefix(habit->name, "nf-")) {
        g_snprintf(texts.name, sizeof texts.name, "%s_(sample%d)", habit->name, job->serial);
    } else if (writer->unique_texts || habit->numbered) {
        g_snprintf(texts.name, sizeof texts.name, "%s_%" G_GINT64_FORMAT, habit->name,
                   writer->unique_texts ? job->raw_number : job->serial);
    } else {
        g_strlcpy(texts.name, habit->name, sizeof texts.name);
    }
    const char *root = habit->logs_to_home ? "home" : "scratch";
    if (writer->unique_texts) {
        g_snprintf(texts.workdir, sizeof texts.workdir, "/%s/%s/work/%02x/%08x", root, texts.user,
                   token >> 24, token);
    } else {
        g_snprintf(texts.workdir, sizeof texts.workdir, "/%s/%s/runs", root, texts.user);
    }
    return texts;
}
