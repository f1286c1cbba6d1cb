// One HTML file that needs nothing else. The scripts in html/ build the page from its data.
#pragma once

#include "replay/diff/diff.h"
#include "report/common/json.h"

namespace barrier::report {

/// The data's "page" is "trace" or "suite". No text in it can become markup.
std::string html_page(const Json& data);

/// A data: address, or nothing for no bytes.
std::string png_address(std::string_view png);

Json difference_page(const replay::ShownDifference& difference);

} // namespace barrier::report
