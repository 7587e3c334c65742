#include "ingest/slurm/values.h"

#define LARGEST_QUANTITY (INT64_C(1) << 61)
/* Slurm's marks for "not set" are near 2^64, and leak into figures of use. */
#define LARGEST_DURATION_PART INT64_C(999999999)
#define MOST_DIGITS 18
#define LARGEST_SIGNAL 64
/* Slurm 15 and 16 leaked this flag of the request into ReqMem. */
#define PER_CPU_FLAG_BYTES ((INT64_C(1) << 31) * MIB)

/* Unlike `text_after`, it trusts that there are so many. */
static inline void drop(Text *rest, size_t count)
{
    if (count > 0) {
        rest->data += count;
        rest->length -= count;
    }
}

/* More digits than any real quantity has give LARGEST_QUANTITY plus one. */
static inline bool take_digits(Text *rest, int64_t *value)
{
    size_t count = 0;
    uint64_t total = 0;
    for (unsigned digit; count < rest->length && (digit = (unsigned)(rest->data[count] - '0')) <= 9;
         count++) {
        total = total * 10 + digit;
    }
    drop(rest, count);
    *value = count <= MOST_DIGITS ? (int64_t)total : LARGEST_QUANTITY + 1;
    return count > 0;
}

static inline bool take_byte(Text *rest, char byte)
{
    bool found = rest->length > 0 && rest->data[0] == byte;
    if (found) {
        drop(rest, 1);
    }
    return found;
}

/* A decimal point or comma and its digits, in millionths; UNKNOWN if there is none. */
static inline int64_t take_fraction(Text *rest)
{
    if (!take_byte(rest, '.') && !take_byte(rest, ',')) {
        return UNKNOWN;
    }
    int64_t millionths = 0;
    for (unsigned place = 100000, digit;
         rest->length > 0 && (digit = (unsigned)(rest->data[0] - '0')) <= 9; place /= 10) {
        millionths += place * digit;
        drop(rest, 1);
    }
    return millionths;
}

static inline int64_t take_unit(Text *rest)
{
    static const uint8_t shifts[UINT8_MAX + 1] = {
        ['K'] = 10, ['M'] = 20, ['G'] = 30, ['T'] = 40, ['P'] = 50, ['E'] = 60};
    uint8_t shift = rest->length > 0 ? shifts[(unsigned char)rest->data[0]] : 0;
    drop(rest, shift > 0);
    return INT64_C(1) << shift;
}

bool slurm_means_none(Text text)
{
    return text.length == 0 || text_is_caseless(text, "UNLIMITED")
           || text_is_caseless(text, "Partition_Limit") || text_is_caseless(text, "INVALID")
           || text_is_caseless(text, "Unknown") || text_is_caseless(text, "None")
           || text_is(text, "NaT") || text_is_caseless(text, "NaN") || text_is(text, "<NA>");
}

int64_t slurm_product(int64_t a, int64_t b)
{
    int64_t product;
    bool known = is_known(a) && is_known(b) && !__builtin_mul_overflow(a, b, &product);
    return known && product <= LARGEST_QUANTITY ? product : UNKNOWN;
}

int64_t slurm_sum(int64_t a, int64_t b)
{
    if (!is_known(a) || !is_known(b)) {
        return MAX(a, b);
    }
    return MIN(MIN(a, LARGEST_QUANTITY) + MIN(b, LARGEST_QUANTITY), LARGEST_QUANTITY);
}

static bool parse_step(Text name, int64_t *step)
{
    if (name.length > 0 && !g_ascii_isdigit(name.data[0])) {
        char first = g_ascii_tolower(name.data[0]);
        *step = first == 'b'   ? STEP_BATCH
                : first == 'e' ? STEP_EXTERN
                : first == 'i' ? STEP_INTERACTIVE
                               : UNKNOWN;
        return name.length <= strlen("interactive");
    }
    int64_t number;
    if (!take_digits(&name, &number)) {
        return false;
    }
    /* What follows a "+" is a component of a heterogeneous step, or was cut. */
    *step = name.length == 0 ? number : UNKNOWN;
    return name.length == 0 || name.data[0] == '+';
}

