/* Which letters about a period go out, and when they are held back. */
#pragma once

#include "report/mail/round.h"

#define LETTER_BIT(kind) (1U << (kind))
#define LETTER_DIGESTS (LETTER_BIT(LETTER_USER) | LETTER_BIT(LETTER_GROUP))

/* The letters about one period. */
typedef struct {
    MailRound *round;
    Selection selection;
    unsigned kinds;     /* of LETTER_BIT */
    const char *folder; /* for previews, or NULL */
    bool ignores_gaps;
    char *missing; /* set by a dispatch if days have no records: says which */
} MailBatch;

void mail_batch_clear(MailBatch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MailBatch, mail_batch_clear)

/* Analyzes the batch's period, then previews or sends its letters. Fails if they are held. */
bool mail_dispatch(MailBatch *batch, GError **error);

/* Sends the previews in `folder`, whose period becomes the batch's. With `has_period` it must be
 * that already. */
bool mail_dispatch_reviewed(MailBatch *batch, const char *folder, bool has_period, GError **error);

/* The nightly mail: the admins' digest of `analyzed`, whose analysis and standings the store holds;
 * notices about yesterday; and digests of last month. The analysis is replaced by others. */
bool mail_dispatch_due(MailRound *round, const Selection *analyzed, GError **error);
