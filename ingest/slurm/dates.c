#include "ingest/slurm/dates.h"

#include "ingest/slurm/values.h"

#define LONGEST_DATE 48
#define EARLIEST_EPOCH INT64_C(100000000)
#define LATEST_EPOCH INT64_C(99999999999)

typedef struct {
    int year;
    int month;
    int day;
    int hour;
    int minute;
    int second;
    int64_t offset_s; /* UNKNOWN unless it is written */
} Civil;

/* A date of any layout, taken apart. */
typedef struct {
    int numbers[3]; /* of the date, as they are written */
    int number_count;
    int clock_parts;
    char separator;
    bool relative_word;
} Pieces;

static int32_t offset_at(GTimeZone *zone, int64_t time)
{
    return g_time_zone_get_offset(zone,
                                  g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, time));
}

/* The first second with the offset that `after` has. */
static int64_t find_clock_change(GTimeZone *zone, int64_t before, int64_t after)
{
    int32_t offset_s = offset_at(zone, after);
    while (after - before > 1) {
        int64_t middle = before + (after - before) / 2;
        *(offset_at(zone, middle) == offset_s ? &after : &before) = middle;
    }
    return after;
}

static bool look_up_day(GTimeZone *zone, const Civil *civil, CachedDay *day)
{
    GDateDay day_number = (GDateDay)civil->day;
    if (!g_date_valid_dmy(day_number, (GDateMonth)civil->month, (GDateYear)civil->year)) {
        return false;
    }
    GDate calendar;
    g_date_clear(&calendar, 1);
    g_date_set_dmy(&calendar, day_number, (GDateMonth)civil->month, (GDateYear)civil->year);
    day->midnight = ((int64_t)g_date_get_julian(&calendar) - JULIAN_DAY_OF_1970) * DAY_S;
    int64_t before = day->midnight - DAY_S;
    int64_t after = day->midnight + 2 * DAY_S;
    day->offset_before_s = offset_at(zone, before);
    day->offset_after_s = offset_at(zone, after);
    day->change_time =
        day->offset_before_s != day->offset_after_s ? find_clock_change(zone, before, after) : 0;
    return true;
}

static inline bool to_moment(DateReader *reader, const Civil *civil, Moment *moment)
{
    if (civil->year < 1969 || civil->year > 9998 || civil->month > 12 || civil->day > 31
        || civil->hour > 23 || civil->minute > 59 || civil->second > 60) {
        return false;
    }
    int date = civil->year * 10000 + civil->month * 100 + civil->day;
    CachedDay *day = &reader->days[(unsigned)(civil->month * 31 + civil->day) % DATE_CACHE_DAYS];
    if (day->date != date && !look_up_day(reader->zone, civil, day)) {
        return false;
    }
    day->date = date;
    reader->saw_local_time |= !is_known(civil->offset_s);
    int64_t local = day->midnight + civil->hour * HOUR_S + civil->minute * MINUTE_S + civil->second;
    int64_t before = local - known_or(civil->offset_s, day->offset_before_s);
    int64_t after = local - known_or(civil->offset_s, day->offset_after_s);
    if (after < day->change_time) {
        after = before;
    } else if (before >= day->change_time) {
        before = after;
    }
    /* Some releases print time 0 as a date. */
    *moment = before > DAY_S ? (Moment){before, after} : (Moment){UNKNOWN, UNKNOWN};
    return true;
}

static inline int two_digits(const char *at, bool *valid)
{
    unsigned tens = (unsigned char)(at[0] - '0');
    unsigned ones = (unsigned char)(at[1] - '0');
    *valid &= (tens <= 9) & (ones <= 9);
    return (int)(tens * 10 + ones);
}

static bool parse_iso(Text text, Civil *civil)
{
    const char *at = text.data;
    bool valid = text.length == ISO_LENGTH && at[4] == '-' && at[7] == '-' && at[10] == 'T'
                 && at[13] == ':' && at[16] == ':';
    if (valid) {
        civil->year = two_digits(at, &valid) * 100;
        civil->year += two_digits(at + 2, &valid);
        civil->month = two_digits(at + 5, &valid);
        civil->day = two_digits(at + 8, &valid);
        civil->hour = two_digits(at + 11, &valid);
        civil->minute = two_digits(at + 14, &valid);
        civil->second = two_digits(at + 17, &valid);
    }
    return valid;
}

