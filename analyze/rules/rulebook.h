/* All the rules, built in and the site's, with their thresholds and exemptions as configured. */
#pragma once

#include "analyze/rules/rule.h"
#include "core/config.h"
#include "core/name_list.h"

typedef struct Rulebook Rulebook;

/* Whose work is being judged, and where it ran. Any of these may be NULL. */
typedef struct {
    const char *cluster;
    const char *queue;
    const char *user;
    const char *group;
    const char *qos;
} Subject;

/* Fails on a faulty rule file or [rule ...] section. */
Rulebook *rulebook_load(const Config *config, GError **error);

void rulebook_free(Rulebook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rulebook, rulebook_free)

/* Fails, naming the rules that there are, unless `name` is one. The functions below take only
 * those. */
bool rulebook_check_name(const Rulebook *book, const char *name, GError **error);

/* Of Rule, by name. Borrowed. */
const GPtrArray *rulebook_rules(const Rulebook *book);

/* False if the rule is switched off everywhere. */
bool rulebook_is_active(const Rulebook *book, const char *rule);

/* The value for the subject's cluster and queue. A site's rule that lacks a key of the built-in one
 * that it replaces has that one's default. NULL if there is no such rule or key. */
const RuleSetting *rulebook_setting(const Rulebook *book, const char *rule, const char *key,
                                    const Subject *subject);

/* Likewise; NAN if there is none. */
double rulebook_number(const Rulebook *book, const char *rule, const char *key,
                       const Subject *subject);

/* False if the rule is switched off there, or the subject is exempt from it or has left. */
bool rulebook_applies(const Rulebook *book, const char *rule, const Subject *subject);
