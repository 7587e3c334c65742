/* Why a run ended, where its state says too little. The values are stored: never renumber them. */
#pragma once

typedef enum {
    CAUSE_UNKNOWN = 0,
} EndCause;
