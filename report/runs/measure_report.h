// The result of optimize --measure, as text and as JSON.
#pragma once

#include "replay/run/measure.h"
#include "report/common/json.h"

namespace barrier {

std::string measurement_text(const Measurement& measured);
Json measurement_json(const Measurement& measured);

} // namespace barrier
