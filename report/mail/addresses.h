/* Who gets mail, and where: the [mail] keys domain, address_map, admins and opt_out. */
#pragma once

#include "core/config.h"
#include "report/mail/letter.h"

/* Stands in previews for a domain that the configuration does not give. */
#define UNCONFIGURED_DOMAIN "unconfigured.invalid"

typedef struct Addresses Addresses;

Addresses *addresses_load(const Config *config, GError **error);
void addresses_free(Addresses *addresses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, addresses_free)

/* Where a letter goes, joined by commas; NULL if no safe address is known. Free with g_free. */
char *addresses_find(const Addresses *addresses, const Letter *letter);

/* Whether opt_out names the letter's user or group, or one of its addresses. */
bool addresses_opted_out(const Addresses *addresses, const Letter *letter);

/* Whether this is NAME or NAME@DOMAIN, and nothing that a mail system would read as an
 * option, a file, a pipe, a route or a second address. */
bool address_is_safe(const char *address);
