#include "ingest/reading.h"

#include "core/future.h"
#include "core/zone.h"

bool reading_line(Reading *reading, Line *line)
{
    while (input_line(reading->input, '\n', line)) {
        if (!line->too_long) {
            return true;
        }
        reading_reject(reading, line->number, "the record is longer than the limit of 16 MiB");
    }
    return false;
}

bool reading_job(Reading *reading, const Job *job, int64_t line, GError **error)
{
    return reading->sink->job(reading->sink_state, job, line, error);
}

bool reading_fact(Reading *reading, const void *fact, int64_t time, int64_t line, GError **error)
{
    if (is_known(time) && is_in_future(time, time_now())) {
        reading_reject(reading, line, "the record " FUTURE_FLAW);
        return true;
    }
    return reading->sink->fact(reading->sink_state, fact, line, error);
}

void reading_reject(Reading *reading, int64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(text_of(reason));
    reading->sink->reject(reading->sink_state, line, printable);
}

void reading_reject_cut(Reading *reading, int64_t line)
{
    reading_reject(reading, line, "the record is cut short, and another begins within it");
}

void reading_unfinished(Reading *reading, int64_t line)
{
    reading->unfinished_line = line;
}

void reading_skip(Reading *reading)
{
    reading->sink->skip(reading->sink_state);
}

void reading_checkpoint(Reading *reading)
{
    reading->sink->checkpoint(reading->sink_state, input_offset(reading->input),
                              input_line_number(reading->input));
}