bool slurm_parse_id(Text text, SlurmId *id)
{
    *id = (SlurmId){.task = UNKNOWN, .step = UNKNOWN};
    if (!take_digits(&text, &id->number) || id->number > UINT32_MAX) {
        return false;
    }
    id->is_component = take_byte(&text, '+');
    if (id->is_component || take_byte(&text, '_')) {
        id->is_range = text_starts(text, "[");
        if (id->is_range) {
            return true;
        }
        if (!take_digits(&text, &id->task) || id->task > UINT32_MAX) {
            return false;
        }
    }
    id->is_step = take_byte(&text, '.') || take_byte(&text, ',');
    return id->is_step ? parse_step(text, &id->step) : text.length == 0;
}

/* The length of the mark before a group of exactly three digits, or 0. */
static size_t thousands_mark_length(Text rest)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (text_starts(rest, marks[i])) {
            Text group = text_after(rest, strlen(marks[i]));
            size_t length = group.length;
            int64_t value;
            return take_digits(&group, &value) && length - group.length == 3 ? strlen(marks[i]) : 0;
        }
    }
    return 0;
}

/* A spreadsheet saves 1024 as "1,024", "1.024" or "1 024". Slurm's own fractions have two digits.
 * False for "4.000", which may as well be 4. */
static bool take_thousands(Text *rest, int64_t *whole)
{
    size_t mark;
    for (int groups = 0; (mark = thousands_mark_length(*rest)) > 0; groups++) {
        Text after = text_after(*rest, mark);
        int64_t group;
        take_digits(&after, &group);
        if (rest->data[0] == '.' && groups == 0 && thousands_mark_length(after) == 0) {
            if (after.length > 0) {
                return true; /* a fraction of a unit, as in "1.125G" */
            }
            if (group == 0) {
                return false;
            }
        }
        *whole = slurm_sum(known_or(slurm_product(*whole, 1000), LARGEST_QUANTITY), group);
        *rest = after;
    }
    return true;
}

static inline __attribute__((always_inline)) bool take_scaled(Text *rest, SlurmSize *size)
{
    int64_t whole;
    if (!take_digits(rest, &whole)) {
        return false;
    }
    if (rest->length > 3 && whole > 0 && whole < 1000 && !take_thousands(rest, &whole)) {
        return false;
    }
    int64_t millionths = take_fraction(rest);
    int64_t unit = take_unit(rest);
    size->bytes = slurm_product(whole, unit);
    if (is_known(millionths) && is_known(size->bytes)) {
        size->bytes += (int64_t)((double)unit * (double)millionths / 1e6);
        /* Only --units prints less than one of a large unit. "0.00G" is not nothing. */
        size->rounded = unit >= GIB && whole == 0;
        size->bytes = size->rounded ? MAX(size->bytes, unit / 200) : size->bytes;
    }
    return true;
}

bool slurm_parse_count(Text text, int64_t *count)
{
    SlurmSize size = NO_SIZE;
    bool valid = take_scaled(&text, &size) ? text.length == 0 || text.data[0] == '-'
                                           : slurm_means_none(text);
    *count = size.bytes <= UINT32_MAX ? size.bytes : UNKNOWN;
    return valid;
}

bool slurm_parse_size(Text text, SlurmSize *size)
{
    *size = NO_SIZE;
    if (!take_scaled(&text, size)) {
        return slurm_means_none(text);
    }
    if (text.length == 0) {
        return true;
    }
    if (take_byte(&text, '?')) {
        *size = NO_SIZE;
    }
    if (text_is(text, "c") || text_is(text, "n")) {
        size->per = text.data[0];
        if (size->bytes >= PER_CPU_FLAG_BYTES) {
            size->bytes -= PER_CPU_FLAG_BYTES;
            size->per = 'c';
        }
        return true;
    }
    return text.length == 0;
}

/* What follows the days in "1-02:03:04", or as Python writes it: "1 days 02:03:04", "1 day,
 * 2:03:04". */
static bool take_days_mark(Text *rest)
{
    if (!text_starts(*rest, " day")) {
        return take_byte(rest, '-');
    }
    drop(rest, strlen(" day"));
    take_byte(rest, 's');
    take_byte(rest, ',');
    *rest = take_byte(rest, ' ') || rest->length > 0 ? *rest : text_of("0:00:00");
    return true;
}

