/* The SQL functions that rules can call. docs/site-rules.md lists them. */
#pragma once

#include "analyze/rules/rulebook.h"
#include "core/store.h"

typedef struct RuleFunctions RuleFunctions;

/* Adds them to the store's connection, until they are freed. The arguments are borrowed. */
RuleFunctions *rule_functions_new(Store *store, const Config *config, const Rulebook *book,
                                  GError **error);

void rule_functions_free(RuleFunctions *functions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleFunctions, rule_functions_free)

/* Names the rule whose keys setting() reads. */
void rule_functions_serve(RuleFunctions *functions, const Rule *rule);