static Text take_while(Text *rest, int (*belongs)(int), size_t most)
{
    size_t length = 0;
    while (length < MIN(rest->length, most) && belongs((unsigned char)rest->data[length])) {
        length++;
    }
    Text run = text_head(*rest, length);
    *rest = text_after(*rest, length);
    return run;
}

static int is_digit(int c)
{
    return g_ascii_isdigit(c);
}

static int is_letter(int c)
{
    return g_ascii_isalpha(c);
}

static int take_number(Text *rest, size_t most_digits)
{
    int64_t number = 0;
    text_to_integer(take_while(rest, is_digit, most_digits), &number);
    return (int)number;
}

static bool take_before_digit(Text *rest, char mark)
{
    bool found = rest->length > 1 && rest->data[0] == mark && g_ascii_isdigit(rest->data[1]);
    *rest = text_after(*rest, found);
    return found;
}

/* From the first colon of "17:06:13.250+01:00". */
static void take_clock(Text *rest, Civil *civil, Pieces *pieces)
{
    int *parts[] = {&civil->minute, &civil->second};
    for (pieces->clock_parts = 1; pieces->clock_parts < 3 && take_before_digit(rest, ':');) {
        *parts[pieces->clock_parts++ - 1] = take_number(rest, 2);
    }
    if (take_before_digit(rest, '.') || take_before_digit(rest, ',')) {
        take_while(rest, is_digit, LONGEST_DATE);
    }
    *rest = text_trim(*rest);
    bool west = take_before_digit(rest, '-');
    if (west || take_before_digit(rest, '+')) {
        int64_t offset_s = take_number(rest, 2) * HOUR_S;
        take_before_digit(rest, ':');
        offset_s += take_number(rest, 2) * MINUTE_S;
        civil->offset_s = west ? -offset_s : offset_s;
    }
}

/* The place, counted from 1, of the word's first three letters in a list of such; else 0. */
static int place_in(const char *names, Text word)
{
    for (size_t at = 0; word.length >= 3 && names[at] != '\0'; at += 3) {
        if (g_ascii_strncasecmp(word.data, names + at, 3) == 0) {
            return (int)at / 3 + 1;
        }
    }
    return 0;
}

static bool take_word(Text *rest, Civil *civil, Pieces *pieces)
{
    Text word = take_while(rest, is_letter, LONGEST_DATE);
    int month = place_in("janfebmaraprmayjunjulaugsepoctnovdec", word);
    if (month > 0) {
        civil->month = month;
    } else if (text_is_caseless(word, "AM") || text_is_caseless(word, "PM")) {
        civil->hour = civil->hour % 12 + (text_is_caseless(word, "PM") ? 12 : 0);
    } else if (text_is(word, "Z") || text_is(word, "UTC") || text_is(word, "GMT")) {
        civil->offset_s = known_or(civil->offset_s, 0);
    } else if (place_in("montuewedthufrisatsunysttom", word) > 0) {
        pieces->relative_word = true;
    } else {
        return text_is(word, "T");
    }
    return true;
}

static bool take_apart(Text text, Civil *civil, Pieces *pieces)
{
    while (text.length > 0) {
        char first = text.data[0];
        if (g_ascii_isalpha(first)) {
            if (!take_word(&text, civil, pieces)) {
                return false;
            }
        } else if (g_ascii_isdigit(first)) {
            int number = take_number(&text, 4);
            if (text_starts(text, ":") && pieces->clock_parts == 0) {
                civil->hour = number;
                take_clock(&text, civil, pieces);
            } else if (pieces->number_count < 3) {
                pieces->numbers[pieces->number_count++] = number;
            } else {
                return false;
            }
        } else if (first != '\0' && strchr("-/. ,_", first) != NULL) {
            pieces->separator = (char)(pieces->separator != '\0' ? pieces->separator : first);
            text = text_after(text, 1);
        } else {
            return false;
        }
    }
    return true;
}

