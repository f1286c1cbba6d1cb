// The result of optimize --measure, as text and as JSON.
#pragma once

#include "replay/run/measure.h"
#include "report/common/json.h"

namespace barrier::report {

std::string measurement_text(const replay::Measurement& measured);
/// What the optimizer gains, and what no tuning can pass.
std::string ceiling_text(const replay::Measurement& measured);
Json measurement_json(const replay::Measurement& measured);

} // namespace barrier::report
