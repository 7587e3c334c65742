#include "core/prices.h"

#include "core/sql_define.h"
#include "core/text.h"

#include <fnmatch.h>
#include <math.h>

#define HIGHEST_PRICE 1e9

/* Sums from here on are shown without their cents. */
#define LARGE_SUM 100

/* In the order of cost()'s arguments. */
typedef enum {
    PRICE_OF_CORES,
    PRICE_OF_GPUS,
    PRICE_OF_MEMORY,
    PRICE_OF_BILLING,
    PRICE_COUNT,
} PriceKind;

/* Each cluster's lists, by PriceKind: a look-up in the configuration is too slow for every row. */
typedef struct {
    const Config *config;
    GHashTable *lists_by_cluster;
} PriceLists;

/* Takes "bigmem=0.05" or "0.02" from the front. False if the price is not sound. */
static bool take_item(Text *list, Text *item, Text *pattern, double *price)
{
    *item = text_trim(text_cut(list, ','));
    Text number = *item;
    *pattern = text_contains(*item, "=") ? text_trim(text_cut(&number, '=')) : (Text){"", 0};
    return text_to_number(text_trim(number), price) && *price >= 0 && *price <= HIGHEST_PRICE;
}

bool prices_check(const char *list, GError **error)
{
    bool has_default = false;
    for (Text rest = text_of(list); rest.length > 0;) {
        Text item;
        Text pattern;
        double price;
        if (!take_item(&rest, &item, &pattern, &price) || text_contains(pattern, " ")
            || text_contains(pattern, "\"")) {
            return failure(error,
                           "\"%.*s\" is not a price such as 0.02 or bigmem=0.05: write numbers "
                           "of 0 or more with no currency, and commas between them",
                           TEXT_ARGS(item));
        }
        if (pattern.length == 0 && has_default) {
            return failure(error,
                           "\"%s\" has two prices without a name; a comma parts prices, so write "
                           "0.05 or 1500",
                           list);
        }
        has_default = has_default || pattern.length == 0;
    }
    return true;
}

static bool matches(const char *pattern, const char *name)
{
    return name != NULL && fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

/* The first price in a sound list whose pattern matches either name, else the one without a
 * pattern, else NAN. All three may be NULL. */
static double find_price(const char *list, const char *name, const char *other_name)
{
    double fallback = NAN;
    Text item;
    Text pattern;
    double price;
    for (Text rest = text_of(list); rest.length > 0 && take_item(&rest, &item, &pattern, &price);) {
        g_autofree char *wanted = text_copy(pattern);
        if (pattern.length == 0) {
            fallback = price;
        } else if (matches(wanted, name) || matches(wanted, other_name)) {
            return price;
        }
    }
    return fallback;
}

/* A run on several types has them as "a100,v100", without their counts, so it pays the mean of
 * their prices. A type that has none is free. */
static double find_gpu_price(const char *list, const char *queue, const char *gpu_type)
{
    if (gpu_type == NULL || strchr(gpu_type, ',') == NULL) {
        return find_price(list, queue, gpu_type);
    }
    g_auto(GStrv) types = g_strsplit(gpu_type, ",", -1);
    double sum = NAN;
    for (GStrv type = types; *type != NULL; type++) {
        double price = find_price(list, queue, *type);
        if (!isnan(price)) {
            sum = isnan(sum) ? price : sum + price;
        }
    }
    return sum / g_strv_length(types);
}

static const char *const price_keys[PRICE_COUNT] = {"core_hour_price", "gpu_hour_price",
                                                    "gib_hour_price", "billing_hour_price"};

static bool has_price(const Config *config, const char *section)
{
    bool has_any = false;
    for (PriceKind kind = 0; kind < PRICE_COUNT; kind++) {
        has_any = has_any || config_text(config, section, price_keys[kind]) != NULL;
    }
    return has_any;
}

bool prices_are_set(const Config *config)
{
    bool are_set = has_price(config, "site");
    g_auto(GStrv) clusters = config_sections(config, "cluster");
    for (char **section = clusters; *section != NULL; section++) {
        are_set = are_set || has_price(config, *section);
    }
    return are_set;
}

static const char *const *lists_of(PriceLists *prices, const char *cluster)
{
    const char **lists = g_hash_table_lookup(prices->lists_by_cluster, cluster);
    if (lists == NULL) {
        g_autofree char *section = config_cluster_section(cluster);
        lists = g_new(const char *, PRICE_COUNT);
        for (PriceKind kind = 0; kind < PRICE_COUNT; kind++) {
            lists[kind] = config_text(prices->config, section, price_keys[kind]);
        }
        g_hash_table_insert(prices->lists_by_cluster, g_strdup(cluster), lists);
    }
    return lists;
}

static void call_cost(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const char *cluster = (const char *)sqlite3_value_text(arguments[0]);
    const char *queue = (const char *)sqlite3_value_text(arguments[1]);
    const char *gpu_type = (const char *)sqlite3_value_text(arguments[2]);
    sqlite3_value **hours = arguments + count - PRICE_COUNT;
    const char *const *lists = lists_of(sqlite3_user_data(context), cluster != NULL ? cluster : "");
    double cost = NAN;
    for (PriceKind kind = 0; kind < PRICE_COUNT; kind++) {
        double price = kind == PRICE_OF_GPUS ? find_gpu_price(lists[kind], queue, gpu_type)
                                             : find_price(lists[kind], queue, NULL);
        if (!isnan(price) && sqlite3_value_type(hours[kind]) != SQLITE_NULL) {
            double others = isnan(cost) || kind == PRICE_OF_BILLING ? 0 : cost;
            cost = others + price * sqlite3_value_double(hours[kind]);
        }
    }
    /* SQLite takes NAN for NULL. */
    sqlite3_result_double(context, cost);
}

static void call_money(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) {
        return;
    }
    double sum = sqlite3_value_double(arguments[0]);
    Label number = human_number(sum);
    if (sum < LARGE_SUM) {
        g_ascii_formatd(number.text, sizeof number.text, "%.2f", sum);
    }
    const char *currency = sqlite3_user_data(context);
    bool is_word = currency != NULL && g_regex_match_simple("\\pL\\.?$", currency, 0, 0);
    char *text = is_word ? g_strconcat(number.text, " ", currency, NULL)
                         : g_strconcat(currency != NULL ? currency : "", number.text, NULL);
    sqlite3_result_text(context, text, -1, g_free);
}

static void price_lists_free(void *data)
{
    PriceLists *prices = data;
    g_hash_table_unref(prices->lists_by_cluster);
    g_free(prices);
}

bool prices_add_functions(sqlite3 *connection, const Config *config, GError **error)
{
    PriceLists *prices = g_new(PriceLists, 1);
    *prices = (PriceLists){config, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    const SqlFunction functions[] = {
        {"cost", 3 + PRICE_COUNT, .call = call_cost, .data = prices, .free_data = price_lists_free},
        {"money", 1, .call = call_money, .data = config_text(config, "site", "currency")},
    };
    return sql_define(connection, functions, G_N_ELEMENTS(functions), NULL, error);
}
