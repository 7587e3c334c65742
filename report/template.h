#pragma once

#include "core/template.h"
