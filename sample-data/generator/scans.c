/* Two scans of the home directories, four weeks apart. */
#include "ingest/directories/scan_listing.h"
#include "sample-data/generator/writers.h"

#define OWNERS 30
#define DAYS_APART 28

typedef struct {
    CrowdedDirectory before;
    int64_t entries_after; /* 0 if it was cleaned up */
} Change;

static const Change changes[] = {
    {{"/home/user25/fits/out", "user25", 31000}, 48200},
    {{"/home/user09/reads/split", "user09", 900}, 4100},
    {{"/home/user02/tmp", "user02", 12500}, 0},
    {{"/home/user12/env/lib/python3.11/site-packages", "user12", 1150}, 1150},
};

static void write_scan(FILE *stream, int64_t time, bool is_later)
{
    g_autoptr(Survey) survey = survey_new("/home", time * G_USEC_PER_SEC, (Shard){1, 1});
    for (int64_t i = 1; i <= OWNERS; i++) {
        g_autofree char *user = g_strdup_printf("user%02d", (int)i);
        int64_t directories = 40 + i * 37 % 300;
        survey_add_total(survey, (OwnerTotal){user, directories, directories * (12 + is_later)});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        CrowdedDirectory directory = changes[i].before;
        directory.entries = is_later ? changes[i].entries_after : directory.entries;
        if (directory.entries > 0) {
            survey_add_crowded(survey, directory);
            survey_add_total(survey, (OwnerTotal){directory.user, 1, directory.entries});
        }
    }
    scan_listing_write(survey, stream);
}

void write_scans(const Writer *writer, const GArray *jobs)
{
    int64_t first_time = g_array_index(jobs, MadeJob, 0).submit_time;
    write_scan(writer->stream, first_time, false);
    write_scan(writer->stream, first_time + DAYS_APART * DAY_S, true);
}
