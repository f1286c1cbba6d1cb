// The data of a trace's HTML report.
#pragma once

#include <cstddef>

#include "report/common/json.h"
#include "report/runs/trace_study.h"

namespace barrier::report {

/// For html_page(). The timeline ends after `most_events`, so that the page still opens.
Json trace_page(const TraceStudy& study, std::size_t most_events = 250'000);

} // namespace barrier::report
