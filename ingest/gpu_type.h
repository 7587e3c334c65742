/* The names that sites give to kinds of GPU. */
#pragma once

#include "core/text.h"

/* Whether it names a MIG slice, as "1g.10gb", "nvidia_a100_3g.39gb" and "a100mig" do. */
bool gpu_type_is_slice(Text type);
