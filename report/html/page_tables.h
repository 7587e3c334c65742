/* What the pages' statements need besides the analysis. */
#pragma once

#include "core/selection.h"

/* Fills the TEMP tables of sql/statements/page_tables.sql and core/coverage.h, and adds two SQL
 * functions: page_name(name), as in report/html/page_name.h, and period_words(start, end), such as
 * "November 2026". `config` must outlive their use. */
bool page_tables_prepare(Store *store, const Config *config, const Selection *selection,
                         int64_t now, GError **error);