bool slurm_parse_duration(Text text, int64_t *duration_ms)
{
    *duration_ms = UNKNOWN;
    int64_t parts[3] = {0};
    if (!take_digits(&text, &parts[0])) {
        return slurm_means_none(text);
    }
    int64_t days = 0;
    bool has_days = take_days_mark(&text);
    if (has_days) {
        days = parts[0];
        if (!take_digits(&text, &parts[0])) {
            return false;
        }
    }
    size_t count = 1;
    for (; count < G_N_ELEMENTS(parts) && take_byte(&text, ':'); count++) {
        if (!take_digits(&text, &parts[count]) || parts[count] > 59) {
            return false;
        }
    }
    int64_t fraction_ms = known_or(take_fraction(&text), 0) / 1000;
    /* A spreadsheet takes a duration under a day for a time of day. */
    if (text_is(text, " AM") || text_is(text, " PM")) {
        parts[0] = parts[0] % 12 + (text_is(text, " PM") ? 12 : 0);
        count = 3;
    } else if (text.length > 0) {
        return false;
    }
    if (count == 1 || MAX(days, parts[0]) > LARGEST_DURATION_PART) {
        return count > 1;
    }
    int64_t seconds = parts[0] * 60 + parts[1];
    if (count == 3 || has_days) {
        seconds = days * DAY_S + seconds * 60 + parts[2];
    }
    *duration_ms = seconds * 1000 + fraction_ms;
    return true;
}

bool slurm_parse_state(Text text, JobState *state)
{
    static const struct {
        const char *name;
        JobState state;
    } states[] = {
        {"COMPLETED", JOB_COMPLETED},   {"CANCELLED", JOB_CANCELLED},
        {"FAILED", JOB_FAILED},         {"TIMEOUT", JOB_TIMEOUT},
        {"RUNNING", JOB_RUNNING},       {"PENDING", JOB_PENDING},
        {"REQUEUED", JOB_REQUEUED},     {"OUT_OF_MEMORY", JOB_OUT_OF_MEMORY},
        {"PREEMPTED", JOB_PREEMPTED},   {"NODE_FAIL", JOB_NODE_FAIL},
        {"BOOT_FAIL", JOB_NODE_FAIL},   {"DEADLINE", JOB_TIMEOUT},
        {"RESIZING", JOB_REQUEUED},     {"REVOKED", JOB_CANCELLED},
        {"SUSPENDED", JOB_RUNNING},     {"COMPLETING", JOB_RUNNING},
        {"CONFIGURING", JOB_RUNNING},   {"STOPPED", JOB_RUNNING},
        {"SIGNALING", JOB_RUNNING},     {"STAGE_OUT", JOB_RUNNING},
        {"REQUEUE_HOLD", JOB_REQUEUED}, {"REQUEUE_FED", JOB_REQUEUED},
        {"SPECIAL_EXIT", JOB_REQUEUED}, {"RESV_DEL_HOLD", JOB_PENDING},
        {"LAUNCH_FAILED", JOB_FAILED},
    };
    *state = JOB_STATE_UNKNOWN;
    if (text_is(text, "COMPLETED")) {
        *state = JOB_COMPLETED;
        return true;
    }
    Text word = text_cut(&text, ' ');
    bool cut = word.length > 3 && text_ends(word, "+");
    word.length -= cut;
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        if (cut ? g_ascii_strncasecmp(word.data, states[i].name, word.length) == 0
                : text_is_caseless(word, states[i].name)) {
            *state = states[i].state;
            return true;
        }
    }
    return word.length == 0 && text.length == 0;
}

int64_t slurm_exit_code(int64_t code, int64_t signal)
{
    if (code <= 0 && signal == SLURM_IO_ERROR % EXIT_BY_SIGNAL) {
        return SLURM_IO_ERROR;
    }
    return code <= 0 && signal > 0 && signal <= LARGEST_SIGNAL ? EXIT_BY_SIGNAL + signal : code;
}

bool slurm_parse_exit_code(Text text, int64_t *exit_code)
{
    *exit_code = UNKNOWN;
    int64_t code;
    int64_t signal = 0;
    if (!take_digits(&text, &code)) {
        return slurm_means_none(text);
    }
    if (take_byte(&text, ':') && !take_digits(&text, &signal)) {
        return false;
    }
    *exit_code = code <= INT32_MAX ? slurm_exit_code(code, signal) : UNKNOWN;
    return text.length == 0 || text_is(text, ":00");
}