static DateVerdict order_numbers(DateReader *reader, const Pieces *pieces, Civil *civil)
{
    const int *numbers = pieces->numbers;
    bool year_first = numbers[0] > 31;
    int last = numbers[pieces->number_count - 1];
    civil->year = year_first ? numbers[0] : last + (last < 100 ? 2000 : 0);
    if (civil->month != 0) {
        civil->day = numbers[year_first];
    } else if (year_first) {
        civil->month = numbers[1];
        civil->day = numbers[2];
    } else {
        reader->day_first |= numbers[0] > 12 || pieces->separator == '.';
        reader->month_first |= numbers[1] > 12;
        if (reader->day_first == reader->month_first && numbers[0] != numbers[1]) {
            return DATE_ORDER_UNCLEAR;
        }
        civil->month = numbers[reader->day_first];
        civil->day = numbers[!reader->day_first];
    }
    return DATE_VALID;
}

static DateVerdict parse_any_layout(DateReader *reader, Text text, Civil *civil)
{
    Pieces pieces = {0};
    *civil = (Civil){.offset_s = UNKNOWN};
    if (text.length > LONGEST_DATE || !take_apart(text, civil, &pieces)) {
        return DATE_INVALID;
    }
    int date_parts = pieces.number_count + (civil->month != 0);
    if (date_parts != 3) {
        bool relative = date_parts == 0 || civil->month != 0 || pieces.relative_word;
        return relative && pieces.clock_parts > 1 ? DATE_RELATIVE : DATE_INVALID;
    }
    if (pieces.clock_parts < 3) {
        return civil->month != 0 && pieces.clock_parts == 0 ? DATE_RELATIVE : DATE_NO_SECONDS;
    }
    return order_numbers(reader, &pieces, civil);
}

static DateVerdict read_afresh(DateReader *reader, Text text, Moment *moment)
{
    Civil civil = {.offset_s = UNKNOWN};
    *moment = (Moment){UNKNOWN, UNKNOWN};
    if (!parse_iso(text, &civil)) {
        int64_t epoch;
        if (text_to_integer(text, &epoch)) {
            bool valid = epoch >= EARLIEST_EPOCH && epoch <= LATEST_EPOCH;
            *moment = valid ? (Moment){epoch, epoch} : *moment;
            return valid || epoch == 0 ? DATE_VALID : DATE_INVALID;
        }
        if (slurm_means_none(text)) {
            return DATE_VALID;
        }
        DateVerdict verdict = parse_any_layout(reader, text, &civil);
        if (verdict != DATE_VALID) {
            return verdict;
        }
    }
    return to_moment(reader, &civil, moment) ? DATE_VALID : DATE_INVALID;
}

/* Most steps start and end with their job, whose times were the last to be read. */
DateVerdict date_read(DateReader *reader, Text text, Moment *moment)
{
    if (text.length != ISO_LENGTH) {
        return read_afresh(reader, text, moment);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(reader->recent); i++) {
        if (memcmp(reader->recent[i].text, text.data, ISO_LENGTH) == 0 && text.data[0] != '\0') {
            *moment = reader->recent[i].moment;
            reader->saw_local_time = true;
            return DATE_VALID;
        }
    }
    DateVerdict verdict = read_afresh(reader, text, moment);
    if (verdict == DATE_VALID) {
        reader->recent[0] = reader->recent[1];
        memcpy(reader->recent[1].text, text.data, ISO_LENGTH);
        reader->recent[1].moment = *moment;
    }
    return verdict;
}

const char *date_problem(DateVerdict verdict)
{
#define DUMP_AGAIN "; dump again with SLURM_TIME_FORMAT=%s sacct -P, and load that file unchanged"
    switch (verdict) {
    case DATE_RELATIVE:
        return "is a relative date, as SLURM_TIME_FORMAT=relative prints" DUMP_AGAIN;
    case DATE_ORDER_UNCLEAR:
        return "is a date that may have the day or the month first" DUMP_AGAIN;
    case DATE_NO_SECONDS:
        return "is a date without the seconds that tell runs apart" DUMP_AGAIN;
    default:
        return "is not a date and time";
    }
}
