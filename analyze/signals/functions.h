/* SQL functions for the rules about signals.
 *
 *   path_under(list, path)   1 if the path is, or lies below, a directory of the list
 *   has_address(user)        0 for root, for NULL, and for a uid without a name
 *   first_host(hosts)        the first short name of a host list, in lower case

 */
#pragma once

#include "core/store.h"

bool signals_add_functions(Store *store, GError **error);
